import type { InputOf } from "../../../../../core/contract/tools/catalog.ts";
import type { BatchLine } from "../../../../../core/contract/tools/payouts.ts";
import { payDayFor, whyNotAPayDay } from "../../../../../core/payouts/pay-day.ts";
import { decideRows } from "../../../../../core/payouts/rules/decide-rows.ts";
import type { Decision, NewPayee } from "../../../../../core/payouts/rules/decision.ts";
import { maskErrorText } from "../../../../../core/privacy/masking.ts";
import { sastDay } from "../../../../../core/values/calendar.ts";
import { displayAmount, toCents } from "../../../../../core/values/money.ts";
import type { LeftOutRow } from "../../../../../core/vocabulary/intent.ts";
import { REASON_CODES, type ReasonCode } from "../../../../../core/vocabulary/reason-codes.ts";
import { type Problem, Refusal, refusalOfRows } from "../../../../../core/vocabulary/refusal.ts";
import { assess, type Assessed } from "../../../lifecycle/assess.ts";
import type { Plan, Route } from "../../../lifecycle/kind.ts";
import { refuseIfOverEach, refuseIfOverPeriods } from "../../../lifecycle/limits.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { changedSinceReview } from "../../imports/index.ts";
import { comparable, type NewPayeeFacts } from "../add-payee.ts";
import type { PayoutFacts } from "../create-payout.ts";
import { allPayees, factsOfNewPayee, type PayeeFacts } from "../payees/store.ts";
import { problemWithSettles } from "../settled.ts";
import { knownTo } from "./known.ts";

export interface RunInput extends InputOf<"create_payout_batch"> {
  /** For one that a person has set to repeat. Its earlier lines warn, and refuse nothing. */
  isRepeatJudged?: true;
  followsIds?: string[];
  /** For a file that the owner has reviewed. */
  upload?: {
    /** Of each line, in the file. */
    rows: number[];
    answers: Record<string, string>;
    /** Of the decisions that the owner saw. */
    digest: string;
    /** The earlier payouts that the owner was asked about, bill by bill. */
    seenIds: string[];
    leftOut: LeftOutRow[];
    /** They quote the file, and are not masked yet. */
    notes: string[];
  };
}

export interface AssessedRun extends Pick<Plan, "lines" | "needsAllowance"> {
  leftOut: LeftOutRow[];
  warnings: string[];
}

const ASK_ALLOWANCE = "With ask_allowance, an owner can allow this run once";

type Payment = Extract<Decision, { is: "pay" }> & { line: BatchLine };
type CodedProblem = Problem & { code: ReasonCode };

export function digestOfDecisions(context: Lifecycle, decisions: Decision[]): string {
  const facts = decisions.map((each) => {
    if (each.is !== "pay") return [each.row, each.is];
    return [each.row, each.payee.accountDigest, "id" in each.payee ? each.payee.id : (each.payee.replaces?.id ?? null)];
  });
  return context.keyring.digest("import", JSON.stringify(facts));
}

/** Assesses each line as the proposal that it is, and then the whole. Every problem is told at once. */
export function assessRun(context: Lifecycle, connection: Route, input: RunInput): AssessedRun | Refusal {
  const { upload } = input;
  const today = sastDay(context.clock());
  const unfit = whyNotAPayDay(input.pay_on, today);
  if (unfit) return new Refusal("INVALID_ARGUMENT", `pay_on ${unfit}.`, { field: "pay_on" });
  const numbered = input.lines.map((line, index) => ({
    line: { ...line, pay_on: line.pay_on ?? input.pay_on },
    row: upload?.rows[index] ?? index + 1,
  }));
  const noPast = input.isRepeatJudged && {
    recentPayoutsOf: () => [],
    payoutsUnder: () => [],
    payoutsListing: () => [],
  };
  const { decisions } = decideRows(numbered, { ...knownTo(context, upload?.seenIds), ...noPast }, upload?.answers);
  if (upload && digestOfDecisions(context, decisions) !== upload.digest) return changedSinceReview();

  const payments = numbered.flatMap(({ line }, index) => {
    const decision = decisions[index];
    return decision?.is === "pay" ? [{ ...decision, line, settled: input.isRepeatJudged ? [] : decision.settled }] : [];
  });
  const tooLarge = payments.flatMap((payment) => problemIfTooLarge(context, payment));
  const problems = [
    ...decisions.flatMap(problemOf),
    ...payments.flatMap((payment) => problemOfDay(payment, today)),
    ...payments.flatMap((payment) => problemOfSettles(context, payment)),
    ...(input.ask_allowance ? [] : tooLarge),
  ];
  const code = REASON_CODES.find((each) => problems.some((found) => found.code === each));
  if (code) return refusalOfRows(code, problems);

  const overPeriod = refuseIfOverPeriods(
    context,
    payments.map(({ line }) => ({
      kind: "create_payout",
      amountCents: toCents(line.amount_zar),
      preview: { pay_on: payDayFor(line.pay_on, today) },
    })),
  );
  if (overPeriod && !input.ask_allowance)
    return new Refusal(overPeriod.code, `${overPeriod.message} ${ASK_ALLOWANCE}.`, overPeriod.details);
  const needsAllowance = overPeriod !== undefined || tooLarge.length > 0;

  const lines = assessLines(context, connection, payments, input.followsIds);
  const warnings = [
    ...(needsAllowance ? ["This run is over the limits on money out. Only an owner can allow it, once."] : []),
    ...(upload?.notes ?? []).map((note) => maskErrorText(note, context.known)),
  ];
  return { lines, needsAllowance, leftOut: upload?.leftOut ?? [], warnings };
}

function problemOf(decision: Decision): CodedProblem[] {
  if (decision.is !== "problem") return [];
  const { row, field, message, code, intentId } = decision;
  return [{ row, column: field, message, code, intent_id: intentId }];
}

function problemOfDay({ row, line }: Payment, today: string): CodedProblem[] {
  const message = whyNotAPayDay(line.pay_on, today);
  return message ? [{ row, column: "pay_on", message, code: "INVALID_ARGUMENT" }] : [];
}

function problemOfSettles(context: Lifecycle, { row, line }: Payment): CodedProblem[] {
  const message = problemWithSettles(context, line);
  return message ? [{ row, column: "settles", message, code: "INVALID_ARGUMENT" }] : [];
}

function problemIfTooLarge(context: Lifecycle, { row, line }: Payment): CodedProblem[] {
  const refusal = refuseIfOverEach(context, { kind: "create_payout", amountCents: toCents(line.amount_zar) });
  if (!refusal) return [];
  const message = `is above the limit of ${displayAmount(refusal.details.limit_zar ?? "0")} for one payment. ${ASK_ALLOWANCE}`;
  return [{ row, column: "amount_zar", message, code: refusal.code }];
}

/** The new payees come first. */
function assessLines(context: Lifecycle, connection: Route, payments: Payment[], followsIds?: string[]): Assessed[] {
  const assessLine = (
    row: number,
    kind: "add_payee" | "create_payout",
    input: object,
    facts: NewPayeeFacts | PayoutFacts,
  ): Assessed => {
    const judged = { ...input, idempotency_key: "", isRepeatJudged: true } as const;
    const assessed = assess(context, { connection, kind, input: judged, facts });
    if (assessed instanceof Refusal) throw new Error(`A line that the rules allowed was refused: ${assessed.code}`);
    return { ...assessed, row: { ...assessed.row, row } };
  };

  const added = new Map<NewPayee, { facts: PayeeFacts; assessed: Assessed }>();
  let others: NewPayeeFacts["others"] | undefined;
  const factsOf = (payee: Payment["payee"]): PayeeFacts => {
    if ("id" in payee) return { ...payee, status: undefined };
    const known = added.get(payee);
    if (known) return known.facts;
    const { row, line, replaces } = payee;
    const facts = { ...factsOfNewPayee(context, line), replacesId: replaces?.id, isRecurring: replaces?.isRecurring };
    others ??= allPayees(context).map(comparable);
    const input = { ...line, reference: undefined, replaces: replaces?.id };
    added.set(payee, { facts, assessed: assessLine(row, "add_payee", input, { payee: facts, others }) });
    others.push(comparable(facts));
    return facts;
  };

  const payouts = payments.map(({ row, line: { amount_zar, reference, pay_on }, payee, warnings, settled }) => {
    const facts = factsOf(payee);
    const assessed = assessLine(
      row,
      "create_payout",
      { payee_id: facts.id, amount_zar, reference, pay_on, followsIds },
      { payee: facts, settled },
    );
    assessed.row.preview.warnings.push(...warnings);
    return assessed;
  });
  return [...[...added.values()].map(({ assessed }) => assessed), ...payouts];
}
