import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE_MS, systemClock } from "../../core/values/calendar.ts";
import { EXIT_CHECK_FAILED, Failure } from "../process/failure.ts";

const ASK_AGAIN_MS = 400;
// The sandbox's bank takes ten seconds over a payment. The rest is for a busy machine.
const GIVE_UP_MS = MINUTE_MS;

export function expectThat(holds: boolean, expectation: string): asserts holds {
  if (!holds) throw new Failure(`The sample month went otherwise. Expected: ${expectation}.`, EXIT_CHECK_FAILED);
}

/** Reads until the answer is the awaited one, and gives that. */
export async function eventually<Value>(
  read: () => Promise<Value>,
  holds: (value: Value) => boolean,
  expectation: string,
): Promise<Value> {
  const giveUpAtMs = systemClock() + GIVE_UP_MS;
  for (;;) {
    const value = await read();
    if (holds(value)) return value;
    expectThat(systemClock() < giveUpAtMs, expectation);
    await sleep(ASK_AGAIN_MS);
  }
}
