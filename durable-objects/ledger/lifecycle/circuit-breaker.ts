import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../../core/values/calendar.ts";
import { readCounter, setCounter } from "../kernel/counters.ts";
import type { Kernel } from "../kernel/services.ts";

// Whatever is sent into an outage becomes unknown, and may need a person. So a rail's breaker opens at the first
// doubt. While it is open a read must succeed before each send, and a clear answer to a write
// that left since closes it.

type Services = Pick<Kernel, "clock" | "db" | "cache">;

// A rail can answer reads and still lose every write. After this many in a row, each further try waits twice as long.
const DOUBTS_BEFORE_PAUSE = 5;
const FIRST_PAUSE_MS = 10 * SECOND_MS;
const LONGEST_PAUSE_MS = 2 * HOUR_MS;
const READ_AGAIN_MS = { atFirst: 20 * SECOND_MS, later: MINUTE_MS };

interface Breaker {
  isOpen: boolean;
  /** When background sends may try again. */
  retryAtMs: number;
  /** Whether that time also binds whoever asks for a send and waits for the answer. */
  isPausingAll: boolean;
}

/** How things stood when a write left. */
interface Departure {
  atMs: number;
  doubts: number;
}

function doubtsAbout(context: Services, rail: string): number {
  return readCounter(context, `breaker:${rail}`, "doubts");
}

function store(context: Services, rail: string, doubts: number, retryAtMs: number): void {
  setCounter(context, `breaker:${rail}`, "doubts", doubts);
  setCounter(context, `breaker:${rail}`, "retry_at", retryAtMs);
}

export function departureTo(context: Services, rail: string): Departure {
  return { atMs: context.clock(), doubts: doubtsAbout(context, rail) };
}

/** That such a send got through is old news: the outage may have begun since. */
function leftBeforeDoubtedSend(context: Services, rail: string, sentAtMs: number): boolean {
  return sentAtMs < readCounter(context, `breaker:${rail}`, "doubted_send_at");
}

export function breakerOf(context: Services, rail: string): Breaker {
  const doubts = doubtsAbout(context, rail);
  const retryAtMs = doubts === 0 ? 0 : readCounter(context, `breaker:${rail}`, "retry_at");
  return { isOpen: doubts > 0, retryAtMs, isPausingAll: doubts >= DOUBTS_BEFORE_PAUSE && context.clock() < retryAtMs };
}

/** A send got no clear answer. */
export function noteDoubt(context: Services, rail: string, sentAtMs: number): void {
  if (!leftBeforeDoubtedSend(context, rail, sentAtMs))
    setCounter(context, `breaker:${rail}`, "doubted_send_at", sentAtMs);
  const doubts = doubtsAbout(context, rail) + 1;
  const pauseMs = doubts < DOUBTS_BEFORE_PAUSE ? 0 : FIRST_PAUSE_MS * 2 ** (doubts - DOUBTS_BEFORE_PAUSE);
  store(context, rail, doubts, context.clock() + Math.min(pauseMs, LONGEST_PAUSE_MS));
}

/** A background send could not leave. Answers when to try again. */
export function noteUnavailable(context: Services, rail: string): number {
  const { isOpen, retryAtMs } = breakerOf(context, rail);
  if (context.clock() < retryAtMs) return retryAtMs;
  const againAtMs = context.clock() + (isOpen ? READ_AGAIN_MS.later : READ_AGAIN_MS.atFirst);
  store(context, rail, Math.max(1, doubtsAbout(context, rail)), againAtMs);
  return againAtMs;
}

/** The rail has answered a write. If a doubt arose while that was on its way, the doubt is the later news. */
export function noteClearAnswer(context: Services, rail: string, departure: Departure): void {
  const doubts = doubtsAbout(context, rail);
  if (doubts > 0 && doubts <= departure.doubts && !leftBeforeDoubtedSend(context, rail, departure.atMs))
    store(context, rail, 0, 0);
}

/** A lookup has shown what became of one send, which says nothing of the others. */
export function withdrawDoubt(context: Services, rail: string, sentAtMs: number): void {
  const doubts = doubtsAbout(context, rail);
  if (doubts > 0 && !leftBeforeDoubtedSend(context, rail, sentAtMs))
    store(context, rail, doubts - 1, breakerOf(context, rail).retryAtMs);
}

/** A person has reason to think that the rail is back. */
export function endPause(context: Services, rail: string): void {
  const doubts = doubtsAbout(context, rail);
  if (doubts > 0) store(context, rail, doubts, context.clock());
}
