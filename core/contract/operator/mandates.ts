import * as z from "zod";
import { plain } from "../../privacy/fields.ts";
import { id } from "../../vocabulary/inputs.ts";
import { listedMandate, mandateOperations, memberLabel } from "../tools/mandates.ts";
import { done, nothing, type OperatorAction, pageNumber } from "./action.ts";
import { oneIntent } from "./intents.ts";

const { list_mandates, list_collections } = mandateOperations;

export const mandateActions = {
  list_mandates: {
    route: "GET /mandates",
    description: "As the tool of that name.",
    authority: "look",
    input: list_mandates.input,
    output: list_mandates.output,
  },
  list_members: {
    description: "A page of the mandates that match, with the totals of them all.",
    authority: "look",
    input: z.strictObject({
      search: list_mandates.input.shape.search,
      status: list_mandates.input.shape.status,
      page: pageNumber,
    }),
    output: z.object({
      items: z.array(listedMandate),
      page: z.number(),
      pages: z.number(),
      totals: list_mandates.output.shape.totals.omit({ covers: true }),
    }),
  },
  get_mandate: {
    description: "One mandate, as the rail last reported it.",
    authority: "look",
    input: z.strictObject({ mandate_id: id }),
    output: listedMandate,
  },
  list_due_days: {
    route: "GET /collections/due",
    description: "The days for which a collection run can be asked, each with what it would take.",
    authority: "look",
    input: nothing,
    output: z.object({ items: z.array(z.object({ date: plain, count: z.number(), amount_zar: plain })) }),
  },
  label_mandate: {
    route: "PUT /mandates/:mandate_id/label",
    description: "Sets what a member is listed as. To erase it, give the mandate's `intent_id` as a `customer_id`.",
    authority: "act",
    input: z.strictObject({ mandate_id: id, label: memberLabel }),
    output: done,
  },
  list_collections: {
    route: "GET /collections",
    description: "As the tool of that name.",
    authority: "look",
    input: list_collections.input,
    output: list_collections.output,
  },
  get_collection_run: {
    description: "What can be done next about a collection run.",
    authority: "look",
    input: oneIntent,
    output: z.object({
      has_file: z.boolean(),
      /** The last day on which its file can be made. */
      last_file_day: plain,
      /** Of the lines that can be withdrawn. */
      unanswered: z.object({ count: z.number(), amount_zar: plain }),
      /** With the days between which a retry can take them all. */
      retry: z.object({ count: z.number(), amount_zar: plain, from: plain, to: plain }).optional(),
    }),
  },
  withdraw_collections: {
    route: "POST /intents/:intent_id/withdraw",
    description:
      "Records that Stitch never collected a run's lines whose outcome is unknown, or this one line, so that they can be tried again.",
    authority: "approve",
    input: oneIntent,
    output: done,
  },
} satisfies Record<string, OperatorAction>;
