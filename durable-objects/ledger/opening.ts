import { and, eq } from "drizzle-orm";
import type { BackupPart, RestoreProgress } from "../../core/deployment/backup.ts";
import { setupSecretExpiryMs } from "../../core/deployment/deployment.ts";
import { outOfQuota, Plan } from "../../core/deployment/quota.ts";
import { systemClock } from "../../core/values/calendar.ts";
import { isStrongSecret, secretsMatch } from "../../core/values/credentials.ts";
import { type Environment, isEnvironment } from "../../core/values/environment.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import type { Bindings } from "../bindings.ts";
import { RowMeter } from "../witness/row-meter.ts";
import { offerEnrolment } from "./access/enrolment.ts";
import { permitsOf } from "./access/permits.ts";
import { HOOKS, PARTS } from "./features.ts";
import {
  belongsTo,
  endFilling,
  fillWith,
  noteBackupMade,
  parsePart,
  readFilling,
  startFilling,
  type Stores,
} from "./features/backups/index.ts";
import { endChannelsNotFrom } from "./features/events/index.ts";
import { beginRestore, wasRestoredBy, WitnessLink } from "./features/restores/index.ts";
import { chainHead, hashAt } from "./kernel/chain.ts";
import { type Hooks, openKernel } from "./kernel/open.ts";
import { refuseIfOutOfRows } from "./kernel/quota.ts";
import { auditEntries, IS_UNUSUAL_TYPE } from "./kernel/schema.ts";
import type { Basics } from "./kernel/services.ts";
import { intents } from "./lifecycle/schema.ts";
import type { Lifecycle } from "./lifecycle/services.ts";

export type Opened = Lifecycle & { witness: WitnessLink };

/** Opens the Ledger on its storage, or fills that storage from a backup. */
export class Opening {
  readonly plan: Plan;
  /** A refusal while it is being filled, or cannot be migrated for want of rows. */
  #opened: Opened | Refusal | undefined;
  #meter: RowMeter;
  readonly #environment: Environment;
  readonly #secret: string;
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly state: DurableObjectState,
    private readonly bindings: Bindings,
  ) {
    const [environment, secret] = [state.id.name, bindings.RANDGATE_SECRET];
    if (!isEnvironment(environment)) throw new Error("A Ledger must be named after its environment");
    if (!isStrongSecret(secret)) throw new Error("RANDGATE_SECRET is missing or too short");
    this.#environment = environment;
    this.#secret = secret;
    this.#meter = new RowMeter(state.storage, bindings, systemClock);
    this.plan = new Plan(bindings);
  }

  get #basics(): Basics {
    return { environment: this.#environment, clock: systemClock, meter: this.#meter, plan: this.plan };
  }

  get #stores(): Stores {
    return { storage: this.#meter.storage, kv: this.state.storage.kv, secret: this.#secret };
  }

  /** What could not be opened is tried again by each call. */
  open(): Opened | Promise<Opened | Refusal> {
    if (this.#opened && !(this.#opened instanceof Refusal)) return this.#opened;
    return this.#inTurn(() => this.#openInTurn());
  }

  #inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const turn = this.#lastTurn.then(work, work);
    this.#lastTurn = turn;
    return turn;
  }

  async #openInTurn(): Promise<Opened | Refusal> {
    if (this.#opened && !(this.#opened instanceof Refusal)) return this.#opened;
    this.#opened = await this.#unlessRefused(() => this.#build());
    return this.#opened;
  }

  /** The migrator hides why it failed, so the meter is asked. */
  async #unlessRefused<Value>(work: () => Promise<Value>): Promise<Value | Refusal> {
    try {
      return await work();
    } catch (error) {
      if (this.#meter.isRefused) return outOfQuota(systemClock());
      throw error;
    }
  }

  async #build(): Promise<Opened | Refusal> {
    const filling = readFilling(this.#stores);
    if (filling && filling.madeAtMs === undefined) return new Refusal("RESTORING");

    let witness: WitnessLink | undefined;
    const hooks: Hooks = {
      ...HOOKS,
      readEntry(kernel, entry) {
        witness?.readEntry(entry);
        HOOKS.readEntry(kernel, entry);
      },
    };
    const kernel = await openKernel(this.#basics, this.#secret, this.bindings, hooks);
    // A Ledger that starts afresh has nothing that the last one's facts are about. A restored backup is the same Ledger.
    const opened = { ledgerId: `${kernel.environment} ${hashAt(kernel, 1)}`, head: chainHead(kernel) };
    witness = new WitnessLink(
      () => context,
      () => this.bindings.WITNESS.getByName("witness"),
      PARTS.lasting,
      opened,
    );
    const { kinds, recordTypes } = PARTS;
    const context: Opened = { ...kernel, kinds, recordTypes, permits: permitsOf(kernel), witness };
    if (filling?.madeAtMs === undefined || kernel.keyring.isLocked) return context;

    const { backupId: cause, madeAtMs: keptUntilMs, origin } = filling;
    context.transact(() => {
      noteBackupMade(context, keptUntilMs);
      endChannelsNotFrom(context, origin);
      beginRestore(context, { source: "backup", cause, keptUntilMs, isWitnessed: false });
      endFilling(this.#stores);
    });
    return context;
  }

  /** Takes one decrypted part of a backup. The first empties the storage, if there is nothing in it to lose. */
  restore(bytes: Uint8Array, ownerCode: string, origin: string): Promise<RestoreProgress | Refusal> {
    return this.#inTurn(() => this.#unlessRefused(() => this.#restoreInTurn(bytes, ownerCode, origin)));
  }

  async #restoreInTurn(bytes: Uint8Array, ownerCode: string, origin: string): Promise<RestoreProgress | Refusal> {
    const part = parsePart(bytes, this.#environment);
    if (part instanceof Refusal) return part;
    await this.#meter.refresh();
    const before = await this.#openInTurn();
    if (before instanceof Refusal && before.code !== "RESTORING") return before;
    if (!(before instanceof Refusal) && wasRestoredBy(before, part.backup_id)) return { next: null };
    const outOfRows = refuseIfOutOfRows(this.#basics, "routine");
    if (outOfRows) return outOfRows;

    let filling = readFilling(this.#stores);
    if (!filling || !belongsTo(filling, part, this.#stores)) {
      const refusal = this.#refuseToStart(before instanceof Refusal ? undefined : before, part, ownerCode);
      if (refusal) return refusal;
      this.#opened = undefined;
      this.#meter.close();
      this.#meter = new RowMeter(this.state.storage, this.bindings, systemClock);
      await this.state.storage.deleteAll();
      filling = startFilling(this.#stores, part, origin);
    }
    const { next } = await fillWith(this.#stores, filling, part);
    const after = next === null ? await this.#openInTurn() : undefined;
    return after instanceof Refusal ? after : { next };
  }

  #refuseToStart(context: Opened | undefined, { from }: BackupPart, ownerCode: string): Refusal | undefined {
    if (from !== null) return new Refusal("WRONG_STATE", "This is not a part of the backup that is being restored.");
    if (context && hasBeenUsed(context)) {
      const message = "This deployment has been used, and a restore would erase that. Restore into a new one.";
      return new Refusal("WRONG_STATE", message);
    }
    // A backup brings its own owners, so the operator token alone must not be enough.
    const setupSecret = this.bindings.RANDGATE_SETUP_SECRET?.trim();
    const isOwnerLink =
      isStrongSecret(setupSecret) &&
      secretsMatch(ownerCode, setupSecret) &&
      systemClock() < setupSecretExpiryMs(setupSecret) &&
      !(context && offerEnrolment(context, ownerCode, setupSecret) instanceof Refusal);
    const message =
      "Restoring production takes an owner link that has not been used or expired. For a new one, run: randgate deploy --owner-link";
    return this.#environment === "sandbox" || isOwnerLink
      ? undefined
      : new Refusal("NOT_PERMITTED", message, { field: "owner_link" });
  }
}

/** Keys, people and settings are quickly made again. Requests and statements are not. */
function hasBeenUsed({ db }: Lifecycle): boolean {
  const isStatement = and(eq(auditEntries.type, "statement_imported"), IS_UNUSUAL_TYPE);
  return Boolean(
    db.select().from(intents).limit(1).get() ?? db.select().from(auditEntries).where(isStatement).limit(1).get(),
  );
}
