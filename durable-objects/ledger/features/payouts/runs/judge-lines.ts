import type { DraftedRow, ImportDraft } from "../../../../../core/contract/operator/imports.ts";
import type { BatchLine } from "../../../../../core/contract/tools/payouts.ts";
import { payDayFor } from "../../../../../core/payouts/pay-day.ts";
import type { UploadDays } from "../../../../../core/payouts/row-day.ts";
import { decideRows } from "../../../../../core/payouts/rules/decide-rows.ts";
import type { Decision } from "../../../../../core/payouts/rules/decision.ts";
import type { NumberedLine } from "../../../../../core/payouts/rules/known.ts";
import { describeChanges } from "../../../../../core/payouts/rules/recipients.ts";
import type { RunField } from "../../../../../core/payouts/run-fields.ts";
import { runImport } from "../../../../../core/payouts/run-import.ts";
import { asSettles } from "../../../../../core/payouts/settles.ts";
import { bankLabel } from "../../../../../core/values/banks.ts";
import { displayDay, sastDay } from "../../../../../core/values/calendar.ts";
import { displayAmount, displayRands, sumCents, toCents } from "../../../../../core/values/money.ts";
import { counted } from "../../../../../core/values/text.ts";
import { describePayDays, recipientOf } from "../../../../../core/vocabulary/intent.ts";
import { unsealAccount } from "../../../kernel/account-numbers.ts";
import { propose } from "../../../lifecycle/propose.ts";
import type { Intent } from "../../../lifecycle/schema.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { loadIntent } from "../../../lifecycle/store.ts";
import type { Judgement } from "../../imports/index.ts";
import { findPayee } from "../payees/store.ts";
import { digestOfDecisions, type RunInput } from "./assess.ts";
import { knownTo } from "./known.ts";

export function uploadDays({ clock }: Lifecycle, answers: Record<string, string>): UploadDays {
  return { today: sastDay(clock()), notBefore: answers.pay_on };
}

/** What an upload's lines would do, each with its day. */
export function judgeLines(
  context: Lifecycle,
  numbered: NumberedLine[],
  answers: Record<string, string>,
  seenIds: string[] = [],
): Judgement {
  const { decisions, questions, supersededIds } = decideRows(numbered, knownTo(context, seenIds), answers);
  const judged = numbered.flatMap((each, index) => (decisions[index] ? [{ ...each, decision: decisions[index] }] : []));
  const rows = judged.flatMap(({ line, decision }) =>
    decision.is === "pay" ? [showRow(context, line, decision)] : [],
  );
  const left_out = judged.flatMap(({ row, line, decision }) => {
    if (decision.is !== "left_out") return [];
    const { why, earlier } = decision;
    const name = line.name ?? earlier?.payee.name ?? nameOf(context, line);
    return [{ row, name, amount_zar: line.amount_zar, why, intent_id: earlier?.intentId }];
  });
  const digest = digestOfDecisions(context, decisions);
  return {
    questions,
    rows,
    left_out,
    problems: judged.flatMap(({ line, decision }) =>
      decision.is === "problem" ? [showProblem(context, line, decision)] : [],
    ),
    other_rows: judged
      .filter(({ decision }) => decision.is === "asked")
      .map(({ row, line }) => ({
        row,
        is: "waiting",
        text: `${nameOf(context, line)}, ${displayAmount(line.amount_zar)}, ${line.reference}`,
      })),
    consequences: [
      ...describeChanges(decisions),
      ...supersededIds.map((id) => describeSuperseded(loadIntent(context, id))),
    ],
    summary: rows.length > 0 ? summarise(rows) : whyNothing(decisions),
    digest: `${digest} ${supersededIds.join(" ")}`,
    confirm(operator, { id, name, leftOut, notes }) {
      // The rows are judged again once what they replace is cancelled, which must not change what was presumed.
      const settled = Object.fromEntries(questions.map((question) => [question.id, question.answer ?? ""]));
      const upload = { rows: numbered.map(({ row }) => row), answers: settled, digest, seenIds, leftOut, notes };
      // Nor may it lose the invoices that a row has taken over.
      const lines = judged.map(({ line, decision }) =>
        decision.is === "pay" ? { ...line, settles: asSettles(decision.settled) } : line,
      );
      const input: RunInput = {
        idempotency_key: id,
        reference: name,
        lines,
        ask_allowance: true,
        upload,
        rail: answers.rail as RunInput["rail"],
      };
      return propose(context, operator, "create_payout_batch", input, { supersededIds });
    },
  };
}

export function nameOf(context: Lifecycle, { name, payee_id, account_number }: BatchLine): string {
  return name ?? findPayee(context, payee_id ?? "")?.name ?? account_number ?? "";
}

/** With the payee and account that will be paid, whatever the row gave. */
function showRow(context: Lifecycle, line: BatchLine, { row, payee }: Extract<Decision, { is: "pay" }>): DraftedRow {
  const { amount_zar, reference } = line;
  const pay_on = payDayFor(line.pay_on, sastDay(context.clock()));
  if (!("id" in payee)) {
    const { name, bank, account_number } = payee.line;
    return { row, name, bank, account_number, amount_zar, reference, pay_on };
  }
  const account_number = unsealAccount(context, findPayee(context, payee.id)?.sealed)?.accountNumber;
  return { row, name: payee.name, bank: payee.bank, account_number, amount_zar, reference, pay_on };
}

function showProblem(
  context: Lifecycle,
  line: BatchLine,
  decision: Extract<Decision, { is: "problem" }>,
): ImportDraft["problems"][number] {
  const { row, field, message, intentId } = decision;
  const text =
    field === "bank" && line.bank ? bankLabel(line.bank) : (line[field as Exclude<typeof field, "settles">] ?? "");
  const { label } = runImport.fields[field as RunField];
  return {
    id: `cell.${row}.${field}`,
    row,
    field,
    name: nameOf(context, line),
    text,
    message: `The ${label} ${message}.`,
    intent_id: intentId,
  };
}

function describeSuperseded({ kind, preview, amountCents }: Intent): string {
  const what = kind === "create_payout" ? `payout to ${recipientOf(preview)}` : `run “${preview.reference}”`;
  return `This takes the place of the waiting ${what}, for ${displayRands(amountCents)}, which is cancelled.`;
}

function summarise(rows: DraftedRow[]): string {
  const amountCents = sumCents(rows.map(({ amount_zar = "0" }) => ({ amountCents: toCents(amount_zar) })));
  const days = rows.map(({ pay_on = "" }) => pay_on).toSorted();
  const [first, last] = [days[0], days.at(-1)];
  const when = last ? `, ${describePayDays({ pay_on: first, last_pay_on: last === first ? undefined : last })}` : "";
  return `${counted(rows.length, "payout")}, for ${displayRands(amountCents)}${when}`;
}

function whyNothing(decisions: Decision[]): string {
  const earlier = decisions.flatMap((each) => (each.is === "left_out" && each.earlier ? [each.earlier] : []));
  if (earlier.length === 0 || new Set(earlier.map(({ intentId }) => intentId)).size < decisions.length)
    return "There is nothing to pay.";
  if (earlier.some(({ fate }) => fate !== "paid")) return "All of these are already waiting, on their way or paid.";
  const times = earlier.map(({ atMs }) => atMs);
  const [first, last] = [displayDay(Math.min(...times)), displayDay(Math.max(...times))];
  return first === last ? `All of these were paid on ${first}.` : `All of these were paid, from ${first} to ${last}.`;
}
