import * as z from "zod";
import { errorText, freeText, personalNumber, plain } from "../../privacy/fields.ts";
import { day, id, oneOf, text } from "../../vocabulary/inputs.ts";
import { intentResult } from "../../vocabulary/intent.ts";
import { FILE_COLUMNS, FILE_FORMATS, type FileColumn, MOST_FILE_COLUMNS } from "../../vocabulary/payment-file.ts";
import { MAX_BATCH_LINES } from "../tools/payouts.ts";
import { done, nothing, type OperatorAction } from "./action.ts";
import { oneIntent } from "./intents.ts";

const layout = z.object({
  format: z.enum(FILE_FORMATS),
  columns: z.array(plain).optional(),
  headings: plain.optional(),
});

const HEADINGS = /^[A-Za-z0-9][\w ()./-]*(?:, ?[A-Za-z0-9][\w ()./-]*)*$/;

function canPay({ format, columns = [] }: { format: string; columns?: FileColumn[] }): boolean {
  return (
    format !== "template" ||
    (columns.includes("account_number") && (columns.includes("amount") || columns.includes("cents")))
  );
}

const payout = z.object({
  intent_id: plain,
  name: freeText,
  account_number: personalNumber,
  amount_zar: plain,
  reference: freeText,
  date: plain,
  /** It waited in a backup, and may be in a file that the restore lost. */
  is_file_lost: z.boolean().optional(),
});
export type FiledPayout = z.infer<typeof payout>;
const oneLine = z.strictObject({ line_id: id });

export const paymentFileActions = {
  get_file_layout: {
    route: "GET /file-layout",
    description: "How payment files are written.",
    authority: "look",
    input: nothing,
    output: layout,
  },
  set_file_layout: {
    route: "PUT /file-layout",
    description: "Sets that. A `template` has its `columns` in order, and may have a first row of `headings`.",
    authority: "act",
    input: z
      .strictObject({
        format: oneOf(FILE_FORMATS),
        columns: z.array(oneOf(FILE_COLUMNS)).max(MOST_FILE_COLUMNS).optional(),
        headings: text(300)
          .refine((row) => HEADINGS.test(row), "must be plain words with commas between them")
          .optional(),
      })
      .refine(canPay, { path: ["columns"], error: "must have the payee's account number and the amount" })
      .refine(({ columns, headings }) => !columns || !headings || headings.split(",").length === columns.length, {
        path: ["headings"],
        error: "must have one heading for each column",
      }),
    output: layout,
  },
  get_files: {
    route: "GET /intents/:intent_id/files",
    description: "For a payout or a run from the business's own bank: its files, and what the next would hold.",
    authority: "look",
    input: oneIntent,
    output: z.object({
      intent_id: plain,
      format: z.enum(FILE_FORMATS),
      next: z.object({ date: plain, count: z.number(), amount_zar: plain }).optional(),
      /** Why there is no next one yet, although some lines wait. */
      why_not_yet: errorText.optional(),
      files: z.array(
        z.object({
          file_id: plain,
          date: plain,
          count: z.number(),
          amount_zar: plain,
          downloads: z.number(),
          /** With each, the debits on a statement that have its amount or its reference, and are taken for nothing yet. */
          open: z.array(
            payout.extend({
              debits: z.array(z.object({ line_id: plain, amount_zar: plain, date: plain, reference: freeText })),
            }),
          ),
        }),
      ),
    }),
  },
  download_file: {
    route: "POST /intents/:intent_id/file",
    fileOut: true,
    description:
      "Sends what is approved and ready [by file](../owner/paying.md#from-your-own-bank), which is the body. If nothing is, or with `file_id`, it gives an earlier file's unpaid lines again, and the header `randgate-warning`. With `date`, it gives no other day's file. A [collection run](../owner/debit-orders.md) has the same file each time.",
    authority: "act",
    input: oneIntent.extend({ file_id: id.optional(), date: day.optional() }),
    // Whole accounts, as `reveal_accounts` has.
    output: z.object({
      file: plain,
      file_name: plain,
      /** Absent for a collection run, whose `lines` are empty. */
      format: z.enum(FILE_FORMATS).optional(),
      date: plain,
      amount_zar: plain,
      warning: plain.optional(),
      lines: z.array(
        z.object({
          name: plain,
          bank: plain,
          account_number: plain,
          branch_code: plain,
          amount: plain,
          reference: plain,
          own_reference: plain,
        }),
      ),
    }),
  },
  withdraw_payouts: {
    route: "POST /payouts/withdraw",
    description: "Records that these lines of a file were never imported or paid, so that they can be asked for again.",
    authority: "approve",
    input: z.strictObject({ intent_ids: z.array(id).min(1, "needs at least one").max(MAX_BATCH_LINES) }),
    output: done,
  },
  list_payouts_for_line: {
    description: "The payouts by file that a statement's line stands for, and those that it could.",
    authority: "look",
    input: oneLine,
    output: z.object({ shown: z.array(payout), possible: z.array(payout) }),
  },
  match_payout: {
    route: "POST /bank-lines/:line_id/payout",
    description:
      "Says that a debit is this payout by file, with the rest of its file if it is their total, or that a credit is its return.",
    authority: "act",
    input: oneLine.extend({ intent_id: id }),
    output: intentResult,
  },
  unmatch_payouts: {
    route: "DELETE /bank-lines/:line_id/payout",
    description: "Says that a line is not the payouts that it was taken for.",
    authority: "act",
    input: oneLine,
    output: done,
  },
} satisfies Record<string, OperatorAction>;
