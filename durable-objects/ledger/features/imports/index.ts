import type { ActionName } from "../../../../core/contract/operator/actions.ts";
import { HOUR_MS } from "../../../../core/values/calendar.ts";
import type { OperatorHandlers, Parts } from "../feature.ts";
import { answerImport, confirmImport, discardImport, getImport, listImports, startImport } from "./drafts.ts";
import type { Importers } from "./importer.ts";
import { DISCARD, discardDraft } from "./store.ts";

export { startImport } from "./drafts.ts";
export { changedSinceReview, type Importer, type Judgement } from "./importer.ts";

type Action = Extract<ActionName, `${string}_import${string}`>;

/** Other features say what their files become. */
export function importsFeature(
  importers: Importers,
): Pick<Parts, "tasks"> & { operatorHandlers: Pick<OperatorHandlers, Action> } {
  return {
    operatorHandlers: {
      start_import: (context, _, input) => startImport(context, importers[input.kind], input),
      list_imports: listImports,
      get_import: (context, _, input) => getImport(context, importers, input),
      answer_import: (context, _, input) => answerImport(context, importers, input),
      confirm_import: (context, operator, input) => confirmImport(context, importers, operator, input),
      discard_import: discardImport,
    },
    tasks: { [DISCARD]: { run: discardDraft, backoffMs: [HOUR_MS] } },
  };
}
