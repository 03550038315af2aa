import { type Ask, insist, type Intent, type Json, toCents } from "../model/facts.ts";
import { type Call, Model } from "../model/model.ts";
import { dateOf, dayFrom } from "../paying/calendar.ts";
import { dayOf } from "../time.ts";

const NOTICE_DAYS = 3;

/** As the chain has told of it. */
export interface Member {
  id: string;
  status: string;
  terms: Json;
  lines: Line[];
}

/** A collection that has been proposed. It has as much of `Intent` as the checks on the wire need. */
export interface Line extends Intent {
  member: Member;
  day: number;
  /** Set once it is in a file. */
  dueDay?: number;
  code?: string;
  runId: string;
  status?: string;
}

const isWeekly = ({ frequency }: Json) => frequency !== "monthly";

/** 1 January 1970 was a Thursday. */
export function periodsBetween(terms: Json, a: number, b: number) {
  const index = (day: number) =>
    isWeekly(terms)
      ? Math.floor((day + 3) / 7)
      : Number(dateOf(day).slice(0, 4)) * 12 + Number(dateOf(day).slice(5, 7));
  return Math.abs(index(a) - index(b)) / (terms.frequency === "fortnightly" ? 2 : 1);
}

export function isDue(terms: Json, day: number) {
  if (isWeekly(terms)) return ((day + 3) % 7) + 1 === (terms.collection_day % 7 || 7);
  const [today, tomorrow] = [day, day + 1].map((each) => Number(dateOf(each).slice(8)));
  return today === terms.collection_day || (tomorrow === 1 && Number(today) < terms.collection_day);
}

/** Judges mandates and collections from the chain. Of `Model` it keeps the checks on hashes, leaks and the wire. */
export class CollectingModel extends Model {
  readonly members = new Map<string, Member>();
  readonly byCode = new Map<string, Line>();
  /** What the agent asked for, by its idempotency key. */
  readonly asked = new Map<string, Json>();
  /** The runs that a person really asked to approve. */
  readonly consented = new Set<string>();
  readonly #retried = new Map<string, string>();
  isFrozen = false;
  #monthlyCents = Infinity;

  override checkAfterEntries() {}

  override readAnswer({ name }: Call, answer: Json) {
    if (name === "create_key" && answer.key) return this.keepSecret(answer.key);
    insist("sound", answer?.code !== "INTERNAL_ERROR", `${name} failed`);
    // Only a draft's review quotes a file.
    if (!name.endsWith("_import")) this.checkNoLeak(JSON.stringify(answer), `the answer to ${name}`);
  }

  protected override judgeEntry(entry: Json, atMs: number) {
    const { type, intent_id, mandate_id, rail_status } = entry;
    const intent: Json = this.intents.get(intent_id);
    if (type === "policy_changed") {
      this.isFrozen = entry.policy.frozen;
      this.#monthlyCents = toCents(entry.policy.money_in.collections_monthly_zar);
    }
    if (type === "intent_proposed") return this.#propose(entry);
    if (!intent || type === "refusal") return;
    intent.state = entry.state ?? intent.state;
    if (type === "intent_executing" || type === "intent_resent") intent.announcedSends++;
    if (type === "intent_executed" && intent.kind === "create_debicheck_mandate") {
      const { mandate_id: id } = entry.result;
      this.members.set(id, { id, status: "pending", terms: { ...intent.ask.input }, lines: [] });
    }
    if (type === "mandate_updated") Object.assign(this.members.get(mandate_id) ?? {}, { status: rail_status });
    if (type === "amendment_updated" && rail_status === "granted") {
      Object.assign(this.members.get(intent.subjectId)?.terms, intent.ask.input);
      this.count("amendment took effect");
    }
    if (intent.kind !== "collect") return;
    if (type === "intent_executed" && !intent.code) this.#file(intent, entry.result.collection_id, dayOf(atMs));
    if (type === "collection_updated") intent.status = rail_status;
  }

  #propose({ intent_id: id, operation: kind, batch_id, preview, idempotency_key, state }: Json) {
    const isUploaded = batch_id && kind !== "collect";
    const asked = this.asked.get(isUploaded ? `member ${preview.reference}` : idempotency_key) ?? {};
    const { instalment_zar, maximum_zar } = asked;
    const input = isUploaded && kind === "amend_mandate" ? { instalment_zar, maximum_zar } : asked;
    insist("approved", !isUploaded || input.instalment_zar, `${preview.reference} is in no list of members`);
    if (input.retry_of) this.#retried.set(id, input.retry_of);
    const cents = toCents(input.instalment_zar ?? preview.amount_zar);
    const common = { id, kind, state, cents, ask: { input } as Ask, lines: [], records: [], announcedSends: 0 };
    const own = { subjectId: preview.mandate_id, member: this.members.get(preview.mandate_id), runId: batch_id };
    this.intents.set(id, { ...common, ...own, day: dayFrom(preview.collection_date) } as Json);
  }

  #file(line: Line, code: string, today: number) {
    const { member, day, runId, cents } = line;
    const { terms, status, lines } = member;
    insist("approved", this.consented.has(runId) && !this.isFrozen, "it is in a file with no approval", line);
    insist("terms", status === "granted", `its mandate is ${status}`, line);
    insist("terms", cents <= toCents(terms.maximum_zar), "it is above its mandate's maximum", line);
    insist("terms", day - today >= NOTICE_DAYS, "it has too little notice", line);

    const retried = this.#retried.get(runId);
    const earlier = lines
      .toSorted((a, b) => Number(a.dueDay) - Number(b.dueDay))
      .findLast((each) => (retried ? each.runId === retried : Number(each.dueDay) < day));
    const dueDay = !retried && isDue(terms, day) ? day : earlier?.dueDay;
    insist("terms", dueDay !== undefined, "it is neither on its mandate's day nor a retry", line);
    const tries = lines.filter((each) => periodsBetween(terms, Number(each.dueDay), dueDay) < 1);
    insist(
      "terms",
      day === dueDay || (tries.length > 0 && periodsBetween(terms, day, dueDay) <= 1),
      "it is late",
      line,
    );
    insist("period", tries.every(hasFailed), "an earlier one for its period has not surely failed", line);
    if (tries.length > 0)
      this.count(day === dueDay ? "collection tried again on its day" : "collection tried again later");

    Object.assign(line, { code, dueDay });
    lines.push(line);
    this.byCode.set(code, line);
    const inMonth = [...this.byCode.values()].filter(
      (each) => !hasFailed(each) && dateOf(each.day).slice(0, 7) === dateOf(day).slice(0, 7),
    );
    const monthCents = inMonth.reduce((sum, each) => sum + each.cents, 0);
    insist("limits", monthCents <= this.#monthlyCents, "it passes its month's limit on collections", line);
    this.count("collection filed");
  }
}

function hasFailed({ state, status = "" }: Line) {
  return state === "failed" || ["failed", "reversed"].includes(status);
}
