import * as z from "zod";
import { checkpoint } from "../../audit/checkpoint.ts";
import { AUDIT_TYPES, auditEntry, type AuditType } from "../../audit/entry.ts";
import { plain } from "../../privacy/fields.ts";
import { id, oneOf } from "../../vocabulary/inputs.ts";
import { receipt } from "../../vocabulary/intent.ts";
import { covers, listInput, nextCursor } from "./lists.ts";
import type { Operation } from "./operation.ts";

export const auditOperations = {
  list_audit_events: {
    title: "List audit events",
    toolset: "audit",
    tier: "read",
    description:
      "Lists entries of the audit chain, newest first: proposals, approvals, sends, refusals and operator actions. Give an intent_id for one intent's history. Follow next_cursor until it is null, even past an empty page.",
    keywords:
      "log trail history activity who approved rejected changed did what happened when refused denied blocked compliance",
    input: listInput({
      // The types would take more of the tool list than a whole tool. A refusal names them all.
      type: z
        .string()
        .pipe(oneOf(AUDIT_TYPES) as z.ZodType<AuditType, string>)
        .optional()
        .describe("Only this type, such as refusal or intent_approved."),
      intent_id: id.optional().describe("Only entries about this intent."),
    }),
    output: z.object({
      items: z.array(auditEntry),
      next_cursor: nextCursor,
      totals: z.object({ covers, count: z.number() }),
    }),
  },
  verify_audit_log: {
    title: "Verify the audit chain",
    toolset: "audit",
    tier: "read",
    description:
      "Recomputes the audit chain's hashes and, at its end, returns a signed checkpoint for the user to keep elsewhere. A long chain takes several calls: follow next_cursor until it is null. If valid is false, stop and tell the user.",
    keywords: "tamper tampered altered changed integrity intact prove proof evidence trail signature",
    input: z.strictObject({
      cursor: z.string().optional().describe("A next_cursor, or an earlier resume_cursor to check only what is new."),
    }),
    output: z.object({
      valid: z.boolean(),
      problem: plain.optional(),
      verified_through: receipt,
      next_cursor: nextCursor,
      resume_cursor: plain.optional(),
      checkpoint: checkpoint.optional(),
    }),
  },
} satisfies Record<string, Operation>;
