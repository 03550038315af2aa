import { createHash } from "node:crypto";
import { insist, type Json, toCents, total } from "../model/facts.ts";
import { dayOf } from "../time.ts";
import { type Posting, readFile } from "./bank.ts";
import { bankDayBy, dateOf, monthOfDay, timeOn } from "./calendar.ts";
import { daysOf, LEAVES_AT_HOUR, type PayingModel, type PaymentFile, type Payout } from "./model.ts";

// What a person is shown, against what the bank did and the calendar says.

const BULK_KNOWN_FOR_DAYS = 10;
const RIVALS_FOR_DAYS = 60;
const STATEMENT_DUE_AFTER_DAYS = 7;

export const isUnshown = (model: PayingModel, payout: Payout) =>
  ![...model.seen].some(({ codes, cents }) => cents < 0 && codes.includes(payout.resultId ?? ""));

/** Gives its rows, each with the code of its payout. */
export function checkDownload(model: PayingModel, answer: Json, nowMs: number) {
  const entry = model.chain.findLast(({ type }) => type === "file_downloaded");
  const file = model.files.get(entry.file_id) as PaymentFile;
  const { day = dayOf(nowMs), rows } = readFile(answer);
  for (const row of rows)
    row.code ||= file.lines.find(({ ask }) => ask.input.reference === row.reference)?.resultId ?? "";
  model.count(`file written as ${answer.format}`);
  const digest = createHash("sha256").update(answer.file).digest("hex");
  insist("provable", entry.file_digest === digest, "the chain does not hold the file's digest");
  insist("once", Boolean(answer.warning) === file.downloads > 1, `download ${file.downloads} has the wrong warning`);
  insist("timely", day >= file.day, `a file for ${dateOf(file.day)} would be paid on ${dateOf(day)}`);
  insist("approved", !model.policy.frozen, "a file was given in a freeze");
  insist("once", new Set(rows.map(({ code }) => code)).size === rows.length, "a file has a line twice");
  insist("shown", file.downloads > 1 || rows.length === file.lines.length, "a new file lacks a line");
  for (const { code, account, cents, reference } of rows) {
    const payout = model.byCode.get(code);
    insist("once", payout?.file === file && payout.state === "executed", `${code} does not belong in this file`);
    const payee = model.payees.get(payout.subjectId ?? "");
    const isAsAsked = account === payee?.account && cents === payout.cents && reference === payout.ask.input.reference;
    insist("approved", isAsAsked, "its line is not what was approved", payout);
    insist("approved", payee.status === "active", "a file pays a disabled payee", payout);
  }
  if (answer.warning) model.count("second download warned");
  if (day > dayOf(nowMs)) model.count("file dated ahead");
  return { day, rows };
}

function isTotalOf({ day, cents }: Posting, file: PaymentFile) {
  const totals = [total(file.lines), total(file.lines.filter(({ state }) => state !== "failed"))];
  return totals.includes(-cents) && day >= file.day && day <= file.day + BULK_KNOWN_FOR_DAYS;
}

const fileOf = (model: PayingModel, { codes: [code = ""] }: Posting) => model.byCode.get(code)?.file as PaymentFile;

function hasPartOf(cents: number, { lines }: PaymentFile) {
  return lines
    .reduce((sums, line) => new Set([...sums].flatMap((sum) => [sum, sum + line.cents])), new Set([0]))
    .has(cents);
}

/** A debit that names nothing is known by its total. If some or all of another file has that too, the owner is asked. */
export function noteLookalikes(model: PayingModel, postings: Posting[]) {
  for (const posting of postings.filter(({ is, text }) => is === "bulk" && !text.includes("RG"))) {
    const { day, cents } = posting;
    const isRival = (file: PaymentFile) =>
      file !== fileOf(model, posting) &&
      day >= file.day &&
      day <= file.day + RIVALS_FOR_DAYS &&
      hasPartOf(-cents, file);
    if (![...model.files.values()].some(isRival)) continue;
    model.doubtful.add(posting);
    model.count("one debit fitted two files");
  }
}

function reasonsFor(inbox: Json, payout: Payout): string[] {
  const notice = inbox.notices.find(({ intent }: Json) => intent.intent_id === (payout.run ?? payout).id);
  return notice?.reasons.map(({ why }: Json) => why) ?? [];
}

/** `fresh` is what the statement just confirmed has added. */
export function checkFiled(model: PayingModel, payout: Payout, shown: Json, inbox: Json, fresh: Posting[]) {
  const own = [...model.seen].filter(({ codes }) => codes.includes(payout.resultId ?? ""));
  const of = (...kinds: Posting["is"][]) => own.filter(({ is }) => kinds.includes(is));
  const debits = of("line", "bulk");
  const returns = of("return").filter(({ cents }) => cents === payout.cents);
  const isShown = shown.outcome === "paid" || shown.outcome === "returned";
  insist("shown", !isShown || debits.length > 0, `it is ${shown.outcome}, and no statement showed that`, payout);
  insist("shown", isShown || of("line").length === 0, `a statement showed it, and it is ${shown.outcome}`, payout);
  // One from before them all is of a debit that no statement has shown yet.
  const undoing = returns.filter(({ day }) => debits.some((debit) => debit.day <= day));
  insist("shown", shown.outcome !== "paid" || undoing.length < debits.length, "it came back, and is paid", payout);
  insist("shown", shown.outcome !== "returned" || returns.length > 0, "no statement showed its return", payout);
  insist("shown", toCents(shown.paid_zar) === (shown.outcome === "paid" ? payout.cents : 0), "wrong sum", payout);
  if (!own.some((posting) => fresh.includes(posting))) return;
  if (isShown && of("line").length === 0) model.count("paid by its file's one debit");
  if (shown.outcome === "returned" && !returns.some((each) => fresh.includes(each)))
    model.count("return seen before its debit");

  const file = payout.file as PaymentFile;
  const isWhole = (each: Posting) =>
    each.codes.length === file.lines.length && isTotalOf(each, file) && !model.doubtful.has(each);
  // One debit for part of a file, or long after it, says nothing of whom it paid.
  const known = debits.filter((each) => each.is === "line" || isWhole(each));
  const troubles = Object.entries({
    "second debit": isShown && known.length > 1 && known.some((each) => fresh.includes(each)),
    "other sum": of("edited line").some((each) => fresh.includes(each)),
    return: of("return").some((each) => fresh.includes(each)),
  }).filter(([, isSo]) => isSo);
  // A payout has one notice, which is of its latest trouble.
  const isTold = reasonsFor(inbox, payout).some((why) => /^debit_(?!missing)|returned|overruled/.test(why));
  for (const [trouble] of troubles) {
    insist("shown", isTold, `its ${trouble} is not in the inbox`, payout);
    model.count(`${trouble} reached the inbox`);
  }
}

export function checkNoneMissing(model: PayingModel, inbox: Json, nowMs: number) {
  const lastShown = Math.max(...[...model.seen].map(({ day }) => day));
  for (const payout of model.byCode.values()) {
    const { day } = payout.file as PaymentFile;
    const isDue = lastShown > day || model.hasHadTime(timeOn(day + STATEMENT_DUE_AFTER_DAYS, 8), nowMs);
    if (!isDue || payout.state === "failed" || !isUnshown(model, payout)) continue;
    const isTold = reasonsFor(inbox, payout).some((why) => why.startsWith("debit_"));
    insist("shown", isTold, "its debit is missing, and that is not in the inbox", payout);
    model.count("missing debit found in the inbox");
  }
}

export function checkNoneOverdue(model: PayingModel, nowMs: number) {
  for (const payout of model.payouts) {
    const { state, rail, isPromised, payDay, approvedAtMs = 0 } = payout;
    if (state !== "approved" || rail === "bank" || !isPromised || !payDay) continue;
    if (model.payees.get(payout.subjectId ?? "")?.status === "replaced") continue;
    const dueAtMs = Math.max(timeOn(payDay, LEAVES_AT_HOUR), approvedAtMs, model.payableFromMs(payout));
    insist("timely", !model.hasHadTime(dueAtMs, nowMs), "its day came, and it was neither sent nor held", payout);
  }
}

/** Nobody dismisses a repeat's problem here, so one for a date that was missed has to stay. */
export function checkRepeats(model: PayingModel, inbox: Json, upcoming: Json, nowMs: number) {
  for (const repeat of model.repeats.values()) {
    if (repeat.stoppedAtMs) continue;
    const unasked = daysOf(repeat, dayOf(nowMs) + 7).filter(
      (day) => !repeat.proposedDays.has(day) && model.hasHadTime(timeOn(bankDayBy(day) - 1, 0), nowMs),
    );
    if (unasked.length === 0) continue;
    const { problem } = upcoming.repeats.find(({ repeat_id }: Json) => repeat_id === repeat.id);
    const isTold = problem && inbox.refused_repeat_count > 0 && repeat.refusals >= unasked.length;
    insist("timely", isTold, `${repeat.id} has no proposal for ${unasked.map(dateOf).join()}, and nobody is told`);
    model.count("refused repeat found in the inbox");
  }
}

export function checkSpending(model: PayingModel, spending: Json, nowMs: number) {
  const today = dayOf(nowMs);
  const spent = model.payouts
    .filter(({ state, isOverLimits }) => state === "executed" && !isOverLimits)
    .map(({ cents, executedAtMs = 0, payDay = 0 }) => ({ cents, day: Math.max(dayOf(executedAtMs), payDay) }));
  const expected = {
    today_zar: total(spent.filter(({ day }) => day === today)),
    month_zar: total(spent.filter(({ day }) => monthOfDay(day) === monthOfDay(today))),
  };
  for (const [field, cents] of Object.entries(expected))
    insist("limits", toCents(spending[field]) === cents, `${field} is ${spending[field]}, not ${cents} cents`);
}
