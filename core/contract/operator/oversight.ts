import * as z from "zod";
import { checkpoint } from "../../audit/checkpoint.ts";
import { deploymentStatus, diagnosis } from "../../deployment/deployment.ts";
import { quota } from "../../deployment/quota.ts";
import { policy } from "../../policy/policy.ts";
import { freeText, plain } from "../../privacy/fields.ts";
import { railSummary } from "../../vocabulary/rails.ts";
import { CATALOG } from "../tools/catalog.ts";
import { nothing, type OperatorAction } from "./action.ts";

export const oversightActions = {
  get_overview: {
    description: "What every page shows around its content.",
    authority: "look",
    input: nothing,
    output: z.object({
      policy,
      rail: plain,
      rails: z.array(railSummary),
      pending_count: z.number(),
      unknown_count: z.number(),
      /** All that the inbox has for a person, those two included. */
      needs_count: z.number(),
      /** Too many are approved to look at each, so some that are unsent may not be counted. */
      may_need_more: z.boolean(),
      /** From a restore until an owner lifts its freeze. */
      is_restored: z.boolean(),
      last_backup_at: plain.optional(),
      quota,
      /** Who each actor in the chain is. */
      names: z.array(z.object({ actor: plain, name: freeText })),
    }),
  },
  get_spending: {
    route: "GET /spending",
    description:
      "What has been sent against the limits on money out, and on each of the last 30 SAST days. What really moved is in `/money`.",
    authority: "look",
    input: nothing,
    output: z.object({
      today_zar: plain,
      month_zar: plain,
      /** The parts of those that then failed or came back. They still count against the limits. */
      failed_today_zar: plain,
      failed_month_zar: plain,
      held_zar: plain,
      /** This month's payment runs that an owner let go outside the limits. */
      allowed_zar: plain,
      days: z.array(z.object({ date: plain, amount_zar: plain })),
    }),
  },
  get_policy: {
    route: "GET /policy",
    description: "Returns the policy.",
    authority: "look",
    input: nothing,
    output: policy,
  },
  patch_policy: {
    route: "PATCH /policy",
    description:
      "Merges changes into the [policy](../developer/intents.md#policy). In production the token can only freeze and tighten.",
    // Loosening needs more; the Ledger can tell which a change is.
    authority: "stop",
    input: z.looseObject({}),
    output: policy,
  },
  freeze: {
    description: "Whoever can see that something is wrong may stop it.",
    authority: "look",
    input: nothing,
    output: policy,
  },
  list_audit_events: {
    route: "GET /audit/events",
    description: "As the tool `list_audit_events`.",
    authority: "look",
    input: CATALOG.list_audit_events.input,
    output: CATALOG.list_audit_events.output,
  },
  verify_audit_log: {
    route: "GET /audit/verification",
    description: "As the tool `verify_audit_log`.",
    authority: "look",
    input: CATALOG.verify_audit_log.input,
    output: CATALOG.verify_audit_log.output,
  },
  get_checkpoint: {
    route: "GET /audit/checkpoint",
    description: "Returns the signed head of the chain.",
    authority: "look",
    input: nothing,
    output: checkpoint,
  },
  get_status: {
    route: "GET /status",
    description: "How this environment is set up.",
    authority: "look",
    input: nothing,
    output: deploymentStatus,
  },
  diagnose_rail: {
    route: "GET /diagnosis",
    description: "Checks each rail's credentials, scopes and schema, with calls that change nothing.",
    authority: "look",
    input: nothing,
    output: diagnosis,
  },
} satisfies Record<string, OperatorAction>;
