import type { ImportDraft, ImportedStatement, ImportKindName } from "../../../../core/contract/operator/imports.ts";
import type { Question } from "../../../../core/files/answers.ts";
import type { ImportKind } from "../../../../core/files/kind.ts";
import type { OwnFormat, Review } from "../../../../core/files/review.ts";
import type { IntentResult, LeftOutRow } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Caller } from "../../kernel/services.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";

/** What a kind of import makes of the rows that were read, given what the Ledger holds. */
export interface Judgement extends Pick<
  ImportDraft,
  "rows" | "problems" | "left_out" | "other_rows" | "consequences" | "summary"
> {
  /** Those that have an answer too. */
  questions: Question[];
  /** Whether it waits for what `prepare` could not bring. */
  isUnprepared?: boolean;
  /** Changes whenever confirming the same rows would do something else. */
  digest: string;
  /** Call it with no wait since the judgement. */
  confirm(
    operator: Caller,
    draft: { id: string; name: string; leftOut: LeftOutRow[]; notes: string[] },
  ): Promise<IntentResult | Refusal> | ImportedStatement | Refusal;
}

export interface Importer<Field extends string = string, Value extends object = object> {
  kind: ImportKind<Field, Value> | OwnFormat<Value>;
  defaultName: string;
  /** Reads in its place any file that is in one of that one's layouts. */
  forItsLayouts?: Importer;
  /** Brings up to date what `judge` goes by, when a file is first read, and while it `isUnprepared`. */
  prepare?(context: Lifecycle, reviewed: Review<Value>): Promise<void>;
  judge(context: Lifecycle, reviewed: Review<Value>, answers: Record<string, string>): Judgement;
}

export type Importers = Record<ImportKindName, Importer>;

export function changedSinceReview(): Refusal {
  return new Refusal(
    "WRONG_STATE",
    "Something has changed since this was reviewed, so nothing was proposed. Look at it again.",
  );
}
