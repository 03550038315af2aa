import { gzipSync } from "node:zlib";
import { runInDurableObject } from "cloudflare:test";
import { describe, expect, test } from "vitest";
import { checkpoint as checkpointSchema } from "../../../core/audit/checkpoint.ts";
import { newSetupSecret } from "../../../core/deployment/deployment.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { bill, invoiceFor, payByLink } from "../invoices/support.ts";
import { download, OWN_ACCOUNT, sent, statement, withPayees } from "../paying/support.ts";
import {
  api,
  approve,
  approved,
  chain,
  exportText,
  fault,
  newAgent,
  setPolicy,
  shopPayment,
  times,
} from "../support/actors.ts";
import { csv, startImport } from "../support/imports.ts";
import { deploy, newVisitor, openProduction, productionApi, sandboxOperator } from "../support/production.ts";
import { recordedText, restoreReleasedStorage } from "../support/released.ts";
import { problemInExport } from "../support/verification.ts";
import { advance, ledger, restart, settings, sql, useFreshWorld } from "../support/world.ts";
import { backUp, moveHouse, newRecoveryKey, put, read, restore } from "./backing-up.ts";
import { bookmark, dump, isFrozen, lastRestore, statusOfKey, unfreeze } from "./support.ts";

useFreshWorld();

/** Enough for several parts. */
async function manyRequests(count = 500) {
  await setPolicy({ per_key: { open_intents: 1000, calls_per_minute: 10_000 } });
  const agent = await newAgent();
  return {
    agent,
    ids: await times(count, async (index) => (await agent.link(index + 1, { reference: `MANY-${index}` })).intent_id),
  };
}

describe("a backup of a busy Ledger", () => {
  test("fills a fresh deployment with nothing lost or repeated", async () => {
    const { agent, karoo, protea } = await withPayees();
    await api("PUT", "/bank-account", OWN_ACCOUNT);
    const [paidInvoice] = await bill(agent, invoiceFor("INV-1"), invoiceFor("INV-2"));
    await payByLink(paidInvoice);
    const { codes } = await download(await approved(agent.payout(protea, "31", "FILE", { rail: "bank" })));
    await statement([13, "-31.00", codes[0]]);
    const keyed = () => agent.payout(karoo, "100", "INV-1", { idempotency_key: "once" });
    const paid = await agent.carryOut(keyed());
    await agent.carryOut(agent.refund(await shopPayment()));
    await agent.carryOut(agent.mandate());
    await startImport(csv("Baobab Books,FNB,62003330003,10.00,DRAFT"));
    const { ids } = await manyRequests();
    const sentAfterwards = await approved(agent.payout(karoo, "55", "AFTER"));

    const signed = checkpointSchema.parse(await api("GET", "/audit/checkpoint"));
    const { parts, stored } = await backUp(await newRecoveryKey(), {
      async meanwhile(count) {
        // Rows that have been copied, and rows that have not, change, come and go.
        if (count > 4) return;
        await api("POST", `/intents/${ids[count]}/reject`);
        await agent.carryOut(agent.payout(protea, count, `BUSY-${count}`));
        await advance(MINUTE_MS);
        await restart();
      },
    });
    expect(parts.length).toBeGreaterThan(2);
    await agent.execute(sentAfterwards);
    await agent.carryOut(agent.payout(karoo, "77", "NEVER-SAVED"));
    await advance(HOUR_MS);
    const [atRail, checkpoint] = [await sent(), (await chain())[stored.rows.audit_entries.length - 1]];

    await moveHouse();
    await restore(parts);
    const { rows } = await dump();
    const [own, appended] = [
      ["settings", "backups", "restores", "blind_spots", "due_work", "intents"],
      ["audit_entries"],
    ];
    for (const [table, before] of Object.entries(stored.rows).filter(
      ([name]) => !name.startsWith("_") && !own.includes(name),
    ))
      expect({ table, rows: appended.includes(table) ? rows[table].slice(0, before.length) : rows[table] }).toEqual({
        table,
        rows: before,
      });
    const untouched = (all: any[]) => all.filter(({ id }) => id !== sentAfterwards);
    expect(untouched(rows.intents)).toEqual(untouched(stored.rows.intents));
    expect(rows.due_work).toEqual(
      expect.arrayContaining(stored.rows.due_work.filter(({ task }) => task !== "abandon_backup")),
    );
    expect((await chain())[checkpoint.seq]).toMatchObject({ type: "ledger_restored", prev: checkpoint.hash });

    expect([await isFrozen(), (await unfreeze()).code]).toEqual([true, "WRONG_STATE"]);
    await advance(10 * MINUTE_MS);
    expect(await lastRestore()).toMatchObject({
      source: "backup",
      sent: { amount_zar: "55.00" },
      unexplained: { amount_zar: "77.00" },
    });
    expect((await (await sandboxOperator()).request("/sandbox/restore")).text).toContain(
      "Payments by file from that time are not known",
    );
    expect(await unfreeze()).toMatchObject({ frozen: false });

    expect(await keyed()).toMatchObject({ replayed: true, intent_id: paid.intent_id });
    expect(await agent.payout(karoo, "100", "INV-1")).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
    expect(await agent.execute(sentAfterwards)).toMatchObject({ state: "executed", replayed: true });
    expect((await agent.payout(karoo, "77", "NEVER-SAVED")).preview.warnings.join()).toContain(
      "This same amount was paid out then",
    );
    expect((await agent.payout(karoo, "78", "B", { rail: "bank" })).preview.warnings.join()).toContain(
      "bank statement",
    );
    await advance(DAY_MS);
    expect(await sent()).toEqual(atRail);
    expect(await agent.carryOut(agent.payout(karoo, "9", "NEW"))).toMatchObject({ state: "executed" });
    expect(await problemInExport(await exportText(), signed)).toBeUndefined();
  }, 180_000);

  test("holds a table that it has never heard of", async () => {
    const key = await newRecoveryKey();
    await sql("create table later (a text, b integer, c blob, primary key (b, a)) without rowid");
    await sql("insert into later values ('x', 2, x'00ff'), ('y', 1, null)");
    const { parts } = await backUp(key);
    expect(parts.flatMap((part) => read(part).rows).find(({ table }) => table === "later")).toMatchObject({
      columns: ["b", "a", "c"],
      values: [
        [1, "y", null],
        [2, "x", { base64: "AP8=" }],
      ],
    });
  });

  test("is shown on the dashboard, and one that is left unfinished stops costing rows", async () => {
    expect(await api("POST", "/backups")).toMatchObject({ code: "WRONG_STATE", field: "recovery_key" });
    const owner = await sandboxOperator();
    const { copyable: key } = await owner.submit("/sandbox/backups/recovery-key");
    const { backup_id } = await api("POST", "/backups");
    expect(await api("POST", `/backups/${backup_id}/parts`, { from: "elsewhere" })).toMatchObject({ field: "from" });
    await advance(2 * DAY_MS);
    expect(await sql("select name from sqlite_master where name glob '_backup*'")).toEqual([]);
    expect(await api("POST", `/backups/${backup_id}/parts`)).toMatchObject({ code: "NOT_FOUND" });
    expect((await owner.request("/sandbox/backups")).text).toContain("Last backup None yet");
    await backUp(key);
    expect((await owner.request("/sandbox/backups")).text).toMatch(/Last backup 2080-03-14/);
    expect(JSON.stringify(await dump())).not.toMatch(/AGE-SECRET|age1[a-z0-9]{50}/);
  });

  test("is not made for a recovery key that was replaced before a rollback", async () => {
    await newRecoveryKey();
    const putBack = await bookmark();
    await newRecoveryKey();
    await putBack();
    expect(await api("POST", "/backups")).toMatchObject({ field: "recovery_key" });
  });
});

describe("a restore", () => {
  test("serves nothing until it is whole, and goes on after a restart, a repeat and the day's quota", async () => {
    const { agent, ids } = await manyRequests();
    const { parts } = await backUp(await newRecoveryKey());
    await moveHouse(() => restart({ DAILY_ROW_WRITES: "1000" }));
    let days = 0;
    for (const part of parts) {
      if ((await put(part)).code === "QUOTA_SPENT") {
        days++;
        await advance(DAY_MS);
      }
      for (const again of [part, parts[0]]) await put(again);
      await restart({ DAILY_ROW_WRITES: "1000" });
      expect((await agent.get(ids[0])).code).toBe(read(part).next ? "RESTORING" : undefined);
    }
    expect(days).toBeGreaterThan(0);
    expect(await sql("select count(*) as count from intents")).toEqual([{ count: ids.length }]);
    expect(await chain("ledger_restored")).toHaveLength(1);
  });

  test("changes nothing in a deployment that has been used, or for what is no part of its backup", async () => {
    const { parts } = await backUp(await newRecoveryKey());
    const changed = (changes: object) => gzipSync(JSON.stringify({ ...read(parts[0]), ...changes }));
    await (await newAgent()).link();
    const before = await dump();
    expect(await put(parts[0])).toMatchObject({
      code: "WRONG_STATE",
      message: expect.stringContaining("has been used"),
    });
    expect(await put(changed({ version: Number.MAX_SAFE_INTEGER }))).toMatchObject({
      message: expect.stringContaining("newer"),
    });
    expect(await put(changed({ environment: "production" }))).toMatchObject({ code: "INVALID_ARGUMENT" });
    expect(await put(parts[0].slice(0, -5))).toMatchObject({ code: "INVALID_ARGUMENT" });
    expect(await dump()).toEqual(before);
  });

  test("of production takes the owner link as well as the token, and that link then lets the owner in", async () => {
    const { owner, agent } = await openProduction();
    expect(await productionApi("POST", "/backups/recovery-key")).toMatchObject({ code: "NOT_PERMITTED" });
    const { copyable: key } = await owner.submit("/production/backups/recovery-key");
    const { intent_id } = await agent.link();
    await owner.approve(intent_id);
    const { parts } = await backUp(key, { environment: "production" });
    expect((await owner.request("/production")).text).toContain("Last backup: 2080-03-12");

    const link = await moveHouse(deploy);
    const [environment, code] = ["production", settings.RANDGATE_SETUP_SECRET];
    for (const wrong of ["", newSetupSecret(Date.now())])
      expect(await put(parts[0], { environment, code: wrong })).toMatchObject({
        code: "NOT_PERMITTED",
        field: "owner_link",
      });
    await restore(parts, { environment, code });
    const returning = newVisitor();
    expect(await returning.enrol(link, "Naledi")).toMatchObject({ status: 303 });
    await advance(10 * MINUTE_MS);
    expect(await returning.submit("/production/unfreeze")).toMatchObject({ status: 303 });
    expect(await agent.execute(intent_id)).toMatchObject({ code: "APPROVAL_REQUIRED" });
    await returning.approve(intent_id);
    expect(await agent.execute(intent_id)).toMatchObject({ state: "executed" });
    expect(await problemInExport(await exportText("production"))).toBeUndefined();
  });

  test("in the same account also gets what the witness knows", async () => {
    const { agent, karoo } = await withPayees();
    const revoked = await newAgent();
    const { parts } = await backUp(await newRecoveryKey());
    await fault("lose_reply");
    const { intent_id } = await agent.payout(karoo);
    await approve(intent_id);
    await agent.execute(intent_id);
    await api("DELETE", `/keys/${revoked.id}`);
    await runInDurableObject(ledger(), (_, { storage }) => storage.deleteAll());
    await restart();
    await restore(parts);
    expect(await statusOfKey(revoked)).toBe(401);
    await advance(10 * MINUTE_MS);
    expect(await agent.get(intent_id)).toMatchObject({ state: "executed" });
    expect(await lastRestore()).toMatchObject({ source: "backup", sent: { count: 1 }, unexplained: { count: 0 } });
  });

  test("of an earlier version's tables migrates them", async () => {
    await runInDurableObject(ledger(), (_, { storage }) => restoreReleasedStorage("sandbox", storage));
    const { rows } = await dump();
    const { RANDGATE_SECRET } = JSON.parse(recordedText("deployment.json")).variables;
    await restart({ RANDGATE_SECRET });
    const [today] = (await backUp(await newRecoveryKey())).parts.map(read);
    const earlier = {
      ...today,
      next: null,
      version: Math.max(...rows["__drizzle_migrations"].map(({ created_at }) => Number(created_at))),
      rows: Object.entries(rows)
        .filter(([table, all]) => !table.startsWith("_") && all.length > 0)
        .map(([table, all]) => ({
          table,
          isGone: false,
          columns: Object.keys(all[0]),
          values: all.map(Object.values),
        })),
    };
    await moveHouse();
    await restore([gzipSync(JSON.stringify(earlier))]);
    expect(await sql("select id from intents order by seq")).toEqual(rows.intents.map(({ id }) => ({ id })));
    expect(await api("GET", "/audit/verification")).toMatchObject({ valid: true });
  });
});
