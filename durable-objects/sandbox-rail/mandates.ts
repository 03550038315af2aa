import { and, eq, inArray } from "drizzle-orm";
import { HOUR_MS, isoTime } from "../../core/values/calendar.ts";
import { toCents, toRands } from "../../core/values/money.ts";
import { amended, type MandateChanges } from "../../core/vocabulary/mandate.ts";
import type { MandateAnswer, SandboxMandate } from "../../core/vocabulary/sandbox.ts";
import type { Controlled } from "./rpc.ts";
import { type Mandate, mandates } from "./schema.ts";
import { Simulator } from "./simulator.ts";
import { announceMandate } from "./webhooks.ts";

const ANSWER_WITHIN_MS = 48 * HOUR_MS;

const ANSWERS: Record<MandateAnswer, [from: Mandate["state"], to: Mandate["state"]]> = {
  authorise: ["pending", "granted"],
  decline: ["pending", "failed"],
  stop: ["granted", "paused"],
};

export function findMandate({ db }: Simulator, id: string): Mandate | undefined {
  return db.select().from(mandates).where(eq(mandates.id, id)).get();
}

export function mandateOfLink(rail: Simulator, linkToken: string): Mandate | undefined {
  return findMandate(rail, Buffer.from(`mandate/${linkToken}`).toString("base64"));
}

export function openMandate(
  rail: Simulator,
  request: Omit<Mandate, "id" | "state" | "createdAtMs" | "amendment">,
): Mandate {
  const row = { ...request, id: btoa(`mandate/${crypto.randomUUID()}`), state: "pending" } as const;
  rail.plan(rail.clock() + ANSWER_WITHIN_MS, { type: "expire_mandate", mandateId: row.id });
  return rail.db
    .insert(mandates)
    .values({ ...row, createdAtMs: rail.clock() })
    .returning()
    .get();
}

/** Undefined unless it is in one of the states `from`. */
export function moveMandate(
  rail: Simulator,
  id: string,
  from: Mandate["state"][],
  state: Mandate["state"],
): Mandate | undefined {
  const [mandate] = rail.db
    .update(mandates)
    .set({ state })
    .where(and(eq(mandates.id, id), inArray(mandates.state, from)))
    .returning()
    .all();
  if (mandate) announceMandate(rail, mandate);
  return mandate;
}

/** Undefined unless one was pending. */
export function endAmendment(rail: Simulator, mandate: Mandate, status: "SUCCESS" | "FAILED"): Mandate | undefined {
  const { id, terms, amendment } = mandate;
  if (amendment?.status !== "PENDING") return undefined;
  const { instalment_zar = toRands(mandate.instalmentCents) } = amendment.changes;
  const agreed = { terms: terms && amended(terms, amendment.changes), instalmentCents: toCents(instalment_zar) };
  const set = { amendment: { ...amendment, status }, ...(status === "SUCCESS" && agreed) };
  rail.db.update(mandates).set(set).where(eq(mandates.id, id)).run();
  announceMandate(rail, mandate);
  return { ...mandate, ...set };
}

/** The customer is only told of tracking, and of a new price under a yearly increase. */
export function openAmendment(rail: Simulator, mandate: Mandate, nonce: string, changes: MandateChanges): Mandate {
  const amendment = { nonce, changes, status: "PENDING" } as const;
  rail.db.update(mandates).set({ amendment }).where(eq(mandates.id, mandate.id)).run();
  const hasIncrease = (mandate.terms?.yearly_increase_zar ?? mandate.terms?.yearly_increase_percent) !== undefined;
  const onlyTold = ["tracking", ...(hasIncrease ? ["instalment_zar", "maximum_zar"] : [])];
  const asking = { ...mandate, amendment };
  if (Object.keys(changes).every((name) => onlyTold.includes(name)))
    return endAmendment(rail, asking, "SUCCESS") ?? asking;
  rail.plan(rail.clock() + ANSWER_WITHIN_MS, { type: "expire_amendment", mandateId: mandate.id, nonce });
  return asking;
}

export function authoriseAll(rail: Simulator): number {
  const all = rail.db.select().from(mandates).all();
  return all.filter(({ id }) => answerMandate(rail, id, "authorise").ok).length;
}

export function answerMandate(rail: Simulator, id: string, answer: MandateAnswer): Controlled<SandboxMandate> {
  const [from, to] = ANSWERS[answer];
  const mandate = findMandate(rail, id);
  const state = mandate?.state;
  const moved =
    mandate && state === "granted" && answer !== "stop"
      ? endAmendment(rail, mandate, answer === "authorise" ? "SUCCESS" : "FAILED")
      : moveMandate(rail, id, [from], to);
  if (moved) return { ok: true, value: showMandate(moved) };
  return state
    ? { ok: false, code: "WRONG_STATE", message: `The mandate is ${state}.` }
    : { ok: false, code: "NOT_FOUND", message: "The sandbox rail has no such mandate." };
}

export function showMandate(mandate: Mandate): SandboxMandate {
  const { id, instalmentCents, state, contractReference, createdAtMs, terms, amendment } = mandate;
  return {
    mandate_id: id,
    amount_zar: toRands(instalmentCents),
    state,
    reference: contractReference,
    created_at: isoTime(createdAtMs),
    terms: terms ?? undefined,
    asked_changes: state === "granted" && amendment?.status === "PENDING" ? amendment.changes : undefined,
  };
}
