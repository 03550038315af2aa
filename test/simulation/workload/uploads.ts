import { ACCOUNTS, type Staff, SUPPLIERS } from "../cast.ts";
import { type Intent, isGone, isRun, isStranded, isWaiting, type Json, type Payee } from "../model/facts.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../time.ts";
import type { Business, Moves } from "./business.ts";
import { approver, someLines } from "./choices.ts";
import { followUp } from "./follow-up.ts";

// A question names no more rows than this.
const MOST_ROWS = 10;
const MOST_ROUNDS = 5;

/** The row that a sheet would have for this payout. */
function rowOf({ world: { model } }: Business, { ask, subjectId = "" }: Intent) {
  const { name, account } = model.payees.get(subjectId) as Payee;
  return {
    name,
    bank: "FNB",
    account_number: account,
    amount_zar: ask.input.amount_zar,
    reference: ask.input.reference,
  };
}

/** A payee who was never added has no successor, so the row names the one whom it was to replace. */
function redirectedRowOf(business: Business, payout: Intent) {
  const { payees } = business.world.model;
  const { status, replacesId = "" } = payees.get(payout.subjectId ?? "") as Payee;
  const isOvertaken = status === "proposed" && isGone(payees.get(replacesId));
  return rowOf(business, isOvertaken ? { ...payout, subjectId: replacesId } : payout);
}

const isPayout = ({ kind }: Intent) => kind === "create_payout";

function mend(business: Business, row: Json) {
  const { random } = business.world;
  const others = ACCOUNTS.filter(
    (account, index) => SUPPLIERS[index % SUPPLIERS.length] === row.name && account !== row.account_number,
  );
  return random.weighted<() => Json[]>([
    [12, () => [row]],
    [4, () => [{ ...row, account_number: random.pick(others) }]],
    [1, () => [{ ...row, amount_zar: business.someAmount() }]],
    [1, () => [{ ...row, bank: "Absa" }]],
    [1, () => []],
  ])();
}

async function upload(business: Business, rows: Json[]) {
  const lines = rows.slice(0, MOST_ROWS);
  const cells = lines.map((row) => [row.name, row.bank, row.account_number, row.amount_zar, row.reference].join(","));
  const content = ["Name,Bank,Account number,Amount,Reference", ...cells].join("\n");
  const staff = approver(business);
  await begin(business, staff, lines, await business.operate(staff, "start_import", { kind: "run", content }));
}

async function begin(business: Business, staff: Staff, lines: Json[], draft: Json) {
  const { uploads } = business.world.model;
  if (draft.status !== "ok") return;
  const input = { idempotency_key: draft.import_id, lines, ask_allowance: true };
  if (!uploads.has(draft.import_id)) uploads.set(draft.import_id, { operation: "create_payout_batch", input });
  await review(business, staff, draft);
}

/** Answers at random, changes some answers that were presumed, and leaves out the rows that have a problem. */
async function review(business: Business, staff: Staff, first: Json) {
  const { random } = business.world;
  let draft = first;
  for (let round = 0; round < MOST_ROUNDS && draft.status === "ok"; round++) {
    const questions = [...draft.questions, ...draft.answered.filter(() => round === 0 && random.chance(0.4))];
    const answers = [
      ...questions.map(({ id, choices }) => ({ id, value: random.pick<Json>(choices).value })),
      ...draft.problems.map(({ row }: Json) => ({ id: `row.${row}`, value: "leave_out" })),
    ];
    if (answers.length === 0 || random.chance(0.03)) return confirmSomeTime(business, staff, draft);
    draft = await business.operate(staff, "answer_import", { import_id: draft.import_id, answers });
  }
}

function confirmSomeTime(business: Business, staff: Staff, draft: Json) {
  const { world } = business;
  const { random, timeline, model } = world;
  const confirmAfter = (delayMs: number) =>
    timeline.after(delayMs, "operator call: confirm", () => confirm(business, staff, draft));
  const delayMs = random.between(0, random.pick([SECOND, SECOND, 10 * SECOND, 10 * MINUTE, DAY + 6 * HOUR]));
  confirmAfter(delayMs);
  const isCut = random.chance(0.15);
  if (isCut) {
    timeline.after(delayMs + random.between(0, 500), "abort", () => {
      if (!world.hasFaults) return;
      if ([...model.operatorCalls].some(({ action }) => action === "confirm_import"))
        model.count("abort during a confirmation");
      world.abort();
    });
  }
  if (isCut || random.chance(0.2)) confirmAfter(delayMs + random.between(0, random.pick([300, 5 * SECOND])));
}

async function confirm(business: Business, staff: Staff, draft: Json) {
  const { model, hasFaults } = business.world;
  // Once trade has ended, nobody calls.
  if (!hasFaults || model.removedStaff.has(staff.actor)) return;
  const { import_id, reading } = draft;
  const ask = model.uploads.get(import_id);
  const answer = await business.operate(staff, "confirm_import", { import_id, reading }, ask);
  if (answer.status === "ok") model.count(answer.replayed ? "upload confirmed twice" : "run uploaded");
  if (answer.code === "NOT_FOUND") model.count("draft lapsed");
  followUp(business, answer);
  if (answer.code !== "WRONG_STATE" || !draft.ready) return;
  model.count("review shown again");
  await review(business, staff, await business.operate(staff, "get_import", { import_id }));
}

export const UPLOAD_MOVES: Moves = {
  upload: [1.5, (business) => upload(business, someLines(business, false))],
  "upload a run again, mended": [
    2,
    (business) => {
      const { random, model } = business.world;
      const mustWait = random.chance(0.6);
      const run = random.recent(model.where((each) => isRun(each) && (!mustWait || isWaiting(each))));
      const rows = run?.lines.filter(isPayout).flatMap((line) => mend(business, rowOf(business, line)));
      return rows && upload(business, rows);
    },
  ],
  "upload a running sheet": [
    2,
    (business) => {
      const { random, model } = business.world;
      const past = model
        .where(isPayout)
        .slice(-30)
        .filter(() => random.chance(0.25));
      const rows = past.flatMap((payout) => mend(business, rowOf(business, payout)));
      return upload(business, [...rows, ...someLines(business, false).slice(0, 2)]);
    },
  ],
  "redirect what is stranded": [
    2,
    async (business) => {
      const { random, model } = business.world;
      const payout = random.recent(model.where((each) => isStranded(model, each)));
      if (!payout) return;
      const stranded = (payout.run?.lines ?? [payout]).filter((each) => isStranded(model, each));
      const [staff, intent_id] = [approver(business), (payout.run ?? payout).id];
      const rows = stranded.map((each) => redirectedRowOf(business, each));
      const draft = await business.operate(staff, "redirect_payouts", { intent_id });
      if (draft.status === "ok") model.count("stranded payouts redirected");
      await begin(business, staff, rows, draft);
    },
  ],
};
