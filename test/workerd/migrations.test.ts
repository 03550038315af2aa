import { runInDurableObject } from "cloudflare:test";
import { expect, test } from "vitest";
import migrations from "../../durable-objects/ledger/migrations/migrations.js";
import { restoreReleasedStorage } from "./support/released.ts";
import { ledger, useFreshWorld } from "./support/world.ts";

useFreshWorld();

const [INTENTS, RELEASED_MIGRATIONS] = [10_000, 2];
// Of the free plan's 100,000, so that the day's own work still fits.
const MOST_ROWS_WRITTEN = 75_000;

/** Copies the last row that matches, with each of these columns made unique by the copy's number. */
function multiply(sql: SqlStorage, table: string, which: string, columns: Record<string, string>) {
  const names = sql.exec(`select * from ${table} limit 0`).columnNames;
  sql.exec(`
    with recursive copies(n) as (select 1 union all select n + 1 from copies where n < ${INTENTS})
    insert into ${table} select ${names.map((name) => columns[name] ?? `"${name}"`).join()}
    from copies, (select * from ${table} where ${which} limit 1)`);
}

function migrate(sql: SqlStorage) {
  return Object.values<string>(migrations.migrations)
    .slice(RELEASED_MIGRATIONS)
    .flatMap((migration) => migration.split("--> statement-breakpoint"))
    .map((statement) => sql.exec(statement));
}

test("released aliases and reports take the rail of their payment, or of its refund", async () => {
  await runInDurableObject(ledger(), async (_, { storage }) => {
    const { sql } = storage;
    await restoreReleasedStorage("sandbox", storage);
    sql.exec(`
      delete from aliases;
      delete from reports;
      insert into records (id, payment_id, rail, status, changed_at_ms)
      values ('link', 'link', 'yoco', 'paid', 0), ('own', 'link', 'yoco', 'pending', 0), ('other', 'shop', 'peach', 'pending', 0);
      insert into aliases values ('charge', 'link');
      insert into reports values ('charge', 'link', 0, '{}'), ('other', 'shop', 0, '{}')`);
    migrate(sql);
    expect([...sql.exec("select alias, rail, record_id from aliases").raw()]).toEqual([["charge", "yoco", "link"]]);
    expect([...sql.exec("select id, rail from reports order by id").raw()]).toEqual([
      ["charge", "yoco"],
      ["other", "peach"],
    ]);
    await storage.deleteAll();
  });
});

test("a released Ledger of 10,000 payouts, each still polled, migrates within a free day's rows", async () => {
  await runInDurableObject(ledger(), async (_, { storage }) => {
    const { sql } = storage;
    await restoreReleasedStorage("sandbox", storage);
    const [intentId, payoutId] = ["'int_' || n", "'payout_' || n"];
    const ids = { seq: "null", id: intentId, nonce: "n", record_id: payoutId };
    multiply(sql, "intents", "kind = 'create_payout' and record_id is not null", ids);
    multiply(sql, "records", "type = 'payout'", { id: payoutId, payment_id: payoutId, intent_id: intentId });
    multiply(sql, "due_work", "task = 'poll_record'", { subject: payoutId });

    const rowsWritten = migrate(sql).reduce((rows, cursor) => rows + cursor.rowsWritten, 0);
    expect(rowsWritten).toBeGreaterThan(INTENTS);
    expect(rowsWritten).toBeLessThan(MOST_ROWS_WRITTEN);
    const polled = "select count(*) from due_work where subject like 'stitch payout%' and lane = 'stitch reads'";
    expect([...sql.exec(polled).raw()]).toEqual([[INTENTS]]);
    await storage.deleteAll();
  });
});
