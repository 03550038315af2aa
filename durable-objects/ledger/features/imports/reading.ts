import type { ImportDraft } from "../../../../core/contract/operator/imports.ts";
import type { Answers } from "../../../../core/files/answers.ts";
import { isInLayout } from "../../../../core/files/find-table.ts";
import { review, type Review } from "../../../../core/files/review.ts";
import type { Tables } from "../../../../core/files/table.ts";
import { isoTime, sastDay } from "../../../../core/values/calendar.ts";
import { counted } from "../../../../core/values/text.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import type { Importer, Judgement } from "./importer.ts";
import type { DraftRow } from "./schema.ts";
import { expiryOf, recall } from "./store.ts";

/** A draft as it reads now. It is worked out afresh each time, since payees and payouts change under it. */
export interface Reading {
  shown: ImportDraft;
  /** With the kind's own questions and problems, as `withAnswers` needs it. */
  reviewed: Review<object>;
  judgement: Judgement;
}

export function outlineDraft(
  draft: Pick<DraftRow, "id" | "kind" | "name" | "createdAtMs">,
): Pick<ImportDraft, "import_id" | "kind" | "name" | "expires_at"> {
  return { import_id: draft.id, kind: draft.kind, name: draft.name, expires_at: isoTime(expiryOf(draft)) };
}

function byRow<Item extends { row: number }>(...lists: Item[][]): Item[] {
  return lists.flat().toSorted((a, b) => a.row - b.row);
}

export function readDraft(
  context: Lifecycle,
  usual: Importer,
  draft: DraftRow,
  tables: Tables,
  answers: Answers,
): Reading | Refusal {
  const { forItsLayouts: other } = usual;
  const importer = other && isInLayout(other.kind, tables, answers) ? other : usual;
  // The day of the upload, or a row that was left out for its date would come back at midnight.
  const today = sastDay(draft.createdAtMs);
  const unaided = review(importer.kind, tables, answers, { today });
  const remembered =
    unaided instanceof Refusal || !unaided.remember ? undefined : recall(context, unaided.remember.key);
  const read = remembered ? review(importer.kind, tables, answers, { today, remembered }) : unaided;
  if (read instanceof Refusal) return read;

  const judgement = importer.judge(context, read, answers.choices ?? {});
  const questions = [...read.questions, ...judgement.questions.filter(({ answer }) => answer === undefined)];
  const answered = [...read.answered, ...judgement.questions.filter(({ answer }) => answer !== undefined)];
  const problems = byRow<ImportDraft["problems"][number]>(read.problems, judgement.problems);
  const byOwner = new Set(answers.left_out);
  const unread = read.left_out.map((each) => ({ ...each, by_owner: byOwner.has(each.row) || undefined }));
  const left_out = byRow<ImportDraft["left_out"][number]>(unread, judgement.left_out);

  const open = [
    questions[0] && `${counted(questions.length, "question")} to answer`,
    problems[0] && `${counted(problems.length, "problem")} to mend`,
  ].filter(Boolean);
  // An answer holds for every row that raises its question, and more may have come to since it was given.
  const askedAbout = judgement.questions.map(({ id, rows }) => [id, rows]);
  const shown = {
    ...read,
    ...outlineDraft(draft),
    ready: open.length === 0 && judgement.rows.length > 0,
    summary: open.length > 0 ? `${open.join(", and ")}.` : judgement.summary,
    reading: context.keyring.shortDigest(
      "import",
      JSON.stringify([read.rows, left_out.map(({ row }) => row), judgement.digest, askedAbout]),
    ),
    questions,
    answered,
    problems,
    rows: judgement.rows,
    left_out,
    other_rows: byRow<ImportDraft["other_rows"][number]>(read.other_rows, judgement.other_rows),
    consequences: judgement.consequences,
  };
  return { shown, reviewed: { ...read, questions, answered, problems }, judgement };
}
