import * as z from "zod";
import { errorText, plain } from "../privacy/fields.ts";
import { DAY_MS } from "../values/calendar.ts";
import { isStrongOperatorToken, isStrongSecret, newSecret, sha256Hex } from "../values/credentials.ts";
import { railSummary } from "../vocabulary/rails.ts";
import { quota } from "./quota.ts";
import type { Settings } from "./settings.ts";

// What the command line and a deployment agree on.

export const ENROL_PATH = "/production/enrol";
const SETUP_LINK_LIFETIME_MS = DAY_MS;

/** It carries its own expiry, so that the Ledger need not note when it first saw it. */
export function newSetupSecret(nowMs: number): string {
  return `rg_setup_${nowMs + SETUP_LINK_LIFETIME_MS}_${newSecret()}`;
}

/** A secret that an owner made up does not expire. */
export function setupSecretExpiryMs(secret: string): number {
  return Number(/^rg_setup_(\d+)_/.exec(secret)?.[1] ?? Infinity);
}

let lastJudged: { secrets: (string | undefined)[]; problem: string | undefined } | undefined;

/** Why nothing may be served with these secrets, if so. Every request asks, so the answer is kept. */
export function setUpProblem(settings: Settings): string | undefined {
  const secrets = [settings.RANDGATE_SECRET, settings.RANDGATE_OPERATOR_TOKEN, settings.RANDGATE_SETUP_SECRET];
  if (!lastJudged?.secrets.every((secret, index) => secret === secrets[index])) {
    lastJudged = { secrets, problem: judge(secrets) };
  }
  return lastJudged.problem;
}

/** Those from the deploy button are typed in by hand. */
function judge([secret, token, setupSecret]: (string | undefined)[]): string | undefined {
  if (!isStrongSecret(secret)) return "RANDGATE_SECRET must be 32 or more random characters.";
  if (!isStrongOperatorToken(token)) {
    return "RANDGATE_OPERATOR_TOKEN must be rg_operator_ and then 32 or more random characters.";
  }
  // Whoever is given the token, or sees the owner link, would otherwise hold the others too.
  const values = [secret, token, setupSecret].filter(isStrongSecret).map((value) => value.trim());
  const isShared = values.some((value, index) => values.some((other, at) => at !== index && other.includes(value)));
  return isShared ? "RANDGATE_SECRET, RANDGATE_OPERATOR_TOKEN and RANDGATE_SETUP_SECRET must all differ." : undefined;
}

export function enrolLink(origin: string, code: string): string {
  return `${origin}${ENROL_PATH}?code=${encodeURIComponent(code)}`;
}

export function fingerprintOf(secret: string): string {
  return sha256Hex(`fingerprint ${secret}`).slice(0, 16);
}

export const deploymentStatus = z.object({
  environment: plain,
  rail: plain,
  rail_problem: errorText.optional(),
  rails: z.array(railSummary),
  frozen: z.boolean(),
  /** In production. */
  owners: z.number(),
  notifications: z.boolean(),
  last_backup_at: plain.optional(),
  /** Absent from an earlier version, which the command also talks to during an upgrade. */
  quota: quota.optional(),
  /** Present once this Ledger can be opened with RANDGATE_NEXT_SECRET. */
  next_secret_fingerprint: plain.optional(),
});
export type DeploymentStatus = z.infer<typeof deploymentStatus>;

const check = z.object({ name: plain, outcome: z.enum(["ok", "warning", "failed"]), detail: errorText });
export type Check = z.infer<typeof check>;
/** A check of market data has no `rail`. */
export const diagnosis = z.object({ checks: z.array(check.extend({ rail: plain.optional() })) });
