import { gunzipSync, gzipSync } from "node:zlib";
import { and, eq } from "drizzle-orm";
import { refuseIfOutOfRows, unlessRefused } from "./quota.ts";
import { keptFigures } from "./schema.ts";
import type { Basics, Kernel } from "./services.ts";

// A row holds 2 MB.
const MOST_CHARACTERS = 1_000_000;

export type Keeper = Basics & Pick<Kernel, "db" | "keyring" | "isForPage">;

/**
 * For what a page adds up from many rows. The Ledger sleeps between visits, so it is stored. Triggers delete a topic
 * with any write to the rows behind it: the migration `kept_figures` has them. All else that it depends on, such as the
 * day, must be in `key`. Only pages read these, so no decision rests on one. A release that changes what a
 * figure holds gives it a new key.
 */
export function kept<Value>(context: Keeper, topic: string, key: string, addUp: () => Value): Value {
  const { db, keyring, isForPage } = context;
  if (!isForPage) return addUp();
  const stored = db
    .select()
    .from(keptFigures)
    .where(and(eq(keptFigures.topic, topic), eq(keptFigures.key, key)))
    .get();
  if (stored) {
    const json = gunzipSync(Buffer.from(keyring.open(stored.sealed), "base64")).toString();
    return (JSON.parse(json) as { value: Value }).value;
  }
  const value = addUp();
  const sealed = keyring.seal(gzipSync(JSON.stringify({ value })).toString("base64"));
  if (sealed.length <= MOST_CHARACTERS && !refuseIfOutOfRows(context, "agents"))
    unlessRefused(() => db.insert(keptFigures).values({ topic, key, sealed }).run());
  return value;
}
