import { asc, eq, lte } from "drizzle-orm";
import { closePayment } from "./bank.ts";
import { endAmendment, findMandate, moveMandate } from "./mandates.ts";
import { endPause, movePayout } from "./payouts.ts";
import { type Change, changes, payments, refunds } from "./schema.ts";
import { Simulator } from "./simulator.ts";
import { announcePayment, announceRefund } from "./webhooks.ts";

/** Applies every planned change whose time has come. One change may plan another. */
export function catchUp(rail: Simulator): void {
  const isDue = lte(changes.dueAtMs, rail.clock());
  const next = rail.db.select().from(changes).where(isDue).orderBy(asc(changes.dueAtMs)).limit(1);
  for (let due = next.get(); due; due = next.get()) {
    rail.db.delete(changes).where(eq(changes.seq, due.seq)).run();
    apply(rail, due.change, due.dueAtMs);
  }
}

function apply(rail: Simulator, change: Change, atMs: number): void {
  switch (change.type) {
    case "expire":
      closePayment(rail, change.paymentId, { state: "expired", changedAtMs: atMs });
      return;
    case "confirm": {
      const update = rail.db.update(payments).set({ confirmation: change.confirmation, confirmedAtMs: atMs });
      announcePayment(rail, update.where(eq(payments.id, change.paymentId)).returning().get());
      return;
    }
    case "end_pause":
      endPause(rail, change.payoutId, atMs);
      return;
    case "move_payout":
      movePayout(rail, change.payoutId, change.state, atMs);
      return;
    case "expire_mandate":
      moveMandate(rail, change.mandateId, ["pending"], "expired");
      return;
    case "expire_amendment": {
      const mandate = findMandate(rail, change.mandateId);
      if (mandate?.amendment?.nonce === change.nonce) endAmendment(rail, mandate, "FAILED");
      return;
    }
    case "move_refund": {
      const update = rail.db.update(refunds).set({ state: change.state, changedAtMs: atMs });
      announceRefund(rail, update.where(eq(refunds.id, change.refundId)).returning().get());
    }
  }
}
