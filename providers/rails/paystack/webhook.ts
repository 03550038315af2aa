import { createHmac, timingSafeEqual } from "node:crypto";
import * as z from "zod";
import { MINUTE_MS, SECOND_MS } from "../../../core/values/calendar.ts";
import { tryJson } from "../../../core/vocabulary/try-json.ts";
import type { WebhookHint } from "../contract/rail.ts";
import type { PaystackConfig } from "./config.ts";
import { linkInMetadata, referenceAlias, transactionId } from "./records.ts";

const TOLERANCE_MS = 5 * MINUTE_MS;

function eventOf<Data>(subject: string, data: z.ZodType<Data>): z.ZodType<Data> {
  return z.object({ event: z.string().startsWith(`${subject}.`), data }).transform((event) => event.data);
}

const recordIds = z.union([
  eventOf("paymentrequest", z.object({ request_code: z.string() })).transform((data) => [data.request_code]),
  eventOf("transfer", z.object({ transfer_code: z.string() })).transform((data) => [data.transfer_code]),
  eventOf("refund", z.object({ transaction_reference: referenceAlias })).transform((data) => [
    data.transaction_reference,
  ]),
  eventOf("charge.dispute", z.object({ transaction: z.object({ id: transactionId }) })).transform((data) => [
    data.transaction.id,
  ]),
  eventOf("charge", z.object({ id: transactionId, metadata: linkInMetadata })).transform(({ id, metadata: linkId }) =>
    linkId ? [id, linkId] : [id],
  ),
]);

function sign(key: string, prefix: string, body: Uint8Array): Buffer {
  return createHmac("sha512", key).update(prefix).update(body).digest();
}

function matches(expected: Buffer, given = ""): boolean {
  return /^[\da-f]{128}$/i.test(given) && timingSafeEqual(expected, Buffer.from(given, "hex"));
}

/** `t=<seconds>,v1=<key id>:<hex>`, with a `v1` for each secret that is in use. */
function isSignedLately(secret: string, header: string, body: Uint8Array, nowMs: number): boolean {
  const fields = header.split(",").map((field) => field.trim());
  const seconds = fields.find((field) => field.startsWith("t="))?.slice("t=".length);
  if (!(Math.abs(nowMs - Number(seconds) * SECOND_MS) <= TOLERANCE_MS)) return false;
  const expected = sign(secret, `${seconds}.`, body);
  return fields.some((field) => field.startsWith("v1=") && matches(expected, field.split(":").at(-1)));
}

/** Everything that an event tells can be read back, so none is believed. */
export function readPaystackWebhook(
  { secretKey, webhookSecret }: PaystackConfig,
  headers: Record<string, string>,
  body: Uint8Array,
  nowMs: number,
): WebhookHint | undefined {
  const isSigned =
    matches(sign(secretKey, "", body), headers["x-paystack-signature"]) ||
    (webhookSecret !== undefined && isSignedLately(webhookSecret, headers["paystack-signature"] ?? "", body, nowMs));
  if (!isSigned) return undefined;
  return {
    // An event has no id. This one is keyed, since it goes into the chain and the body can hold an account number.
    eventId: sign(secretKey, "event id ", body).toString("hex", 0, 12),
    recordIds: recordIds.safeParse(tryJson(new TextDecoder().decode(body))).data ?? [],
  };
}
