import type { Feature } from "../feature.ts";
import { followInvoices, getBankLine, listSuggestions, markBankLine, matchBankLine } from "./lines.ts";

export type { Explainer, Explanation } from "./explainer.ts";
export type { Line } from "./new-lines.ts";
export { statementImporter } from "./importer.ts";
export { doubtGaps, findLine, findSettlements, suggestionCount } from "./lines.ts";

/** The lines of bank statements, which are movements in the books, and the invoices that they pay. */
export const statementsFeature = {
  operatorHandlers: {
    list_suggestions: listSuggestions,
    get_bank_line: getBankLine,
    match_bank_line: matchBankLine,
    mark_bank_line: markBankLine,
  },
  chainReaders: { followInvoices },
} satisfies Feature;
