import { sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/durable-sqlite";
import { publicKeyOf } from "../../../core/audit/checkpoint.ts";
import type { AuditEntry } from "../../../core/audit/entry.ts";
import { defaultPolicy } from "../../../core/policy/policy.ts";
import { isStrongSecret } from "../../../core/values/credentials.ts";
import { secretValues } from "../../../providers/secrets.ts";
import type { Bindings } from "../../bindings.ts";
import { migrateTo } from "../../migrate.ts";
import migrations from "../migrations/migrations.js";
import { Cache } from "./cache.ts";
import { appendEntry, chainHead, takeEntriesAfter } from "./chain.ts";
import { connectRails, usableRails } from "./connect-rails.ts";
import { Keyring } from "./keyring.ts";
import { KnownAccounts } from "./known-accounts.ts";
import { Locks } from "./locks.ts";
import { unlessRefused } from "./quota.ts";
import { type Pacing, Schedule } from "./schedule.ts";
import { settings } from "./schema.ts";
import { type Basics, type Kernel, SYSTEM } from "./services.ts";
import { Subrequests } from "./subrequests.ts";

/** What the kernel asks of the layers above it. */
export interface Hooks {
  limitOfLane(kernel: Kernel, lane: string): ReturnType<Pacing["limitOf"]>;
  deadlineMs(kernel: Kernel): number;
  /** Each entry that a transaction has added to the chain is read before it commits. */
  readEntry(kernel: Kernel, entry: AuditEntry): void;
}

/** Migrates the storage, opens the keyring, and starts the chain if this Ledger is new. */
export async function openKernel(basics: Basics, secret: string, bindings: Bindings, hooks: Hooks): Promise<Kernel> {
  const { environment, clock, meter } = basics;
  const { storage } = meter;
  const db = drizzle(storage, { casing: "snake_case" });
  await migrateTo(storage, migrations);
  const cache = new Cache();
  const schedule = new Schedule(db, storage, cache, clock(), {
    limitOf: (lane) => hooks.limitOfLane(kernel, lane),
    deadlineMs: () => (subrequests.isWaitedFor ? clock() : hooks.deadlineMs(kernel)),
    canWrite() {
      if (!meter.hasWritten && !meter.isRefused)
        unlessRefused(() =>
          db
            .update(settings)
            .set({ id: sql`id` })
            .run(),
        );
      return meter.hasWritten;
    },
  });
  const subrequests: Subrequests = new Subrequests(() => schedule.setAlarm());
  schedule.alarmIs(await storage.getAlarm());
  const nextSecret = isStrongSecret(bindings.RANDGATE_NEXT_SECRET) ? bindings.RANDGATE_NEXT_SECRET : undefined;
  const secrets = nextSecret ? [secret, nextSecret] : [secret];
  const wrappedKeys = db.select().from(settings).get()?.wrappedKeys;
  const keyring = wrappedKeys ? Keyring.unwrap(wrappedKeys, secrets) : Keyring.generate(secrets);

  let depth = 0;
  const kernel: Kernel = {
    ...basics,
    settings: bindings,
    db,
    sql: storage.sql,
    transact(decide) {
      const headSeq = chainHead(kernel).seq;
      try {
        depth++;
        const value = storage.transactionSync(() => {
          const decided = decide();
          if (depth === 1) for (const entry of takeEntriesAfter(kernel, headSeq)) hooks.readEntry(kernel, entry);
          return decided;
        });
        schedule.setAlarm();
        return value;
      } catch (error) {
        cache.clear();
        throw error;
      } finally {
        depth--;
      }
    },
    cache,
    keyring,
    known: new KnownAccounts(db, keyring, secretValues(bindings)),
    rails: connectRails(bindings, environment, clock, subrequests.fetch),
    schedule,
    subrequests,
    locks: new Locks(),
  };
  if (keyring.isLocked) return kernel;

  const prepare = (): void =>
    kernel.transact(() => {
      if (wrappedKeys) rewrap(kernel, wrappedKeys, [...new Set(secrets)]);
      else {
        const policy = defaultPolicy(environment);
        db.insert(settings)
          .values({ wrappedKeys: [...new Set(secrets)].map((each) => keyring.wrap(each)), policy })
          .run();
        const public_key = publicKeyOf(keyring.signingKey());
        appendEntry(kernel, { type: "ledger_created", actor: SYSTEM, environment, public_key, policy });
      }
      for (const { businessAccount } of usableRails(kernel.rails)) kernel.known.remember(businessAccount);
    });
  // One that exists opens whether or not it can write.
  if (wrappedKeys) unlessRefused(prepare);
  else prepare();
  return kernel;
}

/** Wraps the key under each secret that is set and no other, so that either can be replaced without knowing it. */
function rewrap(kernel: Kernel, wrappedKeys: string[], secrets: string[]): void {
  const opens = (secret: string): boolean => !Keyring.unwrap(wrappedKeys, [secret]).isLocked;
  if (wrappedKeys.length === secrets.length && secrets.every(opens)) return;
  kernel.db
    .update(settings)
    .set({ wrappedKeys: secrets.map((secret) => kernel.keyring.wrap(secret)) })
    .run();
  const detail = secrets.length > 1 ? "A next secret was added." : "The earlier secret no longer opens this Ledger.";
  appendEntry(kernel, { type: "secret_rotated", actor: SYSTEM, detail });
}
