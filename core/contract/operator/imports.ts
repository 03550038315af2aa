import * as z from "zod";
import { freeText, plain } from "../../privacy/fields.ts";
import { id, oneOf, text } from "../../vocabulary/inputs.ts";
import { intentResult } from "../../vocabulary/intent.ts";
import { payOptions } from "../tools/payouts.ts";
import { done, nothing, type OperatorAction } from "./action.ts";

const IMPORT_KINDS = ["run", "invoices", "statement", "mandates", "collection_results"] as const;
export type ImportKindName = (typeof IMPORT_KINDS)[number];

// A draft quotes its file and masks nothing, so it is only for those who may see whole accounts.

const choice = z.object({ value: plain, label: plain });
const question = z.object({
  id: plain,
  text: plain,
  choices: z.array(choice),
  /** A box to type in, in place of a choice. */
  typed: z.object({ id: plain, label: plain, text: plain }).optional(),
  answer: plain.optional(),
});

/** Each kind has its own of these. */
const draftedRow = z
  .object({
    name: plain,
    bank: plain,
    account_number: plain,
    amount_zar: plain,
    reference: plain,
    /** The business day on which it is paid, if that is a later one. */
    pay_on: plain,
    number: plain,
    customer: plain,
    due_date: plain,
    outstanding_zar: plain,
    date: plain,
    description: plain,
    /** What confirming does with it, where that is not plain. */
    becomes: plain,
  })
  .partial()
  .extend({ row: z.number() });
export type DraftedRow = z.infer<typeof draftedRow>;

const outline = z.object({ import_id: plain, kind: z.enum(IMPORT_KINDS), name: freeText, expires_at: plain });

export const importDraft = outline.extend({
  /** There are rows, and nothing is left to ask or mend. */
  ready: z.boolean(),
  summary: plain,
  /** Names this reading of the file, for `confirm`. */
  reading: plain,
  questions: z.array(question),
  /** Questions whose answer was given, remembered or presumed. It can still be changed. */
  answered: z.array(question),
  problems: z.array(
    z.object({
      id: plain,
      row: z.number(),
      /** Null if the whole row is to be typed again. */
      field: plain.nullable(),
      name: plain,
      text: plain,
      message: plain,
      intent_id: plain.optional(),
    }),
  ),
  rows: z.array(draftedRow),
  left_out: z.array(
    z.object({
      row: z.number(),
      name: plain,
      amount_zar: plain.nullable(),
      why: plain,
      intent_id: plain.optional(),
      invoice_id: plain.optional(),
      /** It was left out by hand, and can be put back. */
      by_owner: z.boolean().optional(),
    }),
  ),
  /** Titles, headings, totals and notes, and rows that wait for an answer. */
  other_rows: z.array(z.object({ row: z.number(), is: plain, text: plain })),
  mends: z.array(z.object({ id: plain, row: z.number(), field: plain.nullable(), was: plain, text: plain })),
  /** What confirming does, beyond the rows. */
  consequences: z.array(plain),
  notes: z.array(plain),
  heading_row: z.number().nullable(),
  layout: plain.nullable(),
  columns: z.array(
    z.object({
      id: plain,
      letter: plain,
      heading: plain,
      hidden: z.boolean(),
      meaning: plain.nullable(),
      values: z.array(plain),
    }),
  ),
  meanings: z.array(choice),
});
export type ImportDraft = z.infer<typeof importDraft>;

/** For results of collections too, which have only the first two. */
const importedStatement = z.object({
  added: z.number(),
  already_known: z.number(),
  matched: z.number().optional(),
  suggested: z.number().optional(),
});
export type ImportedStatement = z.infer<typeof importedStatement>;

/** The one or the other. */
const confirmedImport = intentResult.extend(importedStatement.shape).partial();

const oneImport = z.strictObject({ import_id: id });
const importName = text(100).optional();

export const importActions = {
  start_import: {
    route: "POST /imports",
    fileIn: "content",
    description:
      "Reads a file into a [draft](../developer/files.md#uploads), and changes nothing else. The file is the body, and `kind` is `run`, `invoices`, `statement`, `mandates` or `collection_results`.",
    authority: "act",
    input: z.strictObject({
      kind: oneOf(IMPORT_KINDS),
      name: importName,
      /** For a run. */
      ...payOptions,
      /** The same key and file give the same draft. */
      idempotency_key: text(200).optional(),
      content: z.union([z.string(), z.instanceof(Uint8Array)], "is missing: choose a file, or paste its cells"),
    }),
    output: importDraft,
  },
  list_imports: {
    route: "GET /imports",
    description: "Lists the drafts that have not been confirmed.",
    authority: "act",
    input: nothing,
    output: z.object({ items: z.array(outline) }),
  },
  get_import: {
    route: "GET /imports/:import_id",
    description: "Returns a draft, as it reads now.",
    authority: "act",
    input: oneImport,
    output: importDraft,
  },
  answer_import: {
    route: "PATCH /imports/:import_id",
    description:
      "Answers questions and mends problems. `answers` is a list of `{id, value}`; `row.5` takes `leave_out` or `keep`.",
    authority: "act",
    input: oneImport.extend({
      name: importName,
      answers: z.array(z.strictObject({ id: z.string(), value: z.string() })).default([]),
    }),
    output: importDraft,
  },
  confirm_import: {
    route: "POST /imports/:import_id/confirm",
    description:
      "Proposes a draft that is ready, once, or for a statement or results adds what is new. It is refused if the draft no longer reads as it did.",
    authority: "act",
    input: oneImport.extend({ reading: id.optional() }),
    output: confirmedImport,
  },
  discard_import: {
    route: "DELETE /imports/:import_id",
    description: "Destroys a draft.",
    authority: "act",
    input: oneImport,
    output: done,
  },
} satisfies Record<string, OperatorAction>;
