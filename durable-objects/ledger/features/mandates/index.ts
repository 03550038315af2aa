import { DAY_MS, HOUR_MS } from "../../../../core/values/calendar.ts";
import type { Feature } from "../feature.ts";
import { amendMandate } from "./amend-mandate.ts";
import { cancelMandate } from "./cancel-mandate.ts";
import { collect } from "./collections/collect.ts";
import { getCollectionRun, listCollections } from "./collections/list.ts";
import { CHECK_RESULTS, checkResults } from "./collections/overdue.ts";
import { readAndRemind, REMIND_TO_COLLECT, remindToCollect } from "./collections/reminder.ts";
import { createCollectionRun, listDueDays } from "./collections/run.ts";
import { claimsOfWithdrawal, withdrawCollections } from "./collections/withdraw.ts";
import { createMandate } from "./create-mandate.ts";
import { amendMandates, createMandates } from "./groups.ts";
import { dropUnusedLabel, labelMandate } from "./labels.ts";
import { lastingDebitOrders } from "./lasting.ts";
import { getMandate, listMandates, listMembers } from "./list.ts";
import { readMandate } from "./rail.ts";

export { collectionGaps, lostCollectionPeriods } from "./collections/overdue.ts";
export { soonToCollect } from "./collections/reminder.ts";
export { resultsImporter } from "./collections/results.ts";
export { whyMandateWasLost } from "./endings.ts";
export { mandateImporter } from "./importer.ts";

const lists = { list_mandates: listMandates, list_collections: listCollections };

export const mandatesFeature = {
  kinds: {
    create_debicheck_mandate: createMandate,
    create_mandates: createMandates,
    amend_mandate: amendMandate,
    amend_mandates: amendMandates,
    cancel_mandate: cancelMandate,
    collect,
    create_collection_run: createCollectionRun,
  },
  agentHandlers: lists,
  operatorHandlers: {
    ...lists,
    list_members: listMembers,
    get_mandate: getMandate,
    list_due_days: listDueDays,
    label_mandate: labelMandate,
    get_collection_run: getCollectionRun,
    withdraw_collections: withdrawCollections,
  },
  claims: { withdraw_collections: claimsOfWithdrawal },
  recordTypes: {
    mandate: { readAs: "mandate", read: readAndRemind },
    amendment: { readAs: "mandate", read: readMandate },
    // Only a file tells of one.
    collection: { readAs: "collection", read: () => Promise.resolve({}) },
  },
  tasks: {
    [CHECK_RESULTS]: { run: checkResults, backoffMs: [HOUR_MS] },
    [REMIND_TO_COLLECT]: { run: remindToCollect, backoffMs: [DAY_MS] },
  },
  lasting: lastingDebitOrders,
  chainReaders: { dropUnusedLabel },
} satisfies Feature;
