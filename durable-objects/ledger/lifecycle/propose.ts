import { CATALOG, type InputOf, type OutputOf } from "../../../core/contract/tools/catalog.ts";
import { STANDING_APPROVAL } from "../../../core/policy/policy.ts";
import { canonicalJson } from "../../../core/values/canonical-json.ts";
import { newIntentId } from "../../../core/values/credentials.ts";
import { parseArguments } from "../../../core/vocabulary/inputs.ts";
import { type IntentKindName, type IntentResult, type Preview, toolOf } from "../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { accountsIn } from "../kernel/account-numbers.ts";
import { Locks } from "../kernel/locks.ts";
import { perLedger } from "../kernel/memory.ts";
import { refuseIfFrozen } from "../kernel/policy.ts";
import type { Caller } from "../kernel/services.ts";
import { approve, type Approver, canExecute } from "./approval.ts";
import { assess, type Assessed } from "./assess.ts";
import { refuseIfForgotten } from "./blind-spots.ts";
import { insertIntent } from "./changes.ts";
import { failedSendsBehind, lookAgain } from "./failed-sends.ts";
import { isGroup, type ProposalInput, refuseIfUnsupported } from "./kind.ts";
import { hasStandingApproval, refuseIfLinesOverLimit, refuseIfOverLimit, rulesFor } from "./limits.ts";
import { rejectionWarnings } from "./rejections.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";
import { intentsWithNonce, refuseIfOutsideToolsets } from "./store.ts";
import { inPlaceOf } from "./supersede.ts";
import { expireLapsedIntents } from "./transitions.ts";
import { showIntent } from "./view.ts";

// The lines of a group follow it, under the same idempotency key.
const FIRST_LINE = 1;

const nonceLocksIn = perLedger(() => new Locks());

type Identity = Pick<Intent, "nonce" | "argumentsDigest">;

interface Steps<Value> {
  supersededIds: string[];
  /** Asked again after each wait. */
  refuseEarly(): Refusal | undefined;
  conclude(assessed: Assessed): Value | Refusal;
}

interface Options {
  supersededIds?: string[];
  /** One that it has already. */
  approval?: Approver;
  /** For a proposer whose right to ask can end while the rail is read. */
  refuseIfEnded?: () => Refusal | undefined;
}

/** The dry run: checks, reserves and returns a preview. Nothing changes at the rail. */
export function propose(
  context: Lifecycle,
  caller: Caller,
  kind: IntentKindName,
  input: ProposalInput,
  { supersededIds = [], approval, refuseIfEnded }: Options = {},
): Promise<IntentResult | Refusal> {
  const { idempotency_key, ...rest } = input;
  const argumentsDigest = context.keyring.digest("arguments", canonicalJson({ kind, ...rest }));
  const identityOf = (line: number): Identity => ({
    nonce: context.keyring.nonce(context.environment, idempotency_key, line),
    argumentsDigest,
  });
  const identity = identityOf(FIRST_LINE);
  const steps: Steps<IntentResult> = {
    supersededIds,
    refuseEarly: () =>
      refuseIfEnded?.() ??
      context.permits.refuseIfLapsed(caller.keyId, "create") ??
      context.permits.refuseIfOutOfWrites(caller.keyId, 1) ??
      refuseIfFrozen(context),
    conclude(assessed) {
      const { row, needsPerson, lines } = assessed;
      const writes = Math.max(lines.length, 1);
      const nonces = (): string[] => [row, ...lines].map((_, index) => identityOf(FIRST_LINE + index).nonce);
      const refusal =
        refuseIfForgotten(context, nonces) ??
        (lines.length > 1 ? context.permits.refuseIfOutOfWrites(caller.keyId, writes) : undefined);
      if (refusal) return refusal;
      context.permits.countWrites(caller.keyId, writes);
      const hidden = [assessed, ...lines].flatMap(({ hiddenNumbers }) => hiddenNumbers);
      for (const number of [...accountsIn(input), ...hidden]) context.known.remember(number);

      const id = newIntentId(context.clock());
      // The lines come first, so that the hash of the group's own entry, which a passkey signs, covers them.
      for (const [index, line] of lines.entries()) {
        const placed = { id: newIntentId(context.clock()), batchId: id, ...identityOf(FIRST_LINE + 1 + index) };
        insertIntent(context, caller, { ...line.row, ...placed });
      }
      const record = { idempotency_key, rules: rulesFor(context, row) };
      const intent = insertIntent(context, caller, { ...row, ...identity, id, batchId: null }, record);
      const approver = approval ?? (needsPerson ? undefined : { actor: STANDING_APPROVAL });
      return showIntent(context, caller, approver ? approve(context, intent, approver) : intent);
    },
  };
  // Proposals under one key take turns. The key is looked up first, so that a replay does not depend on today's policy.
  return nonceLocksIn(context.db).run(
    identity.nonce,
    async () =>
      context.permits.meterGuesses(caller, toolOf(kind), input) ??
      replay(context, caller, identity) ??
      assessThen(context, caller, kind, input, steps),
  );
}

/** The same checks, with nothing stored or reserved. */
export async function previewProposal(
  context: Lifecycle,
  agent: Caller,
  { operation, input }: InputOf<"preview">,
): Promise<OutputOf<"preview"> | Refusal> {
  const parsed =
    refuseIfOutsideToolsets(agent, operation) ??
    parseArguments(CATALOG[operation].input, { ...input, idempotency_key: "unused" });
  if (parsed instanceof Refusal) return parsed;
  const refusal = context.echo ? refuseIfNamesAccounts(parsed) : context.permits.meterGuesses(agent, "preview", parsed);
  if (refusal) return refusal;
  return assessThen(context, agent, operation, parsed, {
    supersededIds: [],
    refuseEarly: () => refuseIfFrozen(context),
    conclude: ({ row, needsPerson }) => ({
      operation,
      preview: row.preview,
      needs_approval: needsPerson,
      next_step: `Nothing was stored. To go ahead, call ${operation} with these arguments and an idempotency_key.`,
    }),
  });
}

function refuseIfNamesAccounts(input: object): Refusal | undefined {
  const message = "A preview with an account number needs propose access. This key can name a payee by its payee_id.";
  return accountsIn(input).length > 0 ? new Refusal("NOT_PERMITTED", message) : undefined;
}

/** Reads the rail, then checks and concludes in one transaction. */
async function assessThen<Value extends Record<string, unknown>>(
  context: Lifecycle,
  caller: Caller,
  kind: IntentKindName,
  input: ProposalInput,
  steps: Steps<Value>,
): Promise<Value | Refusal> {
  const declared = context.kinds[kind];
  const subjectId = declared.subjectId?.(input) ?? null;
  const readAndDecide = async (): Promise<Value | Refusal> => {
    const early = steps.refuseEarly();
    if (early) return early;
    const connection = await declared.chooseRail?.(context, input);
    if (connection instanceof Refusal) return steps.refuseEarly() ?? connection;
    const facts =
      connection?.rail &&
      (refuseIfUnsupported(declared, connection.rail, input) ??
        (await declared.readFacts?.(context, connection.rail, subjectId, "proposal")));

    const assessNow = (): Assessed | Refusal => {
      const refusal = steps.refuseEarly() ?? (facts instanceof Refusal ? facts : undefined);
      if (refusal) return refusal;
      // A note may repeat the account that comes with it, which is not stored unless the proposal is.
      const knowing = { ...context, known: context.known.including(accountsIn(input)) };
      const assessed = assess(knowing, { connection, kind, input, facts });
      if (!(assessed instanceof Refusal))
        assessed.row.preview.warnings.push(...rejectionWarnings(context, caller.keyId));
      return withinLimits(context, caller, assessed);
    };
    /** Answers the failed sends that have to be looked for first, if there are any. */
    const decide = (hasLooked: boolean): Value | Refusal | Intent[] => {
      const assessed = assessNow();
      if (assessed instanceof Refusal) return assessed;
      const failedSends = hasLooked ? [] : failedSendsBehind(context, previewsOf(assessed));
      if (failedSends.length > 0) return failedSends;
      return context.permits.refuseIfTooManyOpen(caller.keyId) ?? steps.conclude(assessed);
    };
    const isProposal = (outcome: object): boolean => !(outcome instanceof Refusal || Array.isArray(outcome));
    for (let hasLooked = false; ; hasLooked = true) {
      expireLapsedIntents(context);
      const outcome = inPlaceOf(context, caller, steps.supersededIds, () => decide(hasLooked), isProposal);
      if (!Array.isArray(outcome)) return outcome;
      // If the rail cannot be asked now, it is asked again before the send.
      await lookAgain(context, outcome);
    }
  };
  return subjectId === null ? readAndDecide() : context.locks.run(subjectId, readAndDecide);
}

function previewsOf({ row, lines }: Assessed): Preview[] {
  return [row.preview, ...lines.flatMap(previewsOf)];
}

function withinLimits(
  context: Lifecycle,
  { keyId, isSignedFor }: Caller,
  assessed: Assessed | Refusal,
): Assessed | Refusal {
  if (assessed instanceof Refusal) return assessed;
  const { row } = assessed;
  // A standing approval is for agents. With it, a session could send money with no passkey.
  const isCovered =
    (keyId !== undefined || isSignedFor) && hasStandingApproval(context, row) && canExecute(context, keyId);
  const needsPerson = assessed.needsPerson || !isCovered;
  const overLimit = isGroup(context, row)
    ? refuseIfLinesOverLimit(context, row, assessed.lines)
    : refuseIfOverLimit(context, row);
  return overLimit ?? { ...assessed, needsPerson };
}

export function proposalUnder(context: Lifecycle, idempotencyKey: string): Intent | undefined {
  return intentsWithNonce(context, context.keyring.nonce(context.environment, idempotencyKey, FIRST_LINE))[0];
}

function replay(context: Lifecycle, caller: Caller, identity: Identity): IntentResult | Refusal | undefined {
  const [earlier] = intentsWithNonce(context, identity.nonce);
  if (!earlier) return undefined;
  if (earlier.argumentsDigest === identity.argumentsDigest)
    return showIntent(context, caller, earlier, { replayed: true });
  return new Refusal("IDEMPOTENCY_KEY_REUSED", undefined, { field: "idempotency_key", intent_id: earlier.id });
}
