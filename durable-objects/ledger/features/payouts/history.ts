import { and, desc, eq, sql } from "drizzle-orm";
import { DAY_MS } from "../../../../core/values/calendar.ts";
import { displayRands, sumCents, toCents } from "../../../../core/values/money.ts";
import { readPolicy } from "../../kernel/policy.ts";
import { prepared } from "../../kernel/prepared.ts";
import { stillCounts } from "../../lifecycle/duplicates.ts";
import { intents } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { loadIntent } from "../../lifecycle/store.ts";

// How a payout stands beside the payee's latest ones.

const MOST_LOOKED_AT = 12;
const FEWEST_FOR_A_HABIT = 2;
const TIMES_THE_LARGEST = 3;
// Two bills from one supplier in a day are ordinary.
const FEWEST_PARTS = 3;

const latestTo = prepared((db) =>
  db
    .select({
      id: intents.id,
      state: intents.state,
      amountCents: intents.amountCents,
      createdAtMs: intents.createdAtMs,
    })
    .from(intents)
    // A plus sign keeps SQLite off a column's index.
    .where(and(eq(intents.subjectId, sql.placeholder("payeeId")), eq(sql`+${intents.kind}`, "create_payout")))
    .orderBy(desc(intents.seq))
    .limit(MOST_LOOKED_AT),
);

export function historyWarnings(
  context: Lifecycle,
  payeeId: string,
  amountCents: number,
  payOn: string | undefined,
): string[] {
  const latest = latestTo(context.db).all({ payeeId });
  const sent = latest.filter(({ state }) => state === "executed");
  const largestCents = Math.max(0, ...sent.map((each) => each.amountCents));
  const isUnusual = sent.length >= FEWEST_FOR_A_HABIT && amountCents > TIMES_THE_LARGEST * largestCents;

  const others = latest
    .filter(({ state, createdAtMs }) => state !== "failed" && context.clock() < createdAtMs + DAY_MS)
    .map(({ id }) => loadIntent(context, id))
    .filter((other) => other.preview.pay_on === payOn && stillCounts(context, other, DAY_MS));
  const togetherCents = sumCents(others) + amountCents;
  const isOverLimit = others.length > 0 && togetherCents > toCents(readPolicy(context).money_out.per_payment_zar);
  const isInParts = isOverLimit || others.length + 1 >= FEWEST_PARTS;
  // Older ones may lie beyond those that were read.
  const atLeast = latest.length === MOST_LOOKED_AT ? "at least " : "";

  return [
    isUnusual &&
      `This is far more than this payee's recent payouts, of which the largest was ${displayRands(largestCents)}.`,
    isInParts &&
      `This makes ${atLeast}${others.length + 1} payouts to this payee within a day, for ${displayRands(togetherCents)} together. It may be one large payment in parts.`,
  ].filter((warning) => typeof warning === "string");
}
