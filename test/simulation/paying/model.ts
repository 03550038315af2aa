import { type Ask, insist, type Intent, isRun, type Json, STANDING, toCents, total } from "../model/facts.ts";
import { type Call, Model } from "../model/model.ts";
import { dayOf, HOUR } from "../time.ts";
import type { Posting } from "./bank.ts";
import { bankDayBy, dateOf, dayFrom, isHoliday, monthOfDay, repeatDay, timeOn } from "./calendar.ts";

export const LEAVES_AT_HOUR = 6;
export const PROPOSED_DAYS_AHEAD = 4;

/** A payout or a run. It has as much of `Intent` as the checks on the wire need. */
export interface Payout extends Intent {
  run?: Payout;
  lines: Payout[];
  rail: string;
  payDay?: number;
  /** The day whose limits it met. */
  sentDay?: number;
  /** A person really asked to approve it, or an owner to allow it. */
  consent?: "approved" | "allowed";
  wasStopped?: boolean;
  file?: PaymentFile;
  /** A person asked to withdraw it, and the chain agreed. */
  withdrawal?: "asked" | "done";
}

export interface PaymentFile {
  id: string;
  day: number;
  lines: Payout[];
  downloads: number;
}

export interface Repeat {
  id: string;
  every: string;
  first: number;
  payouts: Payout[];
  proposedDays: Set<number>;
  refusals: number;
  stoppedAtMs?: number;
}

export const payoutsIn = (whole: Payout) => (isRun(whole) ? whole.lines : [whole]);

/** Its dates up to that day, before any move to a business day. */
export function daysOf({ every, first }: Repeat, until: number) {
  const days: number[] = [];
  while (repeatDay(every, first, days.length) <= until) days.push(repeatDay(every, first, days.length));
  return days;
}

/** Judges dates, repeats and files from the chain. Of `Model` it keeps the checks on hashes, leaks and the wire. */
export class PayingModel extends Model {
  declare readonly intents: Map<string, Payout>;
  readonly files = new Map<string, PaymentFile>();
  readonly byCode = new Map<string, Payout>();
  readonly repeats = new Map<string, Repeat>();
  /** What the statements that were confirmed have held. */
  readonly seen = new Set<Posting>();
  /** Those of them that have the total of more than one file. */
  readonly doubtful = new Set<Posting>();
  /** The last that a person asked for. */
  askedRepeat?: Json;
  awakeSinceMs = 0;
  accountsUsed = 0;
  readonly payeeApprovedAtMs = new Map<string, number>();
  #proposedLines: Json[] = [];
  #filedLines: Payout[] = [];

  get payouts() {
    return [...this.intents.values()].filter((each) => !isRun(each));
  }

  get wholes() {
    return [...this.intents.values()].filter(({ run }) => !run);
  }

  payableFromMs({ subjectId = "" }: Payout) {
    return (this.payeeApprovedAtMs.get(subjectId) ?? 0) + this.policy.cooling_off_hours * HOUR;
  }

  override checkAfterEntries() {
    insist("once", this.#filedLines.length === 0, "it was sent by file, and is in none", this.#filedLines[0]);
  }

  override readAnswer({ name }: Call, answer: Json) {
    insist("sound", answer.code !== "INTERNAL_ERROR", `${name} failed`);
    if (name === "create_key") this.keepSecret(answer.key);
    else if (!answer.file) this.checkNoLeak(JSON.stringify(answer), `the answer to ${name}`);
  }

  protected override judgeEntry(entry: Json, atMs: number) {
    const [payee, repeat]: Json[] = [this.payees.get(entry.payee_id), this.repeats.get(entry.repeat_id)];
    const payout = this.intents.get(entry.intent_id);
    if (entry.policy) this.policy = entry.policy;
    else if (entry.type === "payee_disabled") payee.status = "disabled";
    else if (entry.type === "payee_enabled") payee.status = "active";
    else if (entry.type === "repeat_created") this.#startRepeat(entry.repeat_id, payout as Payout);
    else if (entry.type === "repeat_stopped") repeat.stoppedAtMs = atMs;
    else if (entry.type === "repeat_refused") repeat.refusals++;
    else if (entry.type === "payout_updated" && payout) payout.railStatus = entry.rail_status;
    else if (entry.type === "file_downloaded") this.#noteFile(entry);
    else if (entry.type === "intent_proposed") this.#admit(entry, atMs);
    else if (payout && /^intent_|^approval_/.test(entry.type)) this.#move(payout, entry, atMs);
  }

  #startRepeat(id: string, whole: Payout) {
    const { intent_id, every, first_on } = this.askedRepeat;
    insist("approved", intent_id === whole.id && whole.approvedAtMs, "it was made to repeat unapproved", whole);
    const payouts = payoutsIn(whole).filter(({ state }) => !/pending|cancelled|rejected|expired/.test(state));
    this.repeats.set(id, { id, every, first: dayFrom(first_on), payouts, proposedDays: new Set(), refusals: 0 });
  }

  #admit(entry: Json, atMs: number) {
    if (entry.operation === "add_payee") return;
    if (entry.batch_id) return void this.#proposedLines.push(entry);
    const lines = this.#proposedLines.splice(0);
    const { operation, input } =
      entry.actor === "repeat" ? this.#askOfRepeat(entry, atMs) : (this.asks.get(entry.idempotency_key) as Ask);
    insist("once", !this.byIdempotencyKey.has(entry.idempotency_key), "a key made a second intent");
    insist("approved", lines.length === (input.lines?.length ?? 0), "a run has other lines than were asked for");
    const whole = this.#add(entry, { operation, input }, atMs);
    this.byIdempotencyKey.set(entry.idempotency_key, whole);
    whole.lines = lines.map((line, index) => {
      const asked = { rail: input.rail, pay_on: input.pay_on, ...input.lines[index] };
      return Object.assign(this.#add(line, { operation: "create_payout", input: asked }, atMs), { run: whole });
    });
  }

  /** What the repeat should be asking for, by the model's own calendar. */
  #askOfRepeat({ idempotency_key, operation }: Json, atMs: number): Ask {
    const [id, pay_on] = idempotency_key.split(" ");
    const [repeat, day, today] = [this.repeats.get(id), dayFrom(pay_on), dayOf(atMs)];
    insist("approved", repeat && !repeat.stoppedAtMs, "a repeat that was stopped made a proposal");
    insist("timely", daysOf(repeat, day).includes(day), `${pay_on} is no date of ${id}`);
    insist("once", !repeat.proposedDays.has(day), `${id} was proposed twice for ${pay_on}`);
    insist("timely", today >= bankDayBy(day) - PROPOSED_DAYS_AHEAD, `${id} was proposed too early for ${pay_on}`);
    repeat.proposedDays.add(day);
    this.count(`repeat proposed for each ${repeat.every}`);
    if (day < today) this.count("repeat proposed after its date");
    const lines = repeat.payouts
      .filter(({ subjectId = "" }) => this.payees.get(subjectId)?.status === "active")
      .map(({ ask: { input } }) => ({ ...input, pay_on }));
    return { operation, input: operation === "create_payout" ? lines[0] : { rail: lines[0].rail, lines } };
  }

  #add({ intent_id: id, actor, preview }: Json, ask: Ask, atMs: number) {
    const { payee_id, amount_zar = 0, pay_on, rail } = ask.input;
    const asked = pay_on ? dayFrom(pay_on) : 0;
    const payDay = bankDayBy(asked) > dayOf(atMs) ? bankDayBy(asked) : undefined;
    const facts = { id, kind: ask.operation, state: "pending_approval", ask, proposer: actor, rail, payDay };
    const wire = { cents: toCents(amount_zar), subjectId: payee_id, announcedSends: 0, records: [] };
    const payout = { ...facts, ...wire, lines: [], approvers: new Set() } as unknown as Payout;
    this.intents.set(id, payout);
    if (isRun(payout)) return payout;
    const isAsAsked =
      toCents(preview.amount_zar) === payout.cents && preview.payee.payee_id === payee_id && preview.rail === rail;
    insist("approved", isAsAsked, "its preview is not what was asked for", payout);
    insist("timely", preview.pay_on === (payDay && dateOf(payDay)), `${pay_on} became ${preview.pay_on}`, payout);
    if (payDay && payDay < asked) this.count(`day moved off a ${isHoliday(asked) ? "holiday" : "weekend"}`);
    return payout;
  }

  #move(payout: Payout, entry: Json, atMs: number) {
    const from = payout.state;
    payout.state = entry.state;
    if (entry.type === "intent_approved") {
      Object.assign(payout, { approvedAtMs: atMs, approvers: new Set([entry.actor]) });
      payout.isOverLimits = Boolean(entry.allowance_zar ?? payout.run?.isOverLimits);
      payout.isPromised = entry.actor !== STANDING || payout.proposer === "repeat";
    }
    if (isRun(payout)) return;
    switch (entry.type) {
      case "intent_scheduled":
        payout.isPromised = true;
        return;
      case "intent_held":
      case "approval_withdrawn":
        payout.isPromised = false;
        return;
      case "intent_executing":
        insist("approved", from === "approved" && !payout.wasStopped, `it was sent when it was ${from}`, payout);
        payout.announcedSends++;
        return this.#checkSend(payout, atMs);
      case "intent_resent":
        payout.announcedSends++;
        return;
      case "intent_executed":
        payout.executedAtMs = atMs;
        if (from === "failed" && payout.withdrawal) this.count("withdrawal overruled by a statement");
        if (payout.rail !== "bank" || from === "failed") return;
        insist("once", !payout.file && !this.byCode.has(entry.result.payout_id), "it is in two files", payout);
        payout.resultId = entry.result.payout_id;
        this.byCode.set(entry.result.payout_id, payout);
        this.#filedLines.push(payout);
        return;
      case "intent_failed":
        if (payout.rail !== "bank") return;
        insist("approved", payout.withdrawal, "it was withdrawn, and nobody asked", payout);
        payout.withdrawal = "done";
    }
  }

  #checkSend(payout: Payout, atMs: number) {
    const { payDay = 0, rail, cents, subjectId = "" } = payout;
    const { frozen, money_out, standing_approvals } = this.policy;
    const day = (payout.sentDay = Math.max(dayOf(atMs), payDay));
    insist("timely", rail === "bank" || atMs >= timeOn(payDay, LEAVES_AT_HOUR), "it left before its day", payout);
    insist("approved", !frozen, "it was sent in a freeze", payout);
    insist("approved", this.payees.get(subjectId)?.status === "active", "its payee is disabled or replaced", payout);
    insist("approved", atMs >= this.payableFromMs(payout), "its payee is still cooling off", payout);
    if ((payout.approvedAtMs ?? Infinity) < this.payableFromMs(payout))
      this.count(`payout by ${rail} waited out a cooling-off`);
    if (payDay) this.count(`dated payout sent by ${rail} ${day > payDay ? "after" : "for"} its day`);

    // A withdrawal frees its amount on a person's word, which may be false.
    const counted = this.payouts.filter(
      (each) => each.sentDay && each.state !== "failed" && !each.isOverLimits && each.withdrawal !== "done",
    );
    const ofDay = counted.filter(({ sentDay }) => sentDay === day);
    const { consent } = payout.run ?? payout;
    if (payout.approvers.has(STANDING)) {
      const [rule] = standing_approvals;
      const isCovered =
        rule?.payee_ids.includes(subjectId) &&
        cents <= toCents(rule.max_amount_zar) &&
        total(ofDay.filter(({ approvers }) => approvers.has(STANDING))) <= toCents(rule.daily_budget_zar);
      insist("approved", isCovered && rail !== "bank", "no standing approval covers it", payout);
    } else insist("approved", payout.isOverLimits ? consent === "allowed" : consent, "nobody approved it", payout);
    if (payout.proposer === "repeat") this.count(`repeat sent under ${consent ? "its own" : "a standing"} approval`);
    if (payout.isOverLimits) return;

    const ofMonth = counted.filter(({ sentDay = 0 }) => monthOfDay(sentDay) === monthOfDay(day));
    insist("limits", cents <= toCents(money_out.per_payment_zar), "it passes the limit for one payment", payout);
    insist("limits", total(ofDay) <= toCents(money_out.daily_zar), `it passes the limit of ${dateOf(day)}`, payout);
    insist("limits", total(ofMonth) <= toCents(money_out.monthly_zar), "it passes its month's limit", payout);
    if (new Set(ofDay.map((each) => each.rail)).size > 1) this.count("both rails met one day's limit");
  }

  #noteFile({ file_id: id }: Json) {
    const lines = this.#filedLines.splice(0);
    insist("once", this.files.has(id) === (lines.length === 0), `${id} gained lines, or began with none`);
    const file = this.files.get(id) ?? { id, day: lines[0]?.sentDay ?? 0, lines, downloads: 0 };
    this.files.set(id, file);
    file.downloads++;
    for (const line of lines) {
      insist("timely", line.sentDay === file.day, "its file has lines for several days", line);
      line.file = file;
    }
  }

  /** Whether the alarm has had time, under any faults, for what was due then. */
  hasHadTime(dueAtMs: number, nowMs: number) {
    return nowMs > Math.max(dueAtMs, this.awakeSinceMs) + 6 * HOUR;
  }
}
