import type { FC } from "hono/jsx";
import type { AuditEntry, AuditType } from "../../../core/audit/entry.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { counted } from "../../../core/values/text.ts";
import { type IntentKindName, labelOfRequest } from "../../../core/vocabulary/intent.ts";
import { quoted } from "./elements.tsx";
import { describeGrant } from "./grant-fields.tsx";
import { requestPath } from "./intent-rows.tsx";
import { bankLinePath, invoicePagePath } from "./invoice-rows.tsx";
import { inWords, timeOf } from "./labels.tsx";
import { nameOf, pathTo, type View } from "./visit.ts";

const HEADINGS: Partial<Record<AuditType, string>> = {
  ledger_created: "Randgate was set up",
  secret_rotated: "Secret changed",
  ledger_restored: "Randgate was restored",
  recovery_key_created: "Recovery key made",
  key_created: "Agent connected",
  key_revoked: "Agent revoked",
  operator_invited: "Person invited",
  invitation_revoked: "Invitation withdrawn",
  operator_removed: "Person removed",
  operator_signed_in: "Signed in",
  owner_recovered: "Owner's access recovered",
  change_signed: "Signed with a passkey",
  device_changed: "Device for notifications",
  events_resent: "Events sent again",
  sandbox_changed: "Something was tried in the sandbox",
  intent_proposed: "Proposed",
  intent_part_approved: "First of two approvals",
  intent_approved: "Approved",
  intent_scheduled: "Set to go on its day",
  intent_held: "Held back",
  intent_rejected: "Rejected",
  intent_cancelled: "Cancelled",
  intent_expired: "Lapsed",
  intent_executing: "Started",
  intent_unknown: "Outcome unknown",
  intent_resent: "Sent again",
  intent_recalled: "Found again after a restore",
  intent_executed: "Carried out",
  intent_failed: "Failed",
  outcome_overruled: "Corrected by the provider",
  webhook_received: "News from the provider",
  invoice_paid: "Statement line matched to an invoice",
  invoice_payment_undone: "Payment taken off an invoice",
  customer_erased: "Customer's name erased",
  business_changed: "Business details changed",
  bank_line_marked: "Statement line marked",
  payout_at_risk: "Will not go as things stand",
  file_due: "File ready",
  file_downloaded: "File downloaded",
  file_unstopped: "Can be stopped only at the bank",
  file_layout_changed: "Payment file's layout changed",
  debit_missing: "Not on the bank statement",
  debit_doubled: "Twice on the bank statement",
  debit_differs: "Another sum on the bank statement",
  repeat_created: "Set to repeat",
  repeat_refused: "A repeat could not be asked for",
  payee_verified: "Payee checked with the bank",
  payee_marked: "Payee changed",
  retirement_lifted: "Old account allowed again",
  payout_cancelling: "Asked to cancel a payout",
  mandate_updated: "Debit order updated",
  mandate_labelled: "Member renamed",
  amendment_updated: "Change of debit order answered",
  collection_due: "Debit orders were due, and in no run",
  collection_overdue: "No result for a collection",
  results_imported: "Collection results added",
  account_guesses_ended: "Agent stopped from guessing accounts",
  refusal: "Refused",
  refusals_summarised: "Refused many times",
};

export function headingOf(type: AuditType): string {
  return HEADINGS[type] ?? inWords(type);
}

function subjectOf({ operation, amount_zar = "0", preview }: AuditEntry): string {
  const deed = operation?.replace("intent", "request").replace(/^(?:patch|set)_/, "change_");
  const kind = labelOfRequest(operation as IntentKindName, preview) ?? (deed && inWords(deed));
  return [kind, Number(amount_zar) > 0 && displayAmount(amount_zar)].filter(Boolean).join(" ");
}

function reasonOf(code: string): string {
  if (code === "INVALID_ARGUMENT") return "Something was filled in wrongly";
  return inWords(code.toLowerCase().replace("intent", "request").replace("rail", "provider"));
}

/** Whose key or passkey it is about. */
function holderOf(view: View, { type, name, role, key_id, operator_id }: AuditEntry): string | undefined {
  if (name !== undefined) return role ? `${name}, ${role}` : name;
  if (type === "key_revoked") return nameOf(view, `agent:${key_id}`);
  return operator_id && nameOf(view, `operator:${operator_id}`);
}

function factsOf(view: View, entry: AuditEntry): string[] {
  const { rail_status, money_received, signed_seq, code, count, access, toolsets, recurring, statement } = entry;
  return [
    holderOf(view, entry),
    access && describeGrant(access, toolsets ?? []),
    code && reasonOf(code),
    entry.verification && inWords(entry.verification),
    recurring === undefined ? undefined : `A reference that repeats is ${recurring ? "allowed" : "questioned"}`,
    entry.allowance_zar && `${displayAmount(entry.allowance_zar)} allowed outside the limits`,
    count === undefined
      ? undefined
      : counted(count, entry.type === "intent_executing" || entry.type.endsWith("_imported") ? "line" : "time"),
    rail_status && `Status: ${rail_status.replaceAll("_", " ")}`,
    money_received && `Money received: ${money_received.replace("_", " ")}`,
    statement?.summary.join(". "),
    ...(statement?.intents ?? []).map(({ amount_zar, to }) => `${displayAmount(amount_zar)} to ${to}`),
    signed_seq === undefined ? undefined : `Passkey signature in entry ${signed_seq}`,
  ].filter((fact) => fact !== undefined);
}

function pathOf({ intent_id, invoice_id, line_id }: AuditEntry): string | undefined {
  if (intent_id) return requestPath(intent_id);
  return invoice_id ? invoicePagePath(invoice_id) : line_id && bankLinePath(line_id);
}

interface Props {
  view: View;
  entries: AuditEntry[];
  /** Where the entries are about several intents. */
  linked?: boolean;
  /** Lines that an entry cannot give by itself, by its `seq`. */
  more?: Map<number, string[]>;
}

export const Timeline: FC<Props> = ({ view, entries, linked, more }) => (
  <ol class="card rows">
    {entries.map((entry) => {
      const [heading, path] = [headingOf(entry.type), linked && pathOf(entry)];
      return (
        <li>
          <strong>{path ? <a href={pathTo(view, path)}>{heading}</a> : heading}</strong>{" "}
          {[linked ? subjectOf(entry) : "", ...factsOf(view, entry)].filter(Boolean).join(" · ")} {quoted(entry.detail)}
          {more?.get(entry.seq)?.map((line) => (
            <span class="line">{line}</span>
          ))}
          <small>
            {nameOf(view, entry.actor)} · {timeOf(entry.at)} · entry {entry.seq}
          </small>
        </li>
      );
    })}
  </ol>
);
