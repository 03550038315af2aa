import type { Timeline } from "./timeline.ts";

let current: Clocks;

/** How far each party's clock is from the true time. `Date.now` is the Ledger's. */
export class Clocks {
  ledgerAheadMs = 0;
  railAheadMs = 0;

  constructor(private readonly timeline: Timeline) {}

  get ledgerMs() {
    return this.timeline.nowMs + this.ledgerAheadMs;
  }

  get railMs() {
    return this.timeline.nowMs + this.railAheadMs;
  }
}

export function useClocks(clocks: Clocks) {
  current = clocks;
  Date.now = () => clocks.ledgerMs;
}

/** Bundled in place of the product's, for the sandbox rail alone. */
export const systemClock = () => current.railMs;
