import { ACCOUNTS } from "../cast.ts";
import { isWaiting, type Json, type Payee, toCents, toRands } from "../model/facts.ts";
import { DAY, HOUR } from "../time.ts";
import { someOutage } from "../workload/choices.ts";
import { bankDayBy, dateOf, timeOn } from "./calendar.ts";
import { checkDownload, checkNoneMissing, checkNoneOverdue, checkRepeats, checkSpending, isUnshown } from "./checks.ts";
import { daysOf, type Payout, payoutsIn, PROPOSED_DAYS_AHEAD } from "./model.ts";
import type { Office } from "./office.ts";
import { importStatement } from "./statements.ts";

const MOST_REPEATS = 4;

export function someLimits({ random }: Office) {
  const [daily_zar, monthly_zar] = [random.pick(["2000", "3500", "9000"]), random.pick(["15000", "60000", "60000"])];
  return { money_out: { per_payment_zar: "1000", daily_zar, monthly_zar } };
}

/** Mostly soon, so that payouts meet on one day. */
function someDate({ random, today }: Office) {
  return random.chance(0.4) ? undefined : dateOf(today + random.between(0, random.pick([3, 3, 9, 35])));
}

function someLine({ random, model }: Office, index = 0) {
  const payees = [...model.payees.values()].filter(({ status }) => status !== "replaced" || random.chance(0.1));
  const [payee_id, amount_zar] = [random.pick(payees).id, toRands(random.between(5000, 99_000))];
  return { payee_id, amount_zar, reference: `INV-${model.asks.size}X${index}` };
}

async function propose(office: Office, operation: string, given: Json) {
  const { model, random } = office;
  const input = { ...given, idempotency_key: `key-${model.asks.size}` };
  model.asks.set(input.idempotency_key, { operation, input });
  const whole = model.intents.get((await office.call(operation, input)).intent_id);
  if (!whole || model.byIdempotencyKey.get(input.idempotency_key) !== whole) return;
  if (whole.state === "approved") await office.call("execute_intent", { intent_id: whole.id });
  else if (random.chance(0.8)) await approve(office, whole);
}

async function approve(office: Office, whole: Payout) {
  const intent_id = whole.id;
  whole.consent ??= "approved";
  const { code } = await office.operate("approve_intents", { intent_ids: [intent_id], execute: true });
  if (code === "NOT_PERMITTED") {
    whole.consent = "allowed";
    await office.operate("grant_allowance", { intent_id, execute: true });
  }
  if (whole.rail === "bank" && office.random.chance(0.7)) await download(office, whole);
}

async function download(office: Office, whole: Payout | undefined, file_id?: string) {
  if (!whole) return;
  const answer = await office.operate("download_file", { intent_id: whole.id, file_id });
  if (answer.status !== "ok") return office.model.count(`file refused ${answer.code}`);
  const { rows, day } = checkDownload(office.model, answer, office.nowMs);
  office.bank.take(rows, day);
}

async function withdraw(office: Office) {
  const { random, model, bank } = office;
  const file = random.recent([...model.files.values()]);
  const lines = file?.lines.filter((line) => line.state === "executed" && isUnshown(model, line) && random.chance(0.8));
  if (!lines?.length) return;
  for (const line of lines) line.withdrawal ??= "asked";
  const { status } = await office.operate("withdraw_payouts", { intent_ids: lines.map(({ id }) => id) });
  if (status !== "ok") return;
  const isFalse = bank.postings.some(({ codes }) => lines.some(({ resultId = "" }) => codes.includes(resultId)));
  model.count(`${isFalse ? "false" : "true"} withdrawal`);
  const again = lines.map(({ ask: { input } }) => ({
    payee_id: input.payee_id,
    amount_zar: input.amount_zar,
    reference: input.reference,
  }));
  if (random.chance(0.6)) await propose(office, "create_payout_batch", { rail: "bank", lines: again });
}

/** Other payees are owed the same sums, so that two files have one total. */
function proposeLookalike(office: Office) {
  const { model, today } = office;
  const file = [...model.files.values()].findLast(({ day, lines }) => day <= today && lines.length > 1);
  const lines = file?.lines.map(({ cents }, index) => ({
    ...someLine(office, index),
    amount_zar: toRands(cents),
  }));
  return lines && propose(office, "create_payout_batch", { rail: "bank", lines });
}

/** The owner looks at the bank's website, and says truly which file a debit was for. */
async function matchByHand(office: Office) {
  const { model, random } = office;
  const bulks = [...model.seen].filter(({ is, text }) => is === "bulk" && !text.includes("RG"));
  const posting = random.pick(bulks.filter(({ codes: [code = ""] }) => !model.byCode.get(code)?.railStatus));
  const payout = model.byCode.get(posting?.codes[0] ?? "");
  if (!payout) return;
  const { files } = await office.must("get_files", { intent_id: payout.id });
  const debit = files
    .flatMap(({ open }: Json) => open)
    .find(({ intent_id }: Json) => intent_id === payout.id)
    ?.debits.find(
      ({ date, amount_zar }: Json) => date === dateOf(posting.day) && toCents(amount_zar) === -posting.cents,
    );
  if (!debit) return;
  await office.must("match_payout", { line_id: debit.line_id, intent_id: payout.id });
  model.count("one debit matched by hand");
}

export async function addPayee(office: Office, name: string, replaces?: string) {
  const { model } = office;
  const account = ACCOUNTS[model.accountsUsed++];
  if (!account) return;
  const input = {
    idempotency_key: `payee-${model.accountsUsed}`,
    name,
    bank: "FNB",
    account_number: account,
    replaces,
  };
  const { intent_id, status } = await office.call("add_payee", input);
  if (status !== "ok") return;
  const approvedAtMs = office.nowMs;
  await office.operate("approve_intents", { intent_ids: [intent_id], execute: false });
  const id = (await office.call("execute_intent", { intent_id })).result?.payee_id;
  if (!id) {
    await office.operate("reject_intent", { intent_id });
    return;
  }
  model.payees.set(id, { id, name, account, status: "active" } as Payee);
  model.payeeApprovedAtMs.set(id, approvedAtMs);
  if (replaces) Object.assign(model.payees.get(replaces) ?? {}, { status: "replaced" });
  return id as string;
}

/** A supplier's new account is asked to be paid at once. */
async function changeBankDetails(office: Office) {
  const { random, model } = office;
  const old = random.pick([...model.payees.values()].filter(({ status }) => status === "active"));
  const payee_id = old && (await addPayee(office, old.name, old.id));
  if (!payee_id) return;
  model.count("bank details changed");
  if (model.payouts.some((each) => isWaiting(each) && each.subjectId === old.id))
    model.count("bank details changed under a waiting payout");
  const lines = [{ ...someLine(office), payee_id }, someLine(office, 1)];
  await propose(office, "create_payout_batch", { lines, rail: someRail(office), pay_on: someDate(office) });
}

async function stop(office: Office) {
  const payout = office.random.recent(
    [...office.model.intents.values()].filter((each) => payoutsIn(each).some(isWaiting)),
  );
  if (!payout) return;
  const input = { intent_id: payout.id };
  const isByAgent = payout.proposer !== "repeat" && office.random.chance(0.5);
  const { status } = await (isByAgent ? office.call("cancel_intent", input) : office.operate("reject_intent", input));
  if (status !== "ok") return;
  for (const line of payoutsIn(payout).filter(({ sentDay }) => !sentDay)) {
    line.wasStopped = true;
    if (line.payDay && line.approvedAtMs) office.model.count("dated payout stopped after its approval");
  }
}

/** Goes on to the moment at which a repeat is next proposed, if that is soon. */
async function untilRepeatIsProposed({ model, random, world, today, nowMs }: Office) {
  const repeat = random.pick([...model.repeats.values()].filter(({ stoppedAtMs }) => !stoppedAtMs));
  const times = repeat ? daysOf(repeat, today + 9).map((day) => timeOn(bankDayBy(day) - PROPOSED_DAYS_AHEAD, 8)) : [];
  const atMs = times.find((each) => each > nowMs && each < nowMs + 2 * DAY);
  if (!atMs) return undefined;
  await world.runUntil(atMs + random.between(50, 600));
  return repeat;
}

export async function look(office: Office) {
  const { model } = office;
  const [inbox, upcoming] = [await office.must("get_inbox"), await office.must("get_upcoming")];
  checkNoneMissing(model, inbox, office.nowMs);
  checkRepeats(model, inbox, upcoming, office.nowMs);
  checkNoneOverdue(model, office.nowMs);
  checkSpending(model, await office.must("get_spending"), office.nowMs);
}

export async function lift(office: Office) {
  if (office.model.policy.frozen) await office.operate("patch_policy", { frozen: false });
  for (const { id, status } of office.model.payees.values())
    if (status === "disabled") await office.operate("enable_payee", { payee_id: id });
}

const someRail = ({ random }: Office) => random.pick(["stitch", "bank", "bank"]);

export const MOVES: [weight: number, move: (office: Office) => unknown][] = [
  [
    8,
    (office) =>
      propose(office, "create_payout", {
        ...someLine(office),
        rail: office.random.pick(["stitch", "stitch", "bank"]),
        pay_on: someDate(office),
      }),
  ],
  [
    7,
    (office) => {
      const lines = Array.from({ length: office.random.between(2, 4) }, (_, index) => ({
        ...someLine(office, index),
        ...(office.random.chance(0.2) && { pay_on: dateOf(office.today + office.random.between(0, 9)) }),
      }));
      return propose(office, "create_payout_batch", { lines, rail: someRail(office), pay_on: someDate(office) });
    },
  ],
  [
    7,
    async (office) => {
      for (const whole of office.model.wholes.filter(({ state }) => state === "pending_approval"))
        if (office.random.chance(0.7)) await approve(office, whole);
    },
  ],
  [
    7,
    (office) => {
      const waiting = office.model.wholes.filter((each) => each.rail === "bank" && payoutsIn(each).some(isWaiting));
      return download(office, office.random.pick(waiting));
    },
  ],
  [
    2,
    (office) => {
      const [line] = office.random.recent([...office.model.files.values()])?.lines ?? [];
      return download(office, line, office.random.chance(0.5) ? line?.file?.id : undefined);
    },
  ],
  [
    4,
    (office) => {
      const waiting = office.model.wholes.filter((each) => payoutsIn(each).some(isWaiting) && each.rail !== "bank");
      const whole = office.random.pick(waiting);
      return whole && office.operate("execute_intent", { intent_id: whole.id });
    },
  ],
  [
    6,
    (office) => {
      const to = office.today - office.random.pick([0, 0, 1, 4, 10]);
      return importStatement(office, to - office.random.pick([0, 1, 3, 10]), to);
    },
  ],
  [
    4,
    (office) => {
      const { random, model, today } = office;
      const whole = random.recent(model.wholes.filter((each) => each.proposer !== "repeat"));
      if (!whole || [...model.repeats.values()].filter((each) => !each.stoppedAtMs).length >= MOST_REPEATS) return;
      const every = random.pick(["week", "week", "week", "month", "month_end"]);
      model.askedRepeat = { intent_id: whole.id, every, first_on: dateOf(today + random.between(1, 12)) };
      return office.operate("create_repeat", model.askedRepeat);
    },
  ],
  [
    2,
    async (office) => {
      const repeat = await untilRepeatIsProposed(office);
      if (!repeat) return;
      if (office.random.chance(0.4)) await office.must("stop_repeat", { repeat_id: repeat.id });
      else office.world.timeline.after(0, "abort", () => office.world.abort());
    },
  ],
  [
    0.5,
    async ({ world, model, random, nowMs }) => {
      model.count("the Ledger slept for days");
      model.awakeSinceMs = nowMs + random.between(DAY, 9 * DAY);
      world.ledger.sleepUntil(model.awakeSinceMs);
      await world.runUntil(model.awakeSinceMs + random.between(0, HOUR));
    },
  ],
  [1.2, changeBankDetails],
  [1, ({ world, business }) => world.network.goDown(someOutage(business, [2, 20, 120]))],
  [3, proposeLookalike],
  [3, matchByHand],
  [2, ({ world }) => (world.abortsAfter = '"actor":"repeat"')],
  [2, withdraw],
  [2, stop],
  [3, look],
  [5, lift],
  [0.7, (office) => office.operate("patch_policy", { frozen: true })],
  [1, (office) => office.call("disable_payee", { payee_id: someLine(office).payee_id })],
  [2, (office) => office.operate("patch_policy", someLimits(office))],
];
