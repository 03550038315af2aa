import { HOUR_MS } from "../../../../core/values/calendar.ts";
import type { Feature } from "../feature.ts";
import { listPayoutsForLine, matchPayout, unmatchPayouts } from "./debits.ts";
import { downloadFile } from "./download.ts";
import { lastingFiles, witnessed } from "./lasting.ts";
import { getFiles } from "./view.ts";
import { CHECK_DEBITS, checkDebits } from "./missing.ts";
import { fileLayout, setFileLayout } from "./store.ts";
import { claimsOfWithdrawal, withdrawPayouts } from "./withdraw.ts";

export { fileAsLost } from "./lost.ts";
export { unseenInMonth } from "./missing.ts";
export { refuseIfAccountChanged } from "./next.ts";
export { payoutsOnStatements } from "./statements.ts";
export { filedAhead, fileOf, isLost } from "./store.ts";

/** The `bank` rail: payouts leave in a file, and a statement says what became of them. */
export const paymentFilesFeature = {
  operatorHandlers: {
    get_file_layout: fileLayout,
    set_file_layout: setFileLayout,
    get_files: getFiles,
    download_file: witnessed(downloadFile),
    withdraw_payouts: withdrawPayouts,
    list_payouts_for_line: listPayoutsForLine,
    match_payout: matchPayout,
    unmatch_payouts: unmatchPayouts,
  },
  claims: { withdraw_payouts: claimsOfWithdrawal },
  lasting: { files: lastingFiles },
  tasks: { [CHECK_DEBITS]: { run: checkDebits, backoffMs: [HOUR_MS] } },
} satisfies Feature;
