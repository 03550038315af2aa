import { and, eq, sql, type SQL } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { AnyRail } from "../../../core/vocabulary/rails.ts";
import { prepared } from "../kernel/prepared.ts";
import type { Kernel } from "../kernel/services.ts";
import { aliases, type RailRecord, records } from "./schema.ts";

type Services = Pick<Kernel, "db">;

/** Two rails may use one id. */
export type RecordKey = Pick<RailRecord, "rail" | "id">;

const byId = prepared((db) =>
  db
    .select()
    .from(records)
    .where(eq(records.id, sql.placeholder("id"))),
);
const byParent = prepared((db) =>
  db
    .select()
    .from(records)
    .where(eq(records.parentId, sql.placeholder("id"))),
);

export function isRecordOf(key: { rail: AnyRail | SQLiteColumn; id: string | SQLiteColumn }): SQL | undefined {
  return and(eq(records.id, key.id), eq(records.rail, key.rail));
}

export function findRecord({ db }: Services, { rail, id }: RecordKey): RailRecord | undefined {
  return byId(db)
    .all({ id })
    .find((record) => record.rail === rail);
}

/** The one that an intent created, if it has. */
export function recordOf(
  context: Services,
  { rail, recordId }: { rail: AnyRail | "none"; recordId: string | null },
): RailRecord | undefined {
  return recordId === null || rail === "none" ? undefined : findRecord(context, { rail, id: recordId });
}

/** All that one read of this id tells of: its own record, if it has one, and its parts. On any rail, unless one is named. */
export function recordsUnder({ db }: Services, { rail, id }: { rail?: AnyRail; id: string }): RailRecord[] {
  const own = byId(db)
    .all({ id })
    .filter(({ parentId }) => parentId === null);
  return [...own, ...byParent(db).all({ id })].filter((record) => record.rail === (rail ?? record.rail));
}

/** What is read to refresh it. */
export function rootOf({ rail, id, parentId }: RecordKey & { parentId?: string | null }): RecordKey {
  return { rail, id: parentId ?? id };
}

export function storeAliases({ db }: Services, { rail, id: recordId }: RecordKey, names: string[] = []): void {
  for (const alias of names.filter((name) => name !== recordId))
    db.insert(aliases).values({ alias, rail, recordId }).onConflictDoNothing().run();
}

/** The record for which this is another id. */
export function recordAliased(context: Services, { rail, id }: RecordKey): RailRecord | undefined {
  const aliased = context.db
    .select()
    .from(aliases)
    .where(and(eq(aliases.alias, id), eq(aliases.rail, rail)))
    .get();
  return aliased && findRecord(context, { rail, id: aliased.recordId });
}

/** What a rail means by this id. */
export function recordNamed(context: Services, key: RecordKey): RailRecord | undefined {
  return findRecord(context, key) ?? recordAliased(context, key);
}
