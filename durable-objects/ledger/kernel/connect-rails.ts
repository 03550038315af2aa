import type { Clock } from "../../../core/values/calendar.ts";
import type { Environment } from "../../../core/values/environment.ts";
import { withOrigin } from "../../../core/vocabulary/own-address.ts";
import { RAIL_NAMES, type RailName } from "../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { SANDBOX_RAIL_ORIGIN } from "../../../core/vocabulary/sandbox.ts";
import type { Connection, Fetch } from "../../../providers/http/exchange.ts";
import { chosenForPayouts, openAccount } from "../../../providers/rails/accounts.ts";
import type { RailAccount } from "../../../providers/rails/contract/declaration.ts";
import { stitchAccount } from "../../../providers/rails/stitch/index.ts";
import type { Bindings } from "../../bindings.ts";
import { sandboxAccount } from "../../sandbox-rail/account.ts";
import type { SandboxRailRpc } from "../../sandbox-rail/rpc.ts";

export interface RailConnection extends RailAccount {
  /** Present where the rail is the built-in stand-in. */
  sandbox?: () => SandboxRailRpc;
}

/** Every rail that has credentials, usable or not, in the order in which one becomes the default. */
export type Rails = ReadonlyMap<RailName, RailConnection | Refusal> & { readonly chosenForPayouts?: RailName };

export function connectRails(bindings: Bindings, environment: Environment, clock: Clock, outside: Fetch): Rails {
  const through = (send: Fetch): Connection => ({ fetch: send, clock, sleep: (waitMs) => scheduler.wait(waitMs) });
  const network = through(outside);
  const rails = new Map<RailName, RailConnection | Refusal>();
  for (const name of RAIL_NAMES) {
    const account = openAccount(name, bindings, environment, network);
    if (account) rails.set(name, account.ok ? account.value : new Refusal("RAIL_NOT_CONFIGURED", account.message));
  }

  if (environment === "sandbox" && !rails.has("stitch")) {
    const sandbox = (): SandboxRailRpc => bindings.SANDBOX_RAIL.getByName("sandbox");
    rails.set("stitch", { ...stitchAccount(sandboxAccount(bindings), through(fetchFrom(sandbox))), sandbox });
  }
  return Object.assign(rails, { chosenForPayouts: chosenForPayouts(bindings, environment) });
}

export function usableRails(rails: Rails): RailConnection[] {
  return [...rails.values()].filter((connection): connection is RailConnection => !(connection instanceof Refusal));
}

export function fetchFrom(sandbox: () => SandboxRailRpc): Fetch {
  return async (url, { headers, body = "" }) => {
    const answer = await sandbox().answer({ url, headers, body });
    if (!answer) throw new Error("The connection was lost");
    return new Response(answer.body, { status: answer.status });
  };
}

/** The sandbox rail's pages and the return page are served by the Worker, wherever the caller reached it. */
export function publicPayUrl(url: string, origin: string): string {
  const isSandboxPage = url.startsWith(`${SANDBOX_RAIL_ORIGIN}/`);
  return withOrigin(isSandboxPage ? origin + url.slice(SANDBOX_RAIL_ORIGIN.length) : url, origin);
}
