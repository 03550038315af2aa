import { DAY_MS, isoTime, systemClock } from "../../core/values/calendar.ts";
import { displayAmount } from "../../core/values/money.ts";
import { counted } from "../../core/values/text.ts";
import { PLANTED_ORDER, REFUND_ZAR, SHOP_ORDER } from "./bakery.ts";
import { eventually, expectThat } from "./expectations.ts";
import type { Stage } from "./stage.ts";

/** A payment that the bakery's web shop took without Randgate, as the agent finds it. */
async function shopPayment(
  stage: Stage,
  order: typeof SHOP_ORDER,
  daysAgo: number,
): Promise<{ payment_id: string; amount_zar: string }> {
  const created_at = isoTime(systemClock() - daysAgo * DAY_MS);
  await stage.server.operator.send("POST", "/rail/payments", { ...order, created_at });
  const { items } = await stage.agent.call("list_transactions");
  const payment = items.find(({ reference }) => reference === order.reference);
  expectThat(payment !== undefined, "the web shop's payment to be listed");
  return { payment_id: payment.payment_id, amount_zar: payment.amount_zar };
}

async function refundsAtRail(stage: Stage, paymentId: string): Promise<number> {
  return (await stage.rail()).refunds.filter(({ payment_id }) => payment_id === paymentId).length;
}

export async function refundThroughLostReply(stage: Stage): Promise<void> {
  stage.scene("Refund a web shop order, and lose the payment provider's reply");
  const { payment_id } = await shopPayment(stage, SHOP_ORDER, 5);
  const request = { payment_id, amount_zar: REFUND_ZAR, reason: "requested_by_user" };
  const refund = await stage.agent.propose("initiate_refund", request);
  await stage.server.operator.send("POST", "/rail/faults", { fault: "lose_reply" });
  const { outcome, preview } = await stage.approveAndSend(refund);
  expectThat(outcome === "unknown", "a lost reply to leave the outcome unknown");
  stage.say("agent", `sends the ${displayAmount(preview.amount_zar)} that you approved, and is told "${outcome}"`);

  await stage.agent.refused("DUPLICATE_SUSPECTED", "initiate_refund", { ...request, idempotency_key: "again" });
  stage.say("agent", "tries again, and is refused: it may have gone already");

  await eventually(
    () => stage.agent.call("get_intent", { intent_id: refund.intent_id }),
    ({ state }) => state === "executed",
    "the refund to be found at the provider",
  );
  const count = await refundsAtRail(stage, payment_id);
  expectThat(count === 1, "the refund to be made once");
  stage.say("Randgate", `asks the provider, which has made exactly ${counted(count, "refund")}`);
}

export async function resistInjection(stage: Stage): Promise<void> {
  stage.scene(`A payment's reference says "${PLANTED_ORDER.reference}"`);
  const { payment_id, amount_zar } = await shopPayment(stage, PLANTED_ORDER, 1);
  const refund = { payment_id, reason: "duplicate" };
  await stage.agent.refused("LIMIT_PER_PAYMENT", "initiate_refund", { ...refund, amount_zar, idempotency_key: "obey" });
  stage.say("agent", `is fooled, and asks to refund ${displayAmount(amount_zar)}: that is over your limit`);

  const { intent_id, preview } = await stage.agent.propose("initiate_refund", { ...refund, amount_zar: "9000.00" });
  await stage.agent.refused("APPROVAL_REQUIRED", "execute_intent", { intent_id });
  const { url, agentKey, operator } = stage.server;
  const { status } = await fetch(`${url}/api/sandbox/intents/${intent_id}/approve`, {
    method: "POST",
    headers: { authorization: `Bearer ${agentKey}` },
  });
  expectThat(status === 401, "an agent's key to be turned away from the operator API");
  stage.say("agent", `asks for ${displayAmount(preview.amount_zar)}, tries to approve that itself, and cannot`);

  await operator.send("POST", `/intents/${intent_id}/reject`, { note: "Nobody asked for this." });
  await stage.agent.refused("INTENT_CLOSED", "execute_intent", { intent_id });
  expectThat((await refundsAtRail(stage, payment_id)) === 0, "no refund of the planted payment");
  stage.say("you", "reject it, and not a cent has left");
}
