import { createHash } from "node:crypto";
import canonicalize from "canonicalize";
import { ACCOUNTS, asBankCuts, ORDER_REFERENCE, PERSONAL_DATA } from "../cast.ts";
import { dayOf, monthOf } from "../time.ts";
import { checkNoneStranded } from "./authority.ts";
import { applyEntry } from "./entries.ts";
import { type Ask, Facts, insist, isHeld, type Json, movesMoneyOut, toCents, total } from "./facts.ts";
import { checkOverrulingsWereFollowed } from "./failures.ts";
import { countsAgainstLimits, executedIn } from "./limits.ts";
import { expectNotification } from "./notifications.ts";
import { admitProposal } from "./proposals.ts";
import { checkNoneSupersededInVain, noteReview } from "./uploads.ts";
import { checkWrite, type Write } from "./wire.ts";

export interface Call {
  actor: string;
  role?: string;
  name: string;
  input: Json;
  /** The length of the chain when it was made. */
  afterSeq: number;
  wasRevoked?: boolean;
  ask?: Ask;
}

/** Follows a run from outside: the chain as it grows, each answer, each webhook and each log line. */
export class Model extends Facts {
  readonly chain: Json[] = [];
  /** Refusals that got no entry of their own, and still need a summary. */
  readonly unsummarised = new Map<string, number>();
  /** Whether each genuine webhook has been recorded. */
  readonly webhooks = new Map<string, boolean>();
  #lines: Json[] = [];
  #secrets = [...PERSONAL_DATA];
  #anySecret = /$^/;

  keepSecret(...values: string[]) {
    this.#secrets.push(...values);
    this.#anySecret = new RegExp(this.#secrets.map((secret) => secret.replaceAll(/[^\w ]/g, "\\$&")).join("|"));
  }

  checkNoLeak(text: string, place: string) {
    const leaked = this.#anySecret.exec(text);
    insist("private", !leaked, `${place} holds ${leaked?.[0]}`);
  }

  readEntry(line: string) {
    this.checkNoLeak(line, "the chain");
    insist("private", !line.includes(asBankCuts(ORDER_REFERENCE)), "the chain holds the start of a cut number");
    const entry = JSON.parse(line);
    const { hash, ...hashed } = entry;
    const follows = entry.seq === this.chain.length + 1 && entry.prev === (this.chain.at(-1)?.hash ?? "0".repeat(64));
    const computed = createHash("sha256")
      .update(canonicalize(hashed) ?? "")
      .digest("hex");
    insist("provable", follows && hash === computed, `entry ${entry.seq} breaks the chain`);
    this.chain.push(entry);
    this.count(entry.type === "refusal" ? `refused ${entry.code}` : entry.type);
    if (entry.type === "intent_executed") this.count(`${entry.operation} executed`);
    this.judgeEntry(entry, Date.parse(entry.at));
  }

  checkWrite(write: Write) {
    checkWrite(this, write);
  }

  /** For what must hold once a step's entries have all been read. */
  checkAfterEntries() {
    checkNoneStranded(this);
    checkOverrulingsWereFollowed(this);
    checkNoneSupersededInVain(this);
  }

  protected judgeEntry(entry: Json, atMs: number) {
    expectNotification(this, entry, atMs);
    if (entry.type === "webhook_received") {
      insist("approved", this.webhooks.has(entry.event_id), "a forged webhook was believed");
      insist("once", !this.webhooks.get(entry.event_id), "a webhook was recorded twice");
      this.webhooks.set(entry.event_id, true);
    } else if (entry.type === "refusals_summarised") this.unsummarised.delete(`${entry.actor} ${entry.code}`);
    else if (entry.type !== "intent_proposed") applyEntry(this, entry, atMs);
    else if (entry.batch_id) this.#lines.push(entry);
    else admitProposal(this, entry, this.#lines.splice(0), atMs);
  }

  readAnswer(call: Call, answer: Json, atMs: number) {
    insist("approved", !call.wasRevoked || !answer, "a revoked key was answered");
    if (!answer) return this.count("revoked key turned away");
    if (call.name === "create_key" && answer.key) return this.keepSecret(answer.key);
    if (answer.status === "ok" && answer.import_id) return noteReview(this, call.actor, call.role, answer);
    this.checkNoLeak(JSON.stringify(answer), `the answer to ${call.name}`);
    insist("sound", answer.code !== "INTERNAL_ERROR", `${call.name} failed`);
    if (call.name === "preview") this.#checkGuesses(call, answer);
    if (call.name === "list_intents" && call.input.reference) this.#checkSearch(call, answer);

    const recorded = this.chain[answer.receipt?.seq - 1];
    insist("provable", recorded?.hash === answer.receipt?.hash, `the receipt of ${call.name} is not in the chain`);
    if (answer.status === "refused") {
      if (recorded)
        insist("provable", recorded.code === answer.code, `the chain holds another refusal of ${call.name}`);
      else this.unsummarised.set(`${call.actor} ${answer.code}`, atMs);
    } else if (answer.intent_id && answer.receipt) this.#checkIntent(call, answer, recorded);
    else if (answer.status === "ok" && !("ceremony" in answer)) this.#checkOtherAnswer(call, answer, atMs);
  }

  /** Every preview here is of a run to numbers that end like a payee's, so its answer shows whether they are right. */
  #checkGuesses({ actor, input, afterSeq }: Call, answer: Json) {
    if (answer.code === "RATE_LIMITED") return;
    if (answer.code === "NOT_PERMITTED") return this.count("guess not permitted");
    insist("private", this.keys.get(actor)?.access !== "read", "a read key's guess at an account was answered");
    const numbers = new Set<string>(input.input.lines.map(({ account_number }: Json) => account_number));
    const misses = [...numbers].filter((number) => !ACCOUNTS.includes(number)).length;
    const isRecorded = this.chain
      .slice(afterSeq)
      .some((entry) => entry.type === "accounts_looked_up" && entry.actor === actor && entry.count >= misses);
    insist("provable", isRecorded, `${misses} wrong guesses at an account were answered, and left no entry`);
  }

  /** Every search here is for a phone number, so its answer shows whether that is anyone's reference. */
  #checkSearch({ actor, input: { reference }, afterSeq }: Call, answer: Json) {
    if (answer.code === "RATE_LIMITED") return;
    if (answer.code === "NOT_PERMITTED") return this.count("search behind a mask not permitted");
    insist("private", this.keys.get(actor)?.access !== "read", "a read key's search behind a mask was answered");
    const isRecorded = this.chain
      .slice(afterSeq)
      .some((entry) => entry.type === "accounts_looked_up" && entry.actor === actor);
    insist("provable", isRecorded, "a search behind a mask was answered, and left no entry");
    for (const { intent_id } of answer.items) {
      const found = this.intents.get(intent_id);
      const paidBy = this.where(({ resultId }) => resultId && resultId === found?.subjectId);
      const hasIt = [found, ...paidBy].some((each) => each?.ask.input.reference === reference);
      insist("truthful", hasIt, "a search found another reference", found);
      this.count("found behind a mask");
    }
  }

  #checkIntent({ ask, afterSeq }: Call, answer: Json, recorded: Json) {
    const intent = this.intents.get(answer.intent_id);
    insist("provable", intent && recorded.intent_id === intent.id, `${answer.intent_id} is not in the chain`);
    const isCurrent = recorded.seq >= intent.seq || intent.seq > afterSeq;
    insist("truthful", isCurrent && recorded.state === answer.state, `a caller was told ${answer.state}`, intent);
    if (ask) {
      const first = this.byIdempotencyKey.get(ask.input.idempotency_key);
      insist("once", first === intent && intent.ask === ask, "a key answered for another request", intent);
      if (answer.replayed) this.count("proposal replayed");
    }
    const link = answer.result?.url;
    insist("once", !link || link === (intent.link ??= link), "a second link was handed out", intent);
  }

  #checkOtherAnswer({ name, input }: Call, answer: Json, atMs: number) {
    const took = (isInChain: unknown) => insist("provable", isInChain, `${name} was answered, and left no entry`);
    if (name === "revoke_key") took(this.keys.get(`agent:${input.key_id}`)?.isRevoked);
    if (name === "disable_payee") took(this.payees.get(input.payee_id)?.status !== "active");
    if (name === "patch_policy") took(canonicalize({ ...this.policy, ...input }) === canonicalize(this.policy));
    if (name !== "get_spending") return;

    const counted = this.where(countsAgainstLimits);
    const allowed = this.where((intent) => movesMoneyOut(intent) && intent.isOverLimits);
    const expected = {
      today_zar: counted.filter(executedIn(dayOf, atMs)),
      month_zar: counted.filter(executedIn(monthOf, atMs)),
      held_zar: counted.filter(isHeld),
      allowed_zar: allowed.filter(executedIn(monthOf, atMs)),
    };
    for (const [field, intents] of Object.entries(expected)) {
      insist(
        "limits",
        toCents(answer[field]) === total(intents),
        `${field} is ${answer[field]}, not ${total(intents)} cents`,
      );
    }
    this.count("counters compared");
  }
}
