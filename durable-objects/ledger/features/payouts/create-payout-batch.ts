import { displayRands, sumCents, toRands } from "../../../../core/values/money.ts";
import { counted } from "../../../../core/values/text.ts";
import { describePayDays, type IntentState, leftOutToShow, type Preview } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { isDated } from "../../lifecycle/days.ts";
import type { GroupKind } from "../../lifecycle/kind.ts";
import { keptOfLines, waitsForRail } from "../../lifecycle/progress.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { type FloatRead, floatWarnings, readFloatForProposal } from "./float.ts";
import { ON_PAYOUT_RAIL } from "./rail.ts";
import { type AssessedRun, assessRun, type RunInput } from "./runs/assess.ts";
import { showPayeeTrouble } from "./waiting.ts";

const NEXT_STEPS: Partial<Record<IntentState, string>> = {
  executing:
    "Not all of its lines have ended; those to new payees wait out the cooling-off. See progress. Do not propose it again.",
  executed:
    "All its lines have ended, but not all need have been paid. Tell the user lines_paid and paid_zar. list_intents with batch_id shows each.",
};

function previewOf(context: Lifecycle, reference: string, run: AssessedRun, float: FloatRead | undefined): Preview {
  const rows = run.lines.map(({ row }) => row);
  const [payouts, added] = [
    rows.filter(({ kind }) => kind === "create_payout"),
    rows.filter(({ kind }) => kind === "add_payee"),
  ];
  const newIds = new Set(added.map(({ subjectId }) => subjectId));
  const changed = added.filter(({ preview }) => preview.replaces).length;
  const warned = rows.filter(({ preview }) => preview.warnings.length > 0).length;
  const amountCents = sumCents(payouts);
  const accounts = counted(new Set(payouts.map(({ subjectId }) => subjectId)).size, "account");
  const days = payouts.map(({ preview }) => preview.pay_on ?? "").toSorted();
  const dates = { pay_on: days[0] || undefined, last_pay_on: days.at(-1) === days[0] ? undefined : days.at(-1) };
  const undated = payouts.filter((payout) => !isDated(payout));
  const warnings = [
    changed > 0 && `Bank details change for ${counted(changed, "payee")}. Confirm them by phone.`,
    run.leftOut.length > 0 && `Left out, and not to be paid: ${counted(run.leftOut.length, "row")} of the file.`,
    ...(undated.length > 0 ? floatWarnings(context, float, undated) : []),
    ...run.warnings,
    warned > 0 && `With warnings of their own: ${counted(warned, "line")}.`,
  ];
  return {
    summary: `Pay ${displayRands(amountCents)} in ${counted(payouts.length, "payout")}${days.at(-1) ? `, ${describePayDays(dates)}` : ""}`,
    ...dates,
    amount_zar: toRands(amountCents),
    reference,
    destination:
      added.length === 0 ? `${accounts}, all known` : `${accounts}: ${added.length} new, of which ${changed} changed`,
    batch: {
      payouts: payouts.length,
      new_payees: added.length - changed,
      changed_accounts: changed,
      to_new_accounts_zar: toRands(sumCents(payouts.filter(({ subjectId }) => newIds.has(subjectId)))),
      lines_with_warnings: warned,
      left_out: leftOutToShow(run.leftOut),
      left_out_count: run.leftOut.length || undefined,
    },
    warnings: warnings.filter((warning) => typeof warning === "string"),
  };
}

/** A payment run: payouts, and the new payees that they need. */
export const createPayoutBatch: GroupKind<RunInput, { float?: FloatRead }> = {
  is: "group",
  ...ON_PAYOUT_RAIL,
  lineKind: "create_payout",
  words: { noun: "run", unprepared: "Its payee was not added.", nothingDone: "None of its lines was paid." },

  readFacts: readFloatForProposal,

  plan(context, connection, input, { float } = {}) {
    const run = assessRun(context, connection, input);
    return run instanceof Refusal ? run : { ...run, preview: previewOf(context, input.reference, run, float) };
  },

  show(context, run) {
    const isToldAlready =
      waitsForRail(context, run) || run.rail === "bank" || (run.state === "executing" && isDated(run));
    const next_step = isToldAlready ? undefined : NEXT_STEPS[run.state];
    return {
      ...(next_step && { next_step }),
      ...keptOfLines(context, run, "payees", () => showPayeeTrouble(context, run)),
    };
  },
};
