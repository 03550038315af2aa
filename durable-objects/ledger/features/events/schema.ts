import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { DELIVERY_STATES } from "../../../../core/contract/operator/events.ts";
import type { EventType } from "../../../../core/vocabulary/event.ts";

/** How far each reader has come in the chain, and what it keeps between rounds. */
export const readers = sqliteTable("readers", {
  name: text().primaryKey(),
  afterSeq: integer().notNull(),
  state: text({ mode: "json" }).notNull(),
});

/** The browsers that get a push. */
export const devices = sqliteTable("devices", {
  id: text().primaryKey(),
  /** Whose it is. */
  actor: text().notNull(),
  name: text().notNull(),
  /** The subscription, encrypted. */
  sealed: text().notNull(),
  createdAtMs: integer().notNull(),
});
export type Device = typeof devices.$inferSelect;

/** A channel has a row from its first failure until its next success. */
export const channelFaults = sqliteTable("channel_faults", {
  channelId: text().primaryKey(),
  sinceMs: integer().notNull(),
  problem: text().notNull(),
  /** `ended` is not tried again. */
  stage: text().$type<"new" | "lasting" | "ended">().notNull(),
});
export type Fault = typeof channelFaults.$inferSelect;

/** At most one row: the address and the secret, encrypted. */
export const webhook = sqliteTable("webhook", { id: integer().primaryKey(), sealed: text().notNull() });

/** A query must repeat this to use the index, which a delivery that works at once is spared. */
export const IS_UNSETTLED = sql.raw("state in ('retrying', 'failed')");

/** One for each event that the webhook has been tried with. The event itself is read from the chain. */
export const deliveries = sqliteTable(
  "deliveries",
  {
    seq: integer().primaryKey(),
    eventId: text().notNull(),
    type: text().$type<EventType>().notNull(),
    state: text().$type<(typeof DELIVERY_STATES)[number]>().notNull(),
    /** Since it was last sent again by hand. */
    tries: integer().notNull(),
    triedAtMs: integer().notNull(),
    nextTryAtMs: integer(),
    problem: text(),
  },
  (table) => [index("deliveries_unsettled").on(table.state, table.nextTryAtMs).where(IS_UNSETTLED)],
);
export type Delivery = typeof deliveries.$inferSelect;
