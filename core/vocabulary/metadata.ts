import * as z from "zod";
import { maskOwnId, NOTHING_KNOWN } from "../privacy/masking.ts";
import { MAX_SENT_LENGTH } from "../values/text.ts";
import { nestedArguments, text } from "./inputs.ts";

const MOST_KEYS = 10;
const MAX_VALUE_LENGTH = 200;
const KEY = /^[A-Za-z][\w.-]{0,39}$/;
const VALUE = text(MAX_VALUE_LENGTH);

/** As pairs, so that no rule that goes by an argument's name can take a caller's key for one. */
export type Metadata = [key: string, value: string][];

/** It would come back masked, and so be of no use. */
function looksPrivate(given: string): boolean {
  return maskOwnId(given, NOTHING_KNOWN) !== given;
}

function toPairs(given: Record<string, unknown>): Metadata | string {
  const keys = Object.keys(given).toSorted();
  if (keys.length > MOST_KEYS) return `must have at most ${MOST_KEYS} keys`;
  const pairs: Metadata = [];
  for (const key of keys) {
    if (!KEY.test(key))
      return "must have keys of at most 40 letters, digits, dots, dashes or underscores, a letter first";
    const sent = given[key];
    const value = typeof sent === "string" && sent.length > MAX_SENT_LENGTH ? undefined : VALUE.safeParse(sent).data;
    if (value === undefined) return `must have values that are text of 1 to ${MAX_VALUE_LENGTH} characters`;
    if (looksPrivate(key) || looksPrivate(value)) {
      return "holds what looks like personal data or a secret. Send an id of your own, and keep the rest in your database";
    }
    pairs.push([key, value]);
  }
  return pairs;
}

export const metadata = nestedArguments.transform((given, context) => {
  const pairs = toPairs(given);
  if (typeof pairs !== "string") return pairs;
  context.addIssue({ code: "custom", message: pairs });
  return z.NEVER;
});
