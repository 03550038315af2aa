import { DAY } from "../time.ts";
import { type Facts, insist, type Intent, isInFlight, isWaiting, type Json, movesMoneyOut } from "./facts.ts";
import type { Write } from "./wire.ts";

// Whether "failed" could be believed. That is judged by what the rail did, and by what the Ledger had asked and heard.

/** The rail finds a mandate only by an id, which is in the answer that was lost. */
const isSearchable = ({ kind }: Intent) => kind !== "create_debicheck_mandate";
const couldPayTwice = (intent: Intent) => movesMoneyOut(intent) || intent.kind === "create_payment";

/** A request has ended for the Ledger, with an answer or without one. */
export function noteAnswer(
  facts: Facts,
  { body, write }: { body: string; write?: Write },
  answer: { status: number; body: string } | undefined,
  atMs: number,
) {
  const text = answer?.body ?? "";
  const isGood = answer?.status === 200 && !text.includes('"errors"');
  if (!isGood) facts.lastBadAnswerAtMs = atMs;
  if (write?.intent) {
    write.intent.lastAnswer = { text, atMs };
    // The adapter gets a new token and sends it again, as part of the same send.
    if (text.includes("UNAUTHENTICATED")) write.intent.announcedSends++;
  }
  const mayChange = (each: Intent) => isInFlight(each) || each.state === "failed" || each.isOnWord;
  for (const intent of facts.where((each) => each.nonce && mayChange(each))) {
    intent.wasShown ||= intent.records.some(({ id }) => text.includes(id));
    const isAboutIt = [intent.nonce, intent.subjectId].some((name) => name && body.includes(name));
    if (isGood && !write && isAboutIt) intent.lookedForAtMs = atMs;
  }
}

/** The Ledger has taken an answer of the rail's for a failure. */
export function checkFailure(facts: Facts, intent: Intent) {
  if (intent.wasShown) return;
  const { lastAnswer, lookedForAtMs = 0 } = intent;
  const wasLookedFor = isSearchable(intent) && lookedForAtMs > (lastAnswer?.atMs ?? Infinity);
  if (wasLookedFor) facts.count("refusal upheld by a lookup");
  if (!intent.wasCarriedOut) return;
  insist("truthful", wasLookedFor, "the rail had carried it out, and was not asked after its refusal", intent);
  if (intent.records.length === 0) return;
  insist("truthful", !/nonce/i.test(lastAnswer?.text ?? ""), "the rail had said that it was a repeat", intent);
  facts.count("repeat read as failed while lookups lagged");
}

/** A failed send may yet turn up at the rail, so it is looked for again, and whoever approves the same again is told. */
export function noteFailedSends(facts: Facts, intent: Intent, preview: Json, atMs: number) {
  const { possible_duplicates = [], warnings } = preview;
  intent.repeats = facts.where(
    ({ kind, sameAs, state, sentAtMs = -Infinity, isWrittenOff }) =>
      kind === intent.kind &&
      sameAs !== undefined &&
      sameAs === intent.sameAs &&
      state === "failed" &&
      (isWrittenOff || atMs < sentAtMs + DAY),
  );
  for (const { id, nonce, lookedForAtMs = 0 } of intent.repeats) {
    const isListed = possible_duplicates.some(({ intent_id }: Json) => intent_id === id);
    const isWarned = warnings.some((warning: string) => warning.includes("earlier attempt"));
    insist("once", isListed && isWarned, `it repeats the failed ${id} with no warning`, intent);
    facts.count("repeat of a failed send warned of");
    // A run's lines have no time of their own. They are held to this before they are sent.
    const wasTried = Math.max(lookedForAtMs, facts.lastBadAnswerAtMs) >= (intent.ask.atMs ?? 0);
    insist("once", wasTried || !nonce || !couldPayTwice(intent), `it was proposed with no new look for ${id}`, intent);
  }
}

export function checkRepeatMayGo(facts: Facts, intent: Intent) {
  for (const { id, nonce, state, lookedForAtMs = 0 } of intent.repeats) {
    insist("once", state === "failed", `it repeats ${id}, which was carried out after all`, intent);
    if (!nonce || !couldPayTwice(intent)) continue;
    insist("once", lookedForAtMs >= (intent.approvedAtMs as number), `it was sent with no new look for ${id}`, intent);
    facts.count("repeat of a failed send looked for and sent");
  }
}

export function noteOverruling(facts: Facts, { intent_id }: Json) {
  const intent = facts.intents.get(intent_id);
  insist("truthful", intent && facts.untoldOverrulings.delete(intent), "nothing was overruled", intent);
}

/** The owner acted on the outcome that was recorded, and so did whoever proposed the same again. */
export function checkOverrulingsWereFollowed(facts: Facts) {
  const [untold] = facts.untoldOverrulings;
  insist("truthful", !untold, "its outcome was overruled in silence", untold);
  const [repeat] = facts.where((each) => isWaiting(each) && each.repeats.some(({ state }) => state === "executed"));
  insist("once", !repeat, "it still waits, though what it repeats was carried out after all", repeat);
}
