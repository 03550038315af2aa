import type { DrizzleSqliteDODatabase } from "drizzle-orm/durable-sqlite";
import type { Settings } from "../../../core/deployment/settings.ts";
import type { Plan } from "../../../core/deployment/quota.ts";
import type { Toolset } from "../../../core/values/access.ts";
import type { Clock } from "../../../core/values/calendar.ts";
import type { Environment } from "../../../core/values/environment.ts";
import type { Person } from "../../../core/values/roles.ts";
import type { RowMeter } from "../../witness/row-meter.ts";
import type { Cache } from "./cache.ts";
import type { Rails } from "./connect-rails.ts";
import type { Keyring } from "./keyring.ts";
import type { KnownAccounts } from "./known-accounts.ts";
import type { Locks } from "./locks.ts";
import type { Schedule } from "./schedule.ts";
import type { Subrequests } from "./subrequests.ts";

export type Database = DrizzleSqliteDODatabase;

/** The services on which all else is built. A module picks those that it needs. */
export interface Kernel {
  environment: Environment;
  settings: Settings;
  clock: Clock;
  meter: RowMeter;
  plan: Plan;
  db: Database;
  /** Only for what must work on every table. */
  sql: SqlStorage;
  /**
   * One decision, committed whole or not at all. Returning a refusal still commits, so check
   * first and write last. The type rules out promises, which would not be rolled back.
   */
  transact<Value>(decide: () => Value & (Value extends Promise<unknown> ? never : unknown)): Value;
  cache: Cache;
  keyring: Keyring;
  known: KnownAccounts;
  rails: Rails;
  schedule: Schedule;
  subrequests: Subrequests;
  /** By the id of what is worked on. */
  locks: Locks;
  /** Set while a page is read. Nobody counts how often that happens, so it must read few rows. */
  isForPage?: true;
}

/** What there is before the storage is opened. */
export type Basics = Pick<Kernel, "environment" | "clock" | "meter" | "plan">;

/** Who is asking. Only an agent has a key and is narrowed to toolsets. */
export interface Caller {
  actor: string;
  origin: string;
  keyId?: string;
  toolsets?: readonly Toolset[];
  /** An agent's key's, or that of whoever else is not an operator. */
  name?: string;
  person?: Person;
  /** The chain entry that holds the passkey assertion for this change. */
  signedSeq?: number;
  /** Set for what proposes by itself, on a passkey's earlier say. A standing approval can cover it. */
  isSignedFor?: true;
}

/** The actor of what Randgate does by itself. */
export const SYSTEM = "system";
