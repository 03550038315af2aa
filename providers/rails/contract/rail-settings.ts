import { railSettingName, readSetting, type Settings, type SharedAddress } from "../../../core/deployment/settings.ts";
import type { Environment } from "../../../core/values/environment.ts";
import { isPrivateInTransit } from "../../../core/values/loopback.ts";
import type { RailName } from "../../../core/vocabulary/rails.ts";

/** One rail's variables in one environment. The first fault that a read meets is kept in `problem`. */
export class RailSettings<Setting extends string = string> {
  problem: string | undefined;

  constructor(
    private readonly settings: Settings,
    readonly environment: Environment,
    private readonly rail: RailName,
  ) {}

  /** A misspelt one counts too, so that the owner is told what is missing. */
  get hasAny(): boolean {
    const prefix = railSettingName(this.environment, this.rail, "");
    const names = Object.keys(this.settings) as (keyof Settings)[];
    return names.some((name) => name.startsWith(prefix) && readSetting(this.settings, name));
  }

  fullName(name: Setting): keyof Settings {
    return railSettingName(this.environment, this.rail, name);
  }

  fault(name: Setting, complaint: string): void {
    this.problem ??= `${this.fullName(name)} ${complaint}.`;
  }

  optional(name: Setting): string | undefined {
    return readSetting(this.settings, this.fullName(name));
  }

  required(name: Setting): string {
    const value = this.optional(name);
    if (value === undefined) this.fault(name, "must be set");
    return value ?? "";
  }

  /** Off unless it is set. */
  isOn(name: Setting): boolean {
    const value = this.optional(name)?.toLowerCase() ?? "off";
    if (value !== "on" && value !== "off") this.fault(name, "must be on or off");
    return value !== "off";
  }

  /** Where test and live share a host, the key is all that tells real money from play money. */
  keyOfEnvironment(name: Setting): string {
    const [key, mode] = [this.required(name), this.environment === "sandbox" ? "test" : "live"];
    if (!key.startsWith(`sk_${mode}_`)) this.fault(name, `must be a ${mode} key, starting sk_${mode}_`);
    return key;
  }

  address(name: Setting): string | undefined {
    const address = this.optional(name);
    if (address === undefined || isPrivateInTransit(address)) return address;
    this.fault(name, "must be an https URL, or http on loopback");
    return undefined;
  }

  sharedAddress(name: SharedAddress, usual: string): string {
    const address = readSetting(this.settings, name) ?? usual;
    if (!isPrivateInTransit(address)) this.problem ??= `${name} must be https, or http on loopback.`;
    return address;
  }

  /** Where test and live differ by host, the host is what keeps real money out of the sandbox. */
  baseUrl(name: Setting, usual: Record<Environment, string>): string {
    const address = this.address(name) ?? usual[this.environment];
    const other = this.environment === "sandbox" ? "production" : "sandbox";
    const hostOf = (url: string): string => new URL(url).hostname.replace(/\.$/, "");
    if (usual.sandbox !== usual.production && hostOf(address) === hostOf(usual[other])) {
      this.fault(name, `is the ${other === "sandbox" ? "test" : "live"} host, which ${this.environment} refuses`);
    }
    return address.replace(/\/+$/, "");
  }
}
