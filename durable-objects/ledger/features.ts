import { activityFeature } from "./features/activity/index.ts";
import { auditFeature } from "./features/audit/index.ts";
import { backupsFeature } from "./features/backups/index.ts";
import { booksFeature, settlementList } from "./features/books/index.ts";
import { businessFeature } from "./features/business/index.ts";
import { credentialsFeature } from "./features/credentials/index.ts";
import { eventsFeature } from "./features/events/index.ts";
import type { Feature, Parts } from "./features/feature.ts";
import { importsFeature } from "./features/imports/index.ts";
import { inboxFeature } from "./features/inbox/index.ts";
import { intentsFeature } from "./features/intents/index.ts";
import { invoiceImporter, invoicesFeature } from "./features/invoices/index.ts";
import {
  collectionGaps,
  lostCollectionPeriods,
  mandateImporter,
  mandatesFeature,
  resultsImporter,
} from "./features/mandates/index.ts";
import { oversightFeature } from "./features/oversight/index.ts";
import { paymentFilesFeature, payoutsOnStatements, unseenInMonth } from "./features/payment-files/index.ts";
import { paymentList, paymentsFeature } from "./features/payments/index.ts";
import { payoutList, payoutsFeature, runImporter } from "./features/payouts/index.ts";
import { policyFeature } from "./features/policy/index.ts";
import { restoresFeature } from "./features/restores/index.ts";
import { sandboxFeature } from "./features/sandbox/index.ts";
import { doubtGaps, statementImporter, statementsFeature } from "./features/statements/index.ts";
import { trialFeature } from "./features/trial/index.ts";
import { upcomingFeature } from "./features/upcoming/index.ts";
import type { Hooks } from "./kernel/open.ts";
import { limitOfLane } from "./lifecycle/due.ts";
import { LIFECYCLE_TASKS } from "./lifecycle/tasks.ts";
import { nextExpiryMs } from "./lifecycle/transitions.ts";
import { poller } from "./records/poller.ts";

const MONEY_LISTS = [paymentList, payoutList, settlementList];

// The only wiring. A feature is one line here.
const FEATURES = [
  activityFeature(MONEY_LISTS),
  auditFeature,
  backupsFeature,
  booksFeature(MONEY_LISTS, {
    gaps: (context, month) => [...collectionGaps(context, month), ...doubtGaps(context, month)],
    unsettled: unseenInMonth,
  }),
  businessFeature,
  credentialsFeature,
  eventsFeature,
  importsFeature({
    run: runImporter,
    invoices: invoiceImporter,
    statement: statementImporter(MONEY_LISTS, payoutsOnStatements, lostCollectionPeriods),
    mandates: mandateImporter,
    collection_results: resultsImporter,
  }),
  inboxFeature,
  intentsFeature,
  invoicesFeature,
  mandatesFeature,
  oversightFeature,
  paymentFilesFeature,
  paymentsFeature,
  payoutsFeature,
  policyFeature,
  restoresFeature(MONEY_LISTS),
  sandboxFeature,
  statementsFeature,
  trialFeature,
  upcomingFeature,
] as const;

/** One part of every feature, as one object. */
type Merged<Features, Part extends keyof Parts> = Features extends readonly [infer First, ...infer Rest]
  ? (First extends Record<Part, infer Offered> ? Offered : unknown) & Merged<Rest, Part>
  : unknown;

function merged<Part extends keyof Parts>(part: Part): Merged<typeof FEATURES, Part> {
  return Object.assign({}, ...FEATURES.map((feature: Feature) => feature[part]));
}

/** This does not compile while a declared kind, tool, action or type of record is in no feature. */
export const PARTS: Parts = {
  kinds: merged("kinds"),
  agentHandlers: merged("agentHandlers"),
  operatorHandlers: merged("operatorHandlers"),
  claims: merged("claims"),
  recordTypes: merged("recordTypes"),
  chainReaders: merged("chainReaders"),
  lasting: merged("lasting"),
  tasks: { ...LIFECYCLE_TASKS, poll_record: poller(merged("recordTypes")), ...merged("tasks") },
};

export const HOOKS: Hooks = {
  limitOfLane,
  deadlineMs: nextExpiryMs,
  readEntry(kernel, entry) {
    for (const read of Object.values(PARTS.chainReaders)) read(kernel, entry);
  },
};
