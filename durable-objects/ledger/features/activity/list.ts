import { eq } from "drizzle-orm";
import type { Freshness, MovementType } from "../../../../core/books/movement.ts";
import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import type { IntentKindName } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { openCursor, sealCursor } from "../../kernel/paging.ts";
import type { Caller } from "../../kernel/services.ts";
import { textSearch } from "../../kernel/text-search.ts";
import { intents as table } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { referenceDigest } from "../../lifecycle/store.ts";
import { findMovements, type MovementRow, outcomeOfMovement, positionOf, showMovement } from "../books/index.ts";
import { findIntents, outlineIntent, queriesFor } from "../intents/index.ts";

type Input = ActionInput<"list_activity">;

/** Where each of the two lists goes on. Null once it has ended. */
interface Position {
  intents?: string | null;
  movements?: string | null;
}

/** What moved without Randgate is filtered as the request that would have moved it. */
const TYPES: Partial<Record<IntentKindName, MovementType>> = {
  create_payment: "payment",
  initiate_refund: "refund",
  create_payout: "payout",
};

/** Whether any money that moved without Randgate could pass these filters. */
export function reachesOutside({ operation, outcome = "paid" }: Input): boolean {
  return (operation === undefined || operation in TYPES) && (outcome === "paid" || outcome === "returned");
}

export function listActivity(
  context: Lifecycle,
  caller: Caller,
  input: Input,
): Omit<ActionOutput<"list_activity">, keyof Freshness> | Refusal {
  const opened = openCursor(context, "activity", input.cursor);
  if (opened instanceof Refusal) return opened;
  const from = JSON.parse(opened ?? "{}") as Position;
  const wanted = input.limit + 1;
  const requests =
    from.intents === null ? undefined : findIntents(context, caller, input, { wanted, after: from.intents });
  const hasText = textSearch(context, input.search);
  // A link's request does not know who paid it, so a search for the payer finds its money instead.
  const isFoundOnlyHere = ({ type, reference }: MovementRow): boolean => type === "payment" && !hasText([reference]);
  const isOutside = (row: MovementRow): boolean =>
    (row.intentId === null || isFoundOnlyHere(row)) &&
    row.type !== "fee" &&
    (input.operation === undefined || TYPES[input.operation] === row.type) &&
    (input.outcome === undefined || input.outcome === outcomeOfMovement(context, row));
  const outside =
    from.movements === null || !reachesOutside(input)
      ? undefined
      : findMovements(context, input, {
          wanted,
          after: from.movements,
          isMatch: isOutside,
          rowsEach: input.outcome ? 2 : 1,
        });

  const rows = [
    ...(requests?.matches ?? []).map((intent) => ({ atMs: intent.createdAtMs, intent, movement: undefined })),
    ...(outside?.matches ?? []).map((movement) => ({ atMs: movement.atMs, intent: undefined, movement })),
  ];
  const shown = rows.toSorted((a, b) => b.atMs - a.atMs).slice(0, input.limit);
  const [intents, movements] = [
    shown.flatMap(({ intent }) => intent ?? []),
    shown.flatMap(({ movement }) => movement ?? []),
  ];
  // A whole reference has an index, so it is found however far back it is.
  const { search } = input;
  const lastSeq = requests?.stoppedAt?.seq;
  if (search !== undefined && opened === undefined && lastSeq !== undefined && shown.length < input.limit) {
    const queries = queriesFor(context, caller, input, [eq(table.referenceDigest, referenceDigest(context, search))]);
    const older = findIntents(
      context,
      caller,
      input,
      { wanted: input.limit - shown.length, after: String(lastSeq) },
      queries,
    );
    shown.push(...older.matches.map((intent) => ({ atMs: intent.createdAtMs, intent, movement: undefined })));
  }
  const next = {
    intents: positionAfter(requests, intents, from.intents, ({ seq }) => String(seq)),
    movements: positionAfter(outside, movements, from.movements, positionOf),
  };
  return {
    items: shown.map(({ intent, movement }) => ({
      intent: intent && outlineIntent(context, caller, intent),
      movement: movement && { ...showMovement(context, movement), outcome: outcomeOfMovement(context, movement) },
    })),
    next_cursor:
      next.intents === null && next.movements === null ? null : sealCursor(context, "activity", JSON.stringify(next)),
  };
}

function positionAfter<Row>(
  found: { matches: Row[]; stoppedAt?: Row } | undefined,
  shown: Row[],
  before: string | null | undefined,
  positionOfRow: (row: Row) => string,
): string | null | undefined {
  if (!found) return null;
  const hasUnshown = shown.length < found.matches.length;
  const last = hasUnshown ? found.matches[shown.length - 1] : found.stoppedAt;
  if (last) return positionOfRow(last);
  return hasUnshown ? before : null;
}
