import * as z from "zod";
import { freeText, plain } from "../privacy/fields.ts";
import type { Environment } from "../values/environment.ts";
import { settled } from "./intent.ts";
import { payee } from "./payee.ts";

/** All that the holder of a remittance advice's address sees. */
export const remittance = z.object({
  business: freeText.optional(),
  payee: payee.pick({ name: true, bank: true, account_number: true }),
  /** What really left. */
  amount_zar: plain,
  /** Only where that is another sum. */
  approved_zar: plain.optional(),
  paid_on: plain,
  /** Who says that it was paid. */
  source: z.enum(["provider", "statement", "person"]),
  has_come_back: z.boolean(),
  reference: freeText,
  statement_reference: freeText.optional(),
  settles: z.array(settled),
});
export type Remittance = z.infer<typeof remittance>;

export function remittancePath(environment: Environment, intentId: string, token: string): string {
  return `/remittance/${environment}/${intentId}/${token}`;
}
