import { SECOND_MS } from "../../../core/values/calendar.ts";
import { type Fetch, TOO_MANY_SUBREQUESTS, USER_AGENT } from "../../../providers/http/exchange.ts";
import { waitAtMost } from "./wait.ts";

const FREE_PLAN_SUBREQUESTS = 50;
// An alarm rings well within this, and it leaves a read some of its time.
const LONGEST_WAIT_MS = 3 * SECOND_MS;

/**
 * The Ledger's one way to the network. Cloudflare counts an object's requests since the last event that reached it,
 * whichever event the work began under. So a request past the limit waits for the next event, and asks for an alarm.
 */
export class Subrequests {
  #left = FREE_PLAN_SUBREQUESTS;
  #reserved = 0;
  readonly #waiting = new Set<() => void>();

  constructor(private readonly askForAlarm: () => void) {}

  get isWaitedFor(): boolean {
    return this.#waiting.size > 0;
  }

  /** An event has arrived. To leave one untold is safe: requests only wait sooner than they need. */
  renew(): void {
    this.#left = FREE_PLAN_SUBREQUESTS;
    this.#reserved = 0;
    for (const admit of [...this.#waiting].slice(0, this.#left)) {
      this.#waiting.delete(admit);
      this.#left--;
      admit();
    }
  }

  /** Keeps room for a request that follows at once, so that a write does its waiting before it is committed. */
  async reserve(): Promise<boolean> {
    const hasRoom = await this.#take();
    if (hasRoom) this.#reserved++;
    return hasRoom;
  }

  readonly fetch: Fetch = async (url, init) => {
    if (this.#reserved > 0) this.#reserved--;
    else if (this.#left > 0) this.#left--;
    else if (!(await this.#take())) throw new Error(TOO_MANY_SUBREQUESTS);
    return fetch(url, { ...init, headers: { "user-agent": USER_AGENT, ...init.headers } });
  };

  async #take(): Promise<boolean> {
    if (this.#left > 0) {
      this.#left--;
      return true;
    }
    const { promise: admitted, resolve: admit } = Promise.withResolvers<void>();
    this.#waiting.add(admit);
    this.askForAlarm();
    await waitAtMost(admitted, LONGEST_WAIT_MS);
    return !this.#waiting.delete(admit);
  }
}
