import * as z from "zod";
import { plain } from "../../privacy/fields.ts";
import { day, integer, text } from "../../vocabulary/inputs.ts";

export const pageArguments = {
  limit: integer(1, 500).default(20).describe("Page size."),
  cursor: z.string().optional().describe("The last next_cursor. Keep the same filters."),
};

export const searchText = text(100).optional().describe("Any part of a reference or a name.");

const listArguments = {
  from: day.optional().describe("First SAST day of creation, as YYYY-MM-DD."),
  to: day.optional().describe("Last SAST day of creation."),
  ...pageArguments,
};

export function listInput<Filters extends z.ZodRawShape>(
  filters: Filters,
): z.ZodObject<Filters & typeof listArguments, z.core.$strict> {
  return inOrder(z.strictObject({ ...filters, ...listArguments }));
}

/** For arguments with a first and a last day. */
export function inOrder<Schema extends z.ZodObject>(schema: Schema): Schema {
  return schema.refine(
    (input) => {
      const { from, to } = input as { from?: string; to?: string };
      return from === undefined || to === undefined || from <= to;
    },
    { path: ["to"], error: "must not be before the first day" },
  );
}

export const nextCursor = plain.nullable();

/** Totals always say whether they stand for every match or only for the page in hand. */
export const covers = z.enum(["all_matches", "this_page"]);
