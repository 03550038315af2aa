import { isoTime } from "../../../core/values/calendar.ts";
import { sumCents } from "../../../core/values/money.ts";
import { type IntentKindName, limitOf } from "../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { railDigest } from "../kernel/rails.ts";
import { blindSpotWarning } from "./blind-spots.ts";
import type { AssessedRow } from "./changes.ts";
import { duplicateWarnings, findDuplicates, refuseIfDuplicate } from "./duplicates.ts";
import type { ActKind, Draft, GroupKind, ProposalInput, Route } from "./kind.ts";
import { maskDraft, numbersHidden } from "./references.ts";
import type { Lifecycle } from "./services.ts";
import { referenceDigest } from "./store.ts";

/** A proposal that has passed its checks. */
export interface Assessed {
  row: AssessedRow;
  needsPerson: boolean;
  /** What was masked in its reference. A duplicate would confirm a guess at these, so they are guarded as accounts are. */
  hiddenNumbers: string[];
  lines: Assessed[];
  isRepeatJudged?: true;
}

interface Proposal {
  connection: Route | undefined;
  kind: IntentKindName;
  input: ProposalInput;
  facts: unknown;
}

/** Every check but the limits, which a line meets together with the rest of its group. */
export function assess(context: Lifecycle, proposal: Proposal): Assessed | Refusal {
  const kind = context.kinds[proposal.kind];
  return kind.is === "group" ? assessGroup(context, kind, proposal) : assessAct(context, kind, proposal);
}

function railOf({ connection, kind }: Proposal): Route {
  if (!connection) throw new Error(`${kind} needs a rail`);
  return connection;
}

function draftOf(context: Lifecycle, kind: ActKind, proposal: Proposal): Draft<unknown> | Refusal {
  const { input, facts } = proposal;
  if (kind.is !== "rail") return kind.draft(context, input, facts);
  const { rail } = railOf(proposal);
  if (rail) return kind.draft(context, rail, input, facts);
  if (!kind.draftForFile) throw new Error(`${proposal.kind} cannot go by file`);
  return kind.draftForFile(context, input, facts);
}

function assessAct(context: Lifecycle, kind: ActKind, proposal: Proposal): Assessed | Refusal {
  const { input, facts } = proposal;
  const draft = draftOf(context, kind, proposal);
  if (draft instanceof Refusal) return draft;
  const { digests, hasBounced, ...found } = findDuplicates(
    context,
    proposal.kind,
    draft,
    kind.duplicateWindowMs,
    input,
  );
  const duplicates = found.duplicates.filter(
    ({ id, batchId, state }) => state === "failed" || !input.followsIds?.includes(batchId ?? id),
  );
  const repeat = input.isRepeatJudged ? undefined : refuseIfDuplicate(duplicates, input.not_duplicate_of, draft);
  const refusal = repeat ?? kind.check?.(context, draft.terms, facts);
  if (refusal) return refusal;

  if (hasBounced)
    draft.preview.warnings.unshift(
      "An earlier attempt at this did not reach the account. Check the bank details first.",
    );
  if (duplicates.length > 0) {
    draft.preview.warnings.unshift(...duplicateWarnings(duplicates, input.not_duplicate_of !== undefined));
    draft.preview.possible_duplicates = duplicates.map(({ id, state, createdAtMs }) => ({
      intent_id: id,
      state,
      created_at: isoTime(createdAtMs),
    }));
  }
  const isMoneyOut = limitOf(proposal.kind) === "money_out";
  const forgotten = isMoneyOut ? blindSpotWarning(context, draft.amountCents, !proposal.connection?.rail) : undefined;
  if (forgotten) draft.preview.warnings.unshift(forgotten);
  const needsPerson =
    draft.needsPerson === true ||
    forgotten !== undefined ||
    duplicates.length > 0 ||
    input.not_duplicate_of !== undefined;
  const assessed = asStored(context, proposal, { ...draft, needsPerson });
  return { ...assessed, row: { ...assessed.row, ...digests } };
}

function assessGroup(context: Lifecycle, kind: GroupKind, proposal: Proposal): Assessed | Refusal {
  const plan = kind.plan(context, railOf(proposal), proposal.input, proposal.facts);
  if (plan instanceof Refusal) return plan;
  const { lines, preview, needsAllowance } = plan;
  const digests = lines.filter(({ isRepeatJudged }) => !isRepeatJudged).map(({ row }) => row.duplicateDigest);
  if (new Set(digests).size < digests.length)
    return new Refusal("DUPLICATE_SUSPECTED", "Two of its lines are the same.");
  const amountCents = sumCents(lines.map(({ row }) => row));
  const whole = asStored(context, proposal, { amountCents, preview, terms: {}, needsPerson: true });
  for (const { row } of [whole, ...lines]) row.needsAllowance = needsAllowance;
  return { ...whole, lines };
}

/** Masked, so that only what is sealed holds personal data. It matches no duplicate until it is given digests. */
function asStored(
  context: Lifecycle,
  { connection, kind, input }: Proposal,
  draft: Omit<Draft<unknown>, "duplicateKey">,
): Assessed {
  const { amountCents, preview, personal } = draft;
  preview.note = input.note;
  preview.rail = connection && (connection.rail?.name ?? "bank");
  preview.invoice ??= input.invoice;
  const { masked, terms, sealedReferences, isGivenHidden } = maskDraft(context, draft, input.reference);
  return {
    row: {
      kind,
      rail: preview.rail ?? "none",
      amountCents,
      subjectId: draft.subjectId ?? context.kinds[kind].subjectId?.(input) ?? null,
      row: null,
      needsAllowance: false,
      preview: masked,
      terms,
      sealed: personal ? context.keyring.seal(JSON.stringify(personal)) : null,
      sealedReferences,
      duplicateDigest: "",
      otherDuplicateDigest: null,
      railDigest: railDigest(context, connection?.account ?? ""),
      destinationDigest: railDigest(context, connection?.destination ?? ""),
      maskedReferenceDigest: masked.reference === preview.reference ? null : referenceDigest(context, masked.reference),
      referenceDigest: referenceDigest(context, preview.reference),
    },
    needsPerson: draft.needsPerson === true || isGivenHidden,
    hiddenNumbers: isGivenHidden ? numbersHidden(preview.reference, masked.reference) : [],
    lines: [],
    isRepeatJudged: input.isRepeatJudged,
  };
}
