import { RAIL_LABELS, type RailName } from "../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { Cached } from "./cache.ts";
import { type RailConnection, usableRails } from "./connect-rails.ts";
import { readPolicy } from "./policy.ts";
import type { Kernel } from "./services.ts";

type Services = Pick<Kernel, "environment" | "db" | "cache" | "keyring" | "rails">;

export function noRails(): Refusal {
  return new Refusal("RAIL_NOT_CONFIGURED", "Production has no rail credentials.");
}

const cachedDigests = new Cached<string>();

export function railDigest({ cache, keyring }: Services, setting: string): string {
  return cachedDigests.get(cache, () => keyring.digest("rail", setting), setting);
}

export function railNamed({ rails }: Services, name: RailName): RailConnection | Refusal {
  return (
    rails.get(name) ??
    new Refusal("RAIL_NOT_CONFIGURED", `This environment has no credentials for ${RAIL_LABELS[name]}.`)
  );
}

/** A default that cannot be used stays the default: money never goes to another rail unasked. */
export function defaultRailName(context: Services): RailName | undefined {
  return readPolicy(context).default_rail ?? context.rails.keys().next().value;
}

export function defaultRail(context: Services): RailConnection | Refusal {
  const name = defaultRailName(context);
  return name === undefined ? noRails() : railNamed(context, name);
}

/**
 * The rail that the settings choose for this part, even if it cannot be used. Without a choice it is the first that
 * has the part switched on, or else why none can be used.
 */
export function railWith(context: Services, part: "payouts" | "mandates"): RailConnection | Refusal {
  const chosen = part === "payouts" ? context.rails.chosenForPayouts : undefined;
  if (chosen) return railNamed(context, chosen);
  const hasIt = ({ rail }: RailConnection): boolean =>
    rail[part] !== undefined && (part !== "payouts" || rail.capabilities.cannotPayOut === undefined);
  const unusable = [...context.rails.values()].find((each) => each instanceof Refusal);
  const found = usableRails(context.rails).find(hasIt) ?? unusable;
  return found ?? (context.rails.size === 0 ? noRails() : new Refusal("RAIL_UNSUPPORTED", `No rail here has ${part}.`));
}
