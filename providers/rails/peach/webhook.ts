import * as z from "zod";
import type { Report, WebhookHint } from "../contract/rail.ts";
import { randsAsCents, timeMs } from "../shared/wire-values.ts";
import type { PeachConfig } from "./config.ts";
import { isApplePay, transactionId } from "./records.ts";
import { meaningOf } from "./result-codes.ts";
import { isSameSignature, signDelivery, signFields } from "./signatures.ts";

const ID_FIELDS = ["paymentId", "id", "referencedId", "merchantInvoiceId", "merchantTransactionId", "checkoutId"];

const checkoutEvent = z.object({
  id: transactionId,
  paymentType: z.enum(["DB", "RF"]),
  amount: randsAsCents,
  currency: z.literal("ZAR"),
  timestamp: timeMs,
  checkoutId: z.string().optional(),
  referencedId: z.string().optional(),
  paymentBrand: z.string().optional(),
  "resultDetails.ConnectorTxID1": transactionId.optional().catch(undefined),
  "result.code": z.string(),
  "result.description": z.string().optional(),
});

/** A link's events are JSON. Checkout's, which Payment Links passes on, are forms. */
function fieldsOf(body: Uint8Array): Record<string, string> {
  const text = new TextDecoder().decode(body);
  try {
    return Object.fromEntries(Object.entries(JSON.parse(text)).map(([name, value]) => [name, String(value)]));
  } catch {
    return Object.fromEntries(new URLSearchParams(text));
  }
}

function reportOf(fields: Record<string, string>): Report | undefined {
  const event = checkoutEvent.safeParse(fields).data;
  if (!event) return undefined;
  const facts = { id: event.id, amountCents: event.amount, atMs: event.timestamp };
  const meaning = meaningOf(event["result.code"]);
  if (event.paymentType === "DB") {
    const id = (isApplePay(event.paymentBrand) && event["resultDetails.ConnectorTxID1"]) || event.id;
    return meaning === "success" ? { kind: "charge", ...facts, id, attemptId: event.checkoutId } : undefined;
  }
  const refund = { kind: "refund", ...facts, chargeId: event.referencedId } as const;
  if (meaning === "success") return { ...refund, status: "completed" };
  return meaning === "declined" ? { ...refund, status: "failed", detail: event["result.description"] } : undefined;
}

export function isUnsigned(headers: Record<string, string>, body: Uint8Array): boolean {
  return headers["x-webhook-signature"] === undefined && fieldsOf(body).signature === undefined;
}

export function readPeachWebhook(
  { webhook, secretToken }: PeachConfig,
  headers: Record<string, string>,
  body: Uint8Array,
): WebhookHint | undefined {
  const fields = fieldsOf(body);
  const recordIds = ID_FIELDS.flatMap((name) => fields[name] || []);
  // The timestamp's format is not documented, so its age is not checked. A repeat changes nothing.
  if (webhook && isSameSignature(signDelivery(webhook, headers, body), headers["x-webhook-signature"])) {
    return { eventId: headers["x-webhook-id"] ?? "", recordIds, report: reportOf(fields) };
  }
  // A body's own signature lets text move between fields, and payers are handed such bodies. So it is only a hint.
  const signature = secretToken && signFields(secretToken, fields);
  if (!signature || !isSameSignature(signature, fields.signature)) return undefined;
  return { eventId: signature.slice(0, 24), recordIds };
}
