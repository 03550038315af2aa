import { MINUTE, SECOND } from "../time.ts";
import { type Facts, insist, type Json } from "./facts.ts";

// A message is gathered for a while. After that, nothing that a rail does may hold it up.

/** An earlier message on the same subject may hang for five seconds, and the alarm takes a moment. */
const LONGEST_HOLD_UP_MS = 7 * SECOND;

function messageFor({ intents }: Facts, { type, actor, batch_id, intent_id }: Json) {
  if (type === "outcome_overruled")
    return { start: "The provider or bank has shown the opposite", gatherMs: 3 * SECOND };
  if (type === "intent_expired" && intents.get(intent_id)?.state === "approved")
    return { start: "Something that was approved has lapsed", gatherMs: MINUTE };
  if (type === "intent_held") return { start: "Something that was approved could not", gatherMs: MINUTE };
  if (type === "intent_unknown") return { start: "Outcome unknown", gatherMs: 30 * SECOND };
  if (type === "intent_proposed" && !batch_id) return { start: "Waiting for approval", gatherMs: MINUTE };
  if (type === "payee_disabled" && actor.startsWith("agent:"))
    return { start: "A payee was disabled", gatherMs: MINUTE };
  return type === "account_guesses_ended" ? { start: "An agent seems to be guessing", gatherMs: 0 } : undefined;
}

export function expectNotification(facts: Facts, entry: Json, atMs: number) {
  const message = messageFor(facts, entry);
  if (!message || facts.notifications.length === 0) return;
  const byMs = atMs + message.gatherMs + LONGEST_HOLD_UP_MS;
  facts.expect(byMs, () => {
    const intent = facts.intents.get(entry.intent_id);
    const hasMovedOn =
      intent &&
      /^intent_(?:proposed|unknown)/.test(entry.type) &&
      (intent.state !== entry.state || (intent.state !== "unknown" && intent.seq !== entry.seq));
    if (hasMovedOn || facts.stalls.some(({ fromMs, untilMs }) => fromMs <= byMs && untilMs >= atMs)) return;
    const hasLeft = facts.notifications.some((each) => each.atMs >= atMs && each.text.startsWith(message.start));
    insist("prompt", hasLeft, `no "${message.start}" left within ${(byMs - atMs) / SECOND} seconds`, intent);
    facts.count(`notification of ${entry.type} left in time`);
  });
}
