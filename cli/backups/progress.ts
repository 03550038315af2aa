import { SECOND_MS, systemClock } from "../../core/values/calendar.ts";

const EVERY_MS = 2 * SECOND_MS;

/** Says how far it is, now and then. Work that ends soon says nothing. */
export function progressReporter(): (words: string) => void {
  let dueAtMs = systemClock() + EVERY_MS;
  return (words) => {
    if (systemClock() < dueAtMs) return;
    dueAtMs = systemClock() + EVERY_MS;
    console.error(words);
  };
}
