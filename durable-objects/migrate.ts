import { drizzle } from "drizzle-orm/durable-sqlite";
import { migrate } from "drizzle-orm/durable-sqlite/migrator";

type Migrations = Parameters<typeof migrate>[1];

/** A version of the tables is named by the time at which its migration was written. */
export function versionsOf({ journal }: Migrations): number[] {
  return journal.entries.map(({ when }) => when);
}

export function storedVersion(sql: SqlStorage): number | undefined {
  if (sql.exec("select 1 from sqlite_master where name = '__drizzle_migrations'").toArray().length === 0)
    return undefined;
  return sql.exec<{ version: number }>("select max(created_at) as version from __drizzle_migrations").one().version;
}

/** Writes nothing where there is nothing to do, so that an object opens even when the day's rows have run out. */
export async function migrateTo(
  storage: DurableObjectStorage,
  migrations: Migrations,
  version = Math.max(...versionsOf(migrations)),
): Promise<void> {
  if (storedVersion(storage.sql) === version) return;
  const entries = migrations.journal.entries.filter(({ when }) => when <= version);
  await migrate(drizzle(storage), { ...migrations, journal: { ...migrations.journal, entries } });
}
