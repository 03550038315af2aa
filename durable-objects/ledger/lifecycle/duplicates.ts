import { and, desc, eq, gt, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { DAY_MS } from "../../../core/values/calendar.ts";
import { type IntentKindName, isIn, OPEN_STATES } from "../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { prepared } from "../kernel/prepared.ts";
import { stageOf } from "../records/statuses.ts";
import { recordOf } from "../records/store.ts";
import type { Draft, ProposalInput } from "./kind.ts";
import { isStranded } from "./progress.ts";
import { hasHiddenReference } from "./references.ts";
import { type Intent, intents } from "./schema.ts";
import type { Lifecycle } from "./services.ts";
import { loadIntent } from "./store.ts";

const AFTER_SETTLING_MS = DAY_MS;

// One is enough to refuse, and a group of equal lines must not read each of the last group's for each of its own.
const MOST_MATCHES = 20;

/** Finds the latest intents that were stored under a key. Their time of rest lets it pass over what is long finished, unread. */
function storedUnder(
  column: SQLiteColumn,
  most: number,
): (context: Lifecycle, kind: IntentKindName, key: string, sinceMs: number) => Intent[] {
  const select = prepared((db) =>
    db
      .select({ id: intents.id })
      .from(intents)
      .where(and(eq(column, sql.placeholder("digest")), gt(intents.restedAtMs, sql.placeholder("sinceMs"))))
      .orderBy(desc(intents.restedAtMs), desc(intents.seq))
      .limit(most),
  );
  return (context, kind, key, sinceMs) =>
    select(context.db)
      .all({ digest: digestOf(context, kind, key), sinceMs })
      .map(({ id }) => loadIntent(context, id))
      // To a caller who may only read, a match would confirm a guess at what is masked.
      .filter((earlier) => !context.echo || !hasHiddenReference(context, earlier));
}

const underDuplicateKey = storedUnder(intents.duplicateDigest, MOST_MATCHES);
const underOtherKey = storedUnder(intents.otherDuplicateDigest, MOST_MATCHES);
// For a group's lines, each of which may be any one of these. They ask once for each key.
export const allUnderDuplicateKey = storedUnder(intents.duplicateDigest, -1);
export const allUnderOtherKey = storedUnder(intents.otherDuplicateDigest, -1);

function digestOf({ keyring }: Lifecycle, kind: IntentKindName, key: string): string {
  return keyring.shortDigest("duplicate", `${kind} ${key}`);
}

type Keys = Pick<Draft<unknown>, "duplicateKey" | "otherDuplicate" | "repeatRules">;

/**
 * The digests under which a proposal is stored, and the earlier intents that it may be repeating, the latest first.
 * Those that failed are among them: they refuse nothing, but a person is told. So they are if one `hasBounced`.
 */
export function findDuplicates(
  context: Lifecycle,
  kind: IntentKindName,
  { duplicateKey, otherDuplicate: other, repeatRules }: Keys,
  duplicateWindowMs: number,
  { isRepeatJudged }: ProposalInput,
): { digests: Pick<Intent, "duplicateDigest" | "otherDuplicateDigest">; duplicates: Intent[]; hasBounced: boolean } {
  let hasBounced = false;
  const matching = (under: typeof underOtherKey, key: string, windowMs: number): Intent[] => {
    const found = under(context, kind, key, context.clock() - Math.max(windowMs, AFTER_SETTLING_MS));
    hasBounced ||= found.some((earlier) => recordOf(context, earlier)?.status === "failed");
    return found.filter((earlier) => stillCounts(context, earlier, windowMs));
  };
  // Those that are apart must not crowd out one that is not.
  const underOwnKey = repeatRules && !isRepeatJudged ? allUnderDuplicateKey : underDuplicateKey;
  const matches = [
    ...matching(underOwnKey, duplicateKey, duplicateWindowMs)
      .filter((earlier) => earlier.state === "failed" || !repeatRules?.isApart(earlier))
      .slice(0, MOST_MATCHES),
    ...(repeatRules?.others ?? []),
    ...(other?.keys.flatMap((key) => matching(underOtherKey, key, other.windowMs)) ?? []),
    ...(other?.failedKeys
      ?.flatMap((key) => matching(underOtherKey, key, other.windowMs))
      .filter(({ state }) => state === "failed") ?? []),
  ];
  return {
    digests: {
      duplicateDigest: digestOf(context, kind, duplicateKey),
      otherDuplicateDigest: other ? digestOf(context, kind, other.storedKey) : null,
    },
    hasBounced,
    duplicates: [...new Map(matches.map((match) => [match.seq, match])).values()].toSorted((a, b) => b.seq - a.seq),
  };
}

/** The latest intents for the same thing, under the same reference. */
export function earlierTries({ db }: Pick<Lifecycle, "db">, intent: Intent, sinceMs: number): string[] {
  return db
    .select({ id: intents.id, preview: intents.preview })
    .from(intents)
    .where(and(eq(intents.duplicateDigest, intent.duplicateDigest), gt(intents.restedAtMs, sinceMs)))
    .orderBy(desc(intents.restedAtMs))
    .limit(MOST_MATCHES)
    .all()
    .filter(({ id, preview }) => id !== intent.id && preview.reference === intent.preview.reference)
    .map(({ id }) => id);
}

export function stillCounts(context: Lifecycle, intent: Intent, windowMs: number): boolean {
  const { state, executedAtMs } = intent;
  if (state === "failed" && intent.firstSentAtMs !== null) {
    return intent.isWrittenOff || context.clock() < intent.firstSentAtMs + Math.max(windowMs, AFTER_SETTLING_MS);
  }
  if (state !== "executed" || executedAtMs === null) return isIn(OPEN_STATES, state) && !isStranded(context, intent);
  const record = recordOf(context, intent);
  if (stageOf(record) === "void") return false;
  const untilMs = Math.max(executedAtMs + windowMs, (record?.changedAtMs ?? 0) + AFTER_SETTLING_MS);
  return stageOf(record) === "open" || context.clock() < untilMs;
}

export function duplicateWarnings(duplicates: Intent[], isDeclared: boolean): string[] {
  const failed = duplicates.filter(({ state }) => state === "failed");
  return [
    failed.length < duplicates.length &&
      `This matches an earlier request.${isDeclared ? " Whoever asked says that it is not a duplicate." : ""}`,
    failed.some(({ isWrittenOff }) => isWrittenOff) &&
      "A person recorded an earlier attempt at this as not sent, which the rail has not confirmed. If it was sent after all, this does it twice.",
    failed.some(({ isWrittenOff }) => !isWrittenOff) &&
      "An earlier attempt at this failed. See why before it goes again.",
  ].filter((warning) => typeof warning === "string");
}

export function refuseIfDuplicate(
  duplicates: Intent[],
  notDuplicateOf: string | undefined,
  { repeatRules }: Keys,
): Refusal | undefined {
  const latest = duplicates.find(({ state }) => state !== "failed");
  if (!latest || latest.id === notDuplicateOf) return undefined;
  const message =
    `This looks like a repeat of ${latest.id}, whose state is ${latest.state}. ${repeatRules?.explain(latest) ?? ""}`.trim();
  return new Refusal("DUPLICATE_SUSPECTED", message, { intent_id: latest.id, state: latest.state });
}
