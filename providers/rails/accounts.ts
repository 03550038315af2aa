import type { Settings } from "../../core/deployment/settings.ts";
import type { Environment } from "../../core/values/environment.ts";
import { RAIL_NAMES, type RailName } from "../../core/vocabulary/rails.ts";
import type { Connection } from "../http/exchange.ts";
import type { RailAccount, RailDeclaration } from "./contract/declaration.ts";
import { RailSettings } from "./contract/rail-settings.ts";
import type { Read } from "./contract/rail.ts";
import * as declarations from "./declarations.ts";

export const RAILS: Record<RailName, RailDeclaration> = declarations;

/** Undefined where the environment has no credentials at all for this rail. */
export function openAccount(
  name: RailName,
  settings: Settings,
  environment: Environment,
  connection: Connection,
): Read<RailAccount> | undefined {
  const declaration = RAILS[name];
  const variables = new RailSettings(settings, environment, name);
  const isOn = declaration.turnedOnBy?.some((setting) => variables.optional(setting)) ?? variables.hasAny;
  if (!isOn) return undefined;
  const value = declaration.open(variables, connection);
  return variables.problem === undefined ? { ok: true, value } : { ok: false, message: variables.problem };
}

/** The rail whose settings ask for payouts to go through it, whether or not they can be used. */
export function chosenForPayouts(settings: Settings, environment: Environment): RailName | undefined {
  return RAIL_NAMES.find((name) => {
    const setting = RAILS[name].chosenForPayoutsBy;
    return setting !== undefined && new RailSettings(settings, environment, name).isOn(setting);
  });
}
