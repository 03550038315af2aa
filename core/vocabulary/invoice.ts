import * as z from "zod";
import { freeText, plain } from "../privacy/fields.ts";
import type { Environment } from "../values/environment.ts";

export const MAX_INVOICES = 500;

/** The approver of an invoice's pay links. It stands for the people who approved the invoice. */
export const INVOICE_APPROVAL = "invoice_approval";

export const INVOICE_STATUSES = ["unpaid", "part_paid", "paid", "overpaid", "written_off", "void"] as const;
export type InvoiceStatus = (typeof INVOICE_STATUSES)[number];

export const RECORDED_METHODS = ["eft", "cash", "write_off"] as const;

/** `earlier` had been paid by the time that the invoice was imported. `given_back` is an overpayment, and is negative. */
export const PAYMENT_METHODS = [...RECORDED_METHODS, "link", "statement", "earlier", "given_back"] as const;
export type PaymentMethod = (typeof PAYMENT_METHODS)[number];

export const invoice = z.object({
  invoice_id: plain,
  number: freeText,
  customer: freeText,
  due_date: plain,
  amount_zar: plain,
  /** What is still owed. It is never negative. */
  balance_zar: plain,
  overpaid_zar: plain.optional(),
  /** Recorded as paid, and not yet seen on a bank statement. */
  unseen_zar: plain.optional(),
  status: z.enum(INVOICE_STATUSES),
  days_overdue: z.number().optional(),
  url: plain,
});
export type InvoiceView = z.infer<typeof invoice>;

/** What is owed, by how late it is. */
export const ageing = z.object({
  balance_zar: plain,
  open_count: z.number(),
  not_due_zar: plain,
  days_1_to_30_zar: plain,
  days_31_to_60_zar: plain,
  days_61_to_90_zar: plain,
  over_90_days_zar: plain,
  overpaid_zar: plain,
});
export type Ageing = z.infer<typeof ageing>;

/** All that whoever has an invoice's address sees. The account is the business's own, and is whole. */
export const publicInvoice = z.object({
  business: freeText.optional(),
  ...invoice.pick({
    number: true,
    due_date: true,
    amount_zar: true,
    balance_zar: true,
    overpaid_zar: true,
  }).shape,
  /** Its `status`, a name that the reply has a use for. */
  standing: z.enum(INVOICE_STATUSES),
  /** A payment by link has been made, and its money has yet to arrive. */
  is_arriving: z.boolean(),
  can_pay_online: z.boolean(),
  eft: z.object({ name: plain, bank: plain, account_number: plain }).optional(),
});
export type PublicInvoice = z.infer<typeof publicInvoice>;

export function invoicePath(environment: Environment, token: string): string {
  return `/invoice/${environment}/${token}`;
}
