import { globSync, rmSync } from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import * as z from "zod";
import { DAY_MS, sastDay, systemClock } from "../core/values/calendar.ts";
import type { Bundle } from "./bundles.ts";
import { Deployment } from "./deployment.ts";
import { HISTORY_DAYS, storiesOf } from "./stories.ts";
import { StoryCopier, takeTemplate, type Told } from "./story-copier.ts";

const LARGE_INTENTS = 100_000;
/** The least that it must hold of each. */
const LEAST_ROWS = {
  intents: LARGE_INTENTS,
  "intents where expires_at_ms not null and batch_id is null": 2000,
  audit_entries: 500_000,
  payees: 5000,
  invoices: 100_000,
  "invoices where status = 'paid'": 98_000,
  "movements where line not null": 500_000,
};
// Long enough for a payout to complete, and for a proposal or a mandate to lapse.
const STORY_MS = 4 * DAY_MS;

const RECOUNT_WAITING = `
  update counters set value = (select count(*) from intents where expires_at_ms not null and batch_id is null)
    where name like 'open:%';
  update counters set value = (select sum(amount_cents) from intents where expires_at_ms not null and kind = 'create_payout')
    where name = 'money_out' and period = 'waiting';`;

/** Lets each story happen once, and copies their rows over three years, into a chain that verifies. */
export async function storeLargeLedger(bundle: Bundle, storage: string): Promise<void> {
  const deployment = await Deployment.start(bundle, { storage, wrapper: "meter.js" });
  const told: Told[] = [];
  try {
    for (const story of storiesOf(deployment)) {
      await story.happen();
      const { now_ms } = await deployment.meter(story.isWaiting ? "" : `skip/${STORY_MS}`);
      const { seq } = await deployment.operator.read(z.object({ seq: z.number() }), "GET", "/audit/checkpoint");
      told.push({ ...story, lastSeq: seq, endMs: now_ms });
    }
  } finally {
    await deployment.workerd.stop();
  }

  const files = globSync(path.join(storage, "**/*-Ledger/*.sqlite")).filter((name) => !name.includes("metadata"));
  for (const db of files.map((file) => new DatabaseSync(file))) {
    // The other is production's.
    if (db.prepare("select 1 from intents").get()) multiply(db, told);
    db.close();
  }
  // It saw another chain, and would have the Ledger freeze.
  for (const folder of globSync(path.join(storage, "**/*-Witness"))) rmSync(folder, { recursive: true });
}

function multiply(db: DatabaseSync, told: Told[]): void {
  const triggers = db.prepare("select name, sql from sqlite_master where type = 'trigger'").all();
  db.exec(
    "pragma journal_mode = off; pragma synchronous = off; pragma cache_size = -500000; begin; delete from due_work",
  );
  for (const { name } of triggers) db.exec(`drop trigger ${String(name)}`);

  const taken = told.map((story) => ({ ...story, template: takeTemplate(db, story) }));
  const lacking = taken
    .filter(({ copies }) => copies !== Infinity)
    .reduce((count, { copies, template }) => count - copies * template.rows.intents.length, LARGE_INTENTS);
  const yesterdayMs = systemClock() - DAY_MS;
  const planned = taken.flatMap(({ copies, isWaiting, template }) => {
    const length = copies === Infinity ? lacking : copies;
    const spanMs = isWaiting ? DAY_MS : HISTORY_DAYS * DAY_MS;
    const fromMs = isWaiting ? yesterdayMs : yesterdayMs - spanMs;
    return Array.from({ length }, (_, index) => ({ template, atMs: fromMs + Math.floor((index * spanMs) / length) }));
  });
  const copier = new StoryCopier(db);
  for (const { template, atMs } of planned.toSorted((a, b) => a.atMs - b.atMs)) copier.add(template, atMs);

  for (const [rows, least] of Object.entries(LEAST_ROWS)) {
    const count = Number(db.prepare(`select count(*) as count from ${rows}`).get()?.count);
    if (count < least) throw new Error(`The large Ledger has only ${count} ${rows}`);
  }
  db.prepare("update bank_accounts set statements_until = ?").run(sastDay(yesterdayMs));
  for (const { sql } of triggers) db.exec(String(sql));
  db.exec(`${RECOUNT_WAITING} commit; pragma journal_mode = wal`);
}
