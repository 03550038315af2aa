import * as z from "zod";
import { toRands } from "../../../core/values/money.ts";
import { type Connection, postForm, WRITE_TIMEOUT_MS } from "../../http/exchange.ts";
import type { RailRefund, RefundRequest, Sent } from "../contract/rail.ts";
import { randsAsCents, recordId } from "../shared/wire-values.ts";
import type { PeachConfig } from "./config.ts";
import { meaningOf } from "./result-codes.ts";
import { signFields } from "./signatures.ts";

const refundReply = z
  .object({
    id: recordId.catch(""),
    amount: randsAsCents.optional().catch(undefined),
    result: z.object({ code: z.string(), description: z.string().optional() }),
    "result.code": z.string(),
    "result.description": z.string(),
  })
  .partial();

/** One send. The request has no room for a key, so a second would be a second refund. */
export async function sendRefund(
  { apiUrl, entityId, secretToken }: PeachConfig,
  connection: Connection,
  { paymentId, chargeId, amountCents }: RefundRequest,
): Promise<Sent<RailRefund>> {
  if (!chargeId || !secretToken) return { outcome: "refused", message: "Peach refunds only a named charge, signed." };
  const fields = {
    "authentication.entityId": entityId,
    amount: toRands(amountCents),
    currency: "ZAR",
    id: chargeId,
    paymentType: "RF",
  };
  const signed = { ...fields, signature: signFields(secretToken, fields) };
  const reply = await postForm(connection.fetch, `${apiUrl}/v1/checkout/refund`, signed, WRITE_TIMEOUT_MS);
  if (!reply) return { outcome: "unknown", message: "Peach did not answer." };
  if (reply.unsent) return { outcome: "refused", message: reply.unsent };

  // A refusal can come as HTTP 200, so the code decides.
  const said = refundReply.safeParse(reply.json).data;
  const code = said?.result?.code ?? said?.["result.code"];
  const meaning = meaningOf(code);
  if (said?.id && reply.status < 300 && (meaning === "success" || meaning === "pending")) {
    const status = meaning === "success" ? "completed" : "pending";
    const facts = { amountCents: said.amount ?? amountCents, createdAtMs: connection.clock() };
    return { outcome: "accepted", value: { id: said.id, paymentId, chargeId, status, ...facts } };
  }
  const isTurnedAway = code === undefined && (reply.status === 401 || reply.status === 403);
  // A second delivery is declined when the first has left too little to refund.
  const isDeclined = meaning === "declined" && reply.status < 500;
  const description = said?.result?.description ?? said?.["result.description"] ?? "no reason";
  // With its dots, the masker would take a code for an account number.
  const answer = code === undefined ? `HTTP ${reply.status}` : `code ${code.replaceAll(".", ":")}`;
  return {
    outcome: isTurnedAway ? "refused" : isDeclined ? "contested" : "unknown",
    message: `Peach answered ${answer}: ${description}`,
  };
}
