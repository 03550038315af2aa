// What Stitch's files have said of one collection. They carry no order, so its status follows from the set alone.

/**
 * A REPLY says `accepted`, `rejected` or `duplicate`, and an OUTPUT any of the others. `unclear` is a word that is not
 * known.
 */
export type Said =
  | "accepted"
  | "rejected"
  | "duplicate"
  | "pending"
  | "collected"
  | "failed"
  | "unpaid"
  | "disputed"
  | "unclear";

/** With the reason that was given, which may be empty. */
export type Answers = Partial<Record<Said, string>>;

export interface Standing {
  status: "unknown" | "submitted" | "pending" | "completed" | "failed" | "reversed";
  detail?: string;
}

const MAY_PASS = new Set(["INSUFFICIENT_FUNDS", "BANK_ERROR"]);

export function standingBy(answers: Answers): Standing {
  const { accepted, rejected, duplicate, pending, collected, failed, unpaid, disputed, unclear } = answers;
  if (disputed !== undefined) return { status: "reversed", detail: "The customer disputed it." };
  if (unpaid !== undefined) return { status: "reversed", detail: unpaid || "UNPAID" };
  if (unclear !== undefined) return { status: "unknown", detail: `Stitch's answer is not a known one: ${unclear}` };
  if (collected !== undefined && failed !== undefined)
    return { status: "unknown", detail: "One of Stitch's files says that it was collected, and one that it failed." };
  if (collected !== undefined) return { status: "completed" };
  if (failed !== undefined) return { status: "failed", detail: failed || "FAILED" };
  if (pending !== undefined) return { status: "pending" };
  // A file that was sent twice is accepted once.
  if (accepted !== undefined) return { status: "submitted" };
  if (duplicate !== undefined)
    return { status: "unknown", detail: "Stitch had this line before, so it may have been collected." };
  return rejected === undefined ? { status: "unknown" } : { status: "failed", detail: rejected || "FAILED" };
}

/** Whether Stitch has shown that it holds the nonce, and so would refuse it again. */
export function hasUsedNonce(answers: Answers): boolean {
  return Object.keys(answers).some((said) => said !== "rejected");
}

/** Undefined unless the customer's bank surely turned it down, or took it back. */
export function banksReason(answers: Answers): string | undefined {
  const { unpaid, failed, disputed } = answers;
  if (standingBy(answers).status === "unknown") return undefined;
  return disputed === undefined ? (unpaid ?? failed) : "DISPUTED";
}

/** Any other reason, such as a closed account or a stop, needs the customer. */
export function mayPassWithTime(reason: string): boolean {
  return MAY_PASS.has(reason);
}
