import * as z from "zod";

// The types of string that may leave Randgate. `release` masks each by the type declared here.

export type Mask =
  | "none"
  | "free_text"
  | "own_id"
  | "error_text"
  | "claimed_id"
  | "claimed_amount"
  | "number"
  | "person_name";
export const masks = z.registry<{ mask: Mask }>();

function maskedAs(mask: Mask): z.ZodString {
  return z.string().register(masks, { mask });
}

/** Ids, amounts, times and Randgate's own words. */
export const plain = maskedAs("none");
/** Written by an agent, a payer or a shop. */
export const freeText = maskedAs("free_text");
/** What a caller keeps with a request, and must get back as it was. */
export const ownId = maskedAs("own_id");
/** A failure's text, which may quote anything. */
export const errorText = maskedAs("error_text");
/** What a caller passed as an id. It may be anything else. */
export const claimedId = maskedAs("claimed_id");
/** What a caller passed as an amount. */
export const claimedAmount = maskedAs("claimed_amount");
/** An account, ID, passport, tax or phone number. */
export const personalNumber = maskedAs("number");
export const personName = maskedAs("person_name");
