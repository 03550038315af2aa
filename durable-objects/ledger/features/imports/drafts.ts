import { gunzipSync, gzipSync } from "node:zlib";
import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import type { ImportDraft, ImportedStatement } from "../../../../core/contract/operator/imports.ts";
import type { Answers } from "../../../../core/files/answers.ts";
import { readTables } from "../../../../core/files/read-tables.ts";
import type { Tables } from "../../../../core/files/table.ts";
import { withAnswers } from "../../../../core/files/with-answers.ts";
import { whyNotAPayDay } from "../../../../core/payouts/pay-day.ts";
import { everyNumber, maskFreeText } from "../../../../core/privacy/masking.ts";
import { sastDay } from "../../../../core/values/calendar.ts";
import { inLetters, newSecret } from "../../../../core/values/credentials.ts";
import type { IntentResult } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Caller } from "../../kernel/services.ts";
import { proposalUnder } from "../../lifecycle/propose.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { showIntent } from "../../lifecycle/view.ts";
import { changedSinceReview, type Importer, type Importers } from "./importer.ts";
import { outlineDraft, readDraft, type Reading } from "./reading.ts";
import type { DraftRow } from "./schema.ts";
import { discardDraft, findDraft, insertDraft, openDrafts, remember, updateDraft } from "./store.ts";

// Every file takes one path: a draft, its review, and a confirmation. Until that, nothing else changes.

// Each may take 2 MB.
const MOST_OPEN_DRAFTS = 50;

interface Opened extends Reading {
  tables: Tables;
  answers: Answers;
}

function open(context: Lifecycle, importer: Importer, draft: DraftRow): Opened | Refusal {
  const { sealedTables, sealedAnswers, intentId } = draft;
  if (sealedTables === null || sealedAnswers === null) {
    return new Refusal("WRONG_STATE", "This upload has already been confirmed.", { intent_id: intentId ?? undefined });
  }
  const tables = JSON.parse(gunzipSync(Buffer.from(context.keyring.open(sealedTables), "base64")).toString()) as Tables;
  const answers = JSON.parse(context.keyring.open(sealedAnswers)) as Answers;
  const reading = readDraft(context, importer, draft, tables, answers);
  return reading instanceof Refusal ? reading : { ...reading, tables, answers };
}

export async function startImport(
  context: Lifecycle,
  importer: Importer,
  input: ActionInput<"start_import">,
): Promise<ImportDraft | Refusal> {
  const { kind, name = importer.defaultName, idempotency_key = newSecret(), pay_on, rail } = input;
  const unfit = whyNotAPayDay(pay_on, sastDay(context.clock()));
  if (unfit) return new Refusal("INVALID_ARGUMENT", `pay_on ${unfit}.`, { field: "pay_on" });
  const answers = { choices: { ...(pay_on && { pay_on }), ...(rail && { rail }) } };
  const tables = await readTables(input.content);
  if (tables instanceof Refusal) return tables;
  const content = JSON.stringify(tables);
  const upload = context.keyring.shortDigest("import", JSON.stringify([kind, idempotency_key, content, answers]));
  const id = `imp_${inLetters(upload)}`;
  const earlier = findDraft(context, id);
  if (!(earlier instanceof Refusal)) return showDraft(context, importer, earlier);
  if (openDrafts(context).length >= MOST_OPEN_DRAFTS) {
    return new Refusal("WRONG_STATE", `${MOST_OPEN_DRAFTS} uploads are unfinished. Finish some, or throw them away.`);
  }

  // A row holds 2 MB, which a year's statement would pass.
  const sealed = {
    sealedTables: context.keyring.seal(gzipSync(content).toString("base64")),
    sealedAnswers: context.keyring.seal(JSON.stringify(answers)),
  };
  const draft = {
    id,
    kind,
    name: maskFreeText(name, context.known),
    createdAtMs: context.clock(),
    ...sealed,
    reading: "",
    intentId: null,
    imported: null,
  };
  const reading = readDraft(context, importer, draft, tables, answers);
  if (reading instanceof Refusal) return reading;
  context.transact(() => insertDraft(context, { ...draft, reading: reading.shown.reading }));
  if (!importer.prepare) return reading.shown;
  await importer.prepare(context, reading.reviewed);
  return showDraft(context, importer, draft);
}

export function listImports(context: Lifecycle): ActionOutput<"list_imports"> {
  return { items: openDrafts(context).map(outlineDraft) };
}

export async function getImport(
  context: Lifecycle,
  importers: Importers,
  input: { import_id: string },
  hasPrepared = false,
): Promise<ImportDraft | Refusal> {
  const draft = findDraft(context, input.import_id);
  if (draft instanceof Refusal) return draft;
  const importer = importers[draft.kind];
  const opened = open(context, importer, draft);
  if (hasPrepared || opened instanceof Refusal || !opened.judgement.isUnprepared) return asSeen(context, draft, opened);
  await importer.prepare?.(context, opened.reviewed);
  return getImport(context, importers, input, true);
}

function showDraft(context: Lifecycle, importer: Importer, draft: DraftRow): ImportDraft | Refusal {
  return asSeen(context, draft, open(context, importer, draft));
}

/** Notes which reading was shown, since only that one can be confirmed. */
function asSeen(context: Lifecycle, draft: DraftRow, opened: Opened | Refusal): ImportDraft | Refusal {
  if (opened instanceof Refusal) return opened;
  const { reading } = opened.shown;
  if (reading !== draft.reading) context.transact(() => updateDraft(context, draft.id, { reading }));
  return opened.shown;
}

export function answerImport(
  context: Lifecycle,
  importers: Importers,
  input: ActionInput<"answer_import">,
): ImportDraft | Refusal {
  const before = findDraft(context, input.import_id);
  if (before instanceof Refusal) return before;
  const opened = open(context, importers[before.kind], before);
  if (opened instanceof Refusal) return opened;
  const posted = Object.fromEntries(input.answers.map(({ id, value }) => [id, value]));
  const answers = withAnswers(opened.answers, opened.reviewed, posted);
  if (answers instanceof Refusal) return answers;

  const name = input.name === undefined ? before.name : maskFreeText(input.name, context.known);
  const after = readDraft(context, importers[before.kind], { ...before, name }, opened.tables, answers);
  if (after instanceof Refusal) return after;
  const sealedAnswers = context.keyring.seal(JSON.stringify(answers));
  context.transact(() => updateDraft(context, before.id, { name, sealedAnswers, reading: after.shown.reading }));
  return after.shown;
}

export function confirmImport(
  context: Lifecycle,
  importers: Importers,
  operator: Caller,
  input: ActionInput<"confirm_import">,
): Promise<IntentResult | ImportedStatement | Refusal> {
  // A second press waits for the first, and gets its outcome.
  return context.locks.run(input.import_id, async () => {
    const draft = findDraft(context, input.import_id);
    if (draft instanceof Refusal) return draft;
    if (draft.imported) return draft.imported;
    // Its id is the proposal's idempotency key, so this holds even if the draft was not marked before a crash.
    const made = proposalUnder(context, draft.id);
    const outcome = made
      ? showIntent(context, operator, made, { replayed: true })
      : await confirm(context, importers[draft.kind], operator, draft, input.reading);
    if (outcome instanceof Refusal) return outcome;
    const became = "intent_id" in outcome ? { intentId: outcome.intent_id } : { imported: outcome };
    const confirmed = { ...became, sealedTables: null, sealedAnswers: null };
    context.transact(() => updateDraft(context, draft.id, confirmed));
    return outcome;
  });
}

async function confirm(
  context: Lifecycle,
  importer: Importer,
  operator: Caller,
  draft: DraftRow,
  seen = draft.reading,
): Promise<IntentResult | ImportedStatement | Refusal> {
  const opened = open(context, importer, draft);
  if (opened instanceof Refusal) return opened;
  const { shown, reviewed, judgement } = opened;
  if (!shown.ready) return new Refusal("WRONG_STATE", `Nothing was done. ${shown.summary}`);
  if (shown.reading !== seen) return changedSinceReview();

  // What is not simply paid already comes first, since the proposal keeps only so many.
  const leftOut = shown.left_out
    .toSorted((a, b) => Number(a.intent_id !== undefined) - Number(b.intent_id !== undefined))
    .map(({ row, name, amount_zar, why, intent_id }) => ({
      row,
      // It may be an account, which the Ledger has never seen.
      name: maskFreeText(name, everyNumber(context.known)),
      amount_zar: amount_zar ?? undefined,
      why,
      intent_id,
    }));
  const outcome = await judgement.confirm(operator, { id: draft.id, name: draft.name, leftOut, notes: shown.notes });
  const { remember: choices } = reviewed;
  if (choices && !(outcome instanceof Refusal)) context.transact(() => remember(context, choices));
  return outcome;
}

export function discardImport(
  context: Lifecycle,
  _: Caller,
  { import_id }: { import_id: string },
): Record<string, never> | Refusal {
  const draft = findDraft(context, import_id);
  if (!(draft instanceof Refusal) && draft.intentId !== null) {
    return new Refusal("WRONG_STATE", "This upload has been confirmed. Reject what it proposed, to stop that.", {
      intent_id: draft.intentId,
    });
  }
  discardDraft(context, import_id);
  return {};
}
