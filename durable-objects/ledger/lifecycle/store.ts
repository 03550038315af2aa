import { and, asc, eq, gt, inArray, lte, sql, type SQL } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { CATALOG } from "../../../core/contract/tools/catalog.ts";
import { referenceKey } from "../../../core/values/text.ts";
import {
  INTENT_KINDS,
  type IntentKindName,
  type IntentState,
  isIn,
  toolOf,
  WAITING_STATES,
} from "../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { placeholders, prepared } from "../kernel/prepared.ts";
import type { Caller, Kernel } from "../kernel/services.ts";
import { type Intent, intents } from "./schema.ts";

type Services = Pick<Kernel, "db" | "keyring">;

/** Finds intents by the value of one indexed column. */
function intentsBy(column: SQLiteColumn): (context: Services, value: string) => Intent[] {
  const select = prepared((db) =>
    db
      .select()
      .from(intents)
      .where(eq(column, sql.placeholder("value"))),
  );
  return ({ db }, value) => select(db).all({ value });
}

const byId = intentsBy(intents.id);
export const intentsAbout = intentsBy(intents.subjectId);
export const intentsWithNonce = intentsBy(intents.nonce);

export function selectIntent(context: Services, intentId: string): Intent | undefined {
  return byId(context, intentId)[0];
}

/** For an id that is known to exist. Read it again after every await. */
export function loadIntent(context: Services, intentId: string): Intent {
  const intent = selectIntent(context, intentId);
  if (!intent) throw new Error("An intent has vanished");
  return intent;
}

/** For an id that a caller gave. */
export function findIntent(context: Services, caller: Caller, intentId: string): Intent | Refusal {
  const intent = selectIntent(context, intentId);
  if (!intent) return new Refusal("NOT_FOUND", "There is no such intent.", { field: "intent_id" });
  return refuseIfOutsideToolsets(caller, intent.kind) ?? intent;
}

/** An intent belongs to the toolset of the tool that proposes it. */
export function kindsVisibleTo({ toolsets }: Caller): IntentKindName[] {
  return INTENT_KINDS.filter((kind) => toolsets?.includes(CATALOG[toolOf(kind)].toolset) ?? true);
}

export function refuseIfOutsideToolsets(caller: Caller, kind: IntentKindName): Refusal | undefined {
  if (kindsVisibleTo(caller).includes(kind)) return undefined;
  return new Refusal(
    "NOT_PERMITTED",
    `This needs the ${CATALOG[toolOf(kind)].toolset} toolset, which this key does not have.`,
  );
}

/** Those that wait for approval or execution, the soonest to lapse first. */
export function waitingIntents({ db }: Services, which?: SQL, lapsingByMs = Number.MAX_SAFE_INTEGER): Intent[] {
  const matches = and(lte(intents.expiresAtMs, lapsingByMs), which);
  return db.select().from(intents).where(matches).orderBy(asc(intents.expiresAtMs)).all();
}

const selectFirst = prepared((db) => {
  const { state, kind, afterSeq } = placeholders("state", "kind", "afterSeq");
  const matches = and(eq(intents.state, state), eq(intents.kind, kind), gt(intents.seq, afterSeq));
  return db.select().from(intents).where(matches).orderBy(asc(intents.seq)).limit(1);
});

export function firstInState(
  { db }: Services,
  state: IntentState,
  kind: IntentKindName,
  afterSeq = 0,
): Intent | undefined {
  return selectFirst(db).get({ state, kind, afterSeq });
}

/** The oldest first, read only as they are taken. A group in one of `wholeIn` stands for its lines. */
export function* requestsIn(
  context: Services,
  state: IntentState,
  wholeIn: readonly IntentState[] = [],
): Generator<Intent> {
  const heads = INTENT_KINDS.flatMap((kind) => firstInState(context, state, kind) ?? []);
  let group: Intent | undefined;
  for (let intent; (intent = heads.sort((a, b) => b.seq - a.seq).pop());) {
    if (intent.batchId !== group?.id) group = intent.batchId === null ? undefined : loadIntent(context, intent.batchId);
    // A group's lines are stored just before it, so one step passes them all.
    const wholeSeq = group && isIn(wholeIn, group.state) ? group.seq : undefined;
    if (wholeSeq === undefined) yield intent;
    const next = firstInState(context, state, intent.kind, Math.max(intent.seq, wholeSeq ?? 0));
    if (next) heads.push(next);
  }
}

export function linesOf({ db }: Services, batchId: string, states?: readonly IntentState[], most = -1): Intent[] {
  const matches = and(eq(intents.batchId, batchId), states && inArray(intents.state, [...states]));
  return db
    .select()
    .from(intents)
    .where(matches)
    .limit(most)
    .all()
    .toSorted((a, b) => a.seq - b.seq);
}

export function isDecidedWithGroup(context: Services, { batchId }: Intent): boolean {
  return batchId !== null && loadIntent(context, batchId).state === "pending_approval";
}

export function referenceDigest({ keyring }: Services, reference: string): string {
  return keyring.shortDigest("reference", referenceKey(reference));
}

/** Rail calls about one subject take turns. What does not exist yet has a queue of its own. */
export function lockKey(intent: Intent): string {
  return intent.subjectId ?? intent.id;
}

// A line is decided with its group, unless its own approval was withdrawn later.
export const AWAITS_A_PERSON = and(
  eq(intents.state, "pending_approval"),
  sql`not exists (select 1 from intents whole where whole.id = intents.batch_id and whole.state = 'pending_approval')`,
);

/** Each is read again when its turn comes, because moving one line or group can move others. */
export function* stillWaiting(context: Services, found: Intent[]): Generator<Intent> {
  // A group goes before its lines, which are older.
  for (const { id } of found.toSorted((a, b) => Number(a.batchId !== null) - Number(b.batchId !== null))) {
    const intent = loadIntent(context, id);
    if (isIn(WAITING_STATES, intent.state)) yield intent;
  }
}
