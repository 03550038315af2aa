import type { TrialCheck } from "../../../core/deployment/trial.ts";
import type { Connection } from "../../http/exchange.ts";
import type { RailSettings } from "./rail-settings.ts";
import type { Rail } from "./rail.ts";

export interface RailAccount {
  rail: Rail;
  /** Which account this is. Only the same one can be asked about an earlier send. */
  account: string;
  /** Where its money in goes. A change voids what was proposed before it. */
  destination: string;
  businessAccount?: string;
}

/** What a rail's folder tells the rest of Randgate. */
export interface RailDeclaration<Setting extends string = string> {
  /** All that it can read, without the prefix `{ENVIRONMENT}_{RAIL}_`. A secret is masked wherever it turns up. */
  settings: Record<Setting, "secret" | "plain">;
  /** Without this, any setting with its prefix turns it on. */
  turnedOnBy?: Setting[];
  /** A switch that sends payouts through it. Having its credentials does not. */
  chosenForPayoutsBy?: Setting;
  /** Its open points, as docs/reference/rails.md starts them, each with the checks of a trial that show it: none, if it cannot. */
  unconfirmed?: Record<string, TrialCheck[]>;
  /** Sends nothing. If it meets a fault in the settings, its answer is not used. */
  open(settings: RailSettings<Setting>, connection: Connection): RailAccount;
}
