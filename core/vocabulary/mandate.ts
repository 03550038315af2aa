import * as z from "zod";
import { personalNumber, personName, plain } from "../privacy/fields.ts";
import type { BankId } from "../values/banks.ts";
import { DAY_MS, sastDay } from "../values/calendar.ts";
import { displayAmount, toCents } from "../values/money.ts";

// The rules of the DebiCheck scheme, as Stitch documents them.

/** Only a `granted` mandate can be collected on. `revoking` is on its way to `revoked`. */
export const MANDATE_STATUSES = [
  "pending",
  "processing",
  "granted",
  "paused",
  "revoking",
  "revoked",
  "cancelled",
  "expired",
  "failed",
  "unknown",
] as const;
export type MandateStatus = (typeof MANDATE_STATUSES)[number];

export const MANDATE_END_REASONS = ["general", "contract_expired", "early_settlement", "fraud"] as const;
export type MandateEndReason = (typeof MANDATE_END_REASONS)[number];

export const MAX_CONTRACT_REFERENCE_LENGTH = 14;
const FIRST_COLLECTION_NOTICE_DAYS = 4;
/** From a collection's file to its day. */
export const COLLECTION_NOTICE_DAYS = 3;
/** For how long after its day a bank can wait for funds. */
export const MAX_TRACKING_DAYS = 10;
/** Under one approval. */
export const MAX_MEMBERS_AT_ONCE = 500;

/** Those of a collection whose file has been made. */
export const COLLECTION_OUTCOMES = ["unknown", "on_its_way", "paid", "failed", "returned"] as const;

const MANDATE_BANKS = new Set<BankId>([
  "absa",
  "african_bank",
  "capitec",
  "fnb",
  "nedbank",
  "standard_bank",
  "tymebank",
  "za_access_bank",
  "za_bidvest",
  "za_finbond_mutual_bank",
]);

const COLLECTION_DAYS = {
  weekly: { upTo: 7, also: [], inWords: "1 (Monday) to 7" },
  fortnightly: { upTo: 14, also: [], inWords: "1 to 14" },
  monthly: { upTo: 30, also: [], inWords: "1 to 30" },
  quarterly: { upTo: 30, also: [99], inWords: "1 to 30, or 99 for the last day," },
  biannually: { upTo: 30, also: [99], inWords: "1 to 30, or 99 for the last day," },
  yearly: { upTo: 30, also: [], inWords: "1 to 30" },
  ad_hoc: {
    upTo: 12,
    also: [14, 99],
    inWords: "1 to 6 (last Monday to Saturday), 7 to 12 (first), 14 (second-last day) or 99 (last day)",
  },
} satisfies Record<string, { upTo: number; also: number[]; inWords: string }>;
export type Frequency = keyof typeof COLLECTION_DAYS;
export const FREQUENCIES = Object.keys(COLLECTION_DAYS) as Frequency[];

export const mandateTerms = z.object({
  customer: z.object({ name: personName, bank: plain, account_number: personalNumber }),
  frequency: z.enum(FREQUENCIES),
  collection_day: z.number(),
  instalment_zar: plain,
  maximum_zar: plain,
  first_collection_date: plain.optional(),
  first_collection_zar: plain.optional(),
  /** Whether the bank may wait for funds. */
  tracking: z.boolean().optional(),
  /** By how much the price may rise each year without asking the customer again. At most one is set. */
  yearly_increase_zar: plain.optional(),
  yearly_increase_percent: plain.optional(),
});
export type MandateTerms = z.infer<typeof mandateTerms>;

/** Only what differs. A `yearly_increase_zar` of nought ends any increase. */
export const mandateChanges = mandateTerms
  .omit({ customer: true, frequency: true, first_collection_date: true, first_collection_zar: true })
  .partial();
export type MandateChanges = z.infer<typeof mandateChanges>;

export function amended<Terms extends MandateChanges>(terms: Terms, changes: MandateChanges): Terms {
  const { yearly_increase_zar: rands, yearly_increase_percent } = changes;
  const increase = { yearly_increase_zar: rands === "0.00" ? undefined : rands, yearly_increase_percent };
  return { ...terms, ...changes, ...((rands ?? yearly_increase_percent) && increase) };
}

export const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

export const HOW_OFTEN: Record<Frequency, string> = {
  weekly: "every week",
  fortnightly: "every two weeks",
  monthly: "every month",
  quarterly: "every three months",
  biannually: "every six months",
  yearly: "every year",
  ad_hoc: "at most once a month",
};

function describeDay(frequency: Frequency, code: number): string {
  if (frequency === "weekly" || frequency === "fortnightly") return WEEKDAYS[(code - 1) % 7] ?? "";
  if (code === 99) return "the last day of the month";
  if (frequency === "ad_hoc")
    return code === 14 ? "the second-last day" : `the ${code <= 6 ? "last" : "first"} ${WEEKDAYS[(code - 1) % 6]}`;
  return `the ${code}${(Math.floor(code / 10) !== 1 && ["", "st", "nd", "rd"][code % 10]) || "th"}`;
}

/** "R450.00 every month, on the 25th" */
/** Each completes "The mandate …". */
export const STANDS: Record<MandateStatus, string> = {
  pending: "waits for the customer",
  processing: "waits for the customer's bank",
  granted: "is authorised",
  paused: "was stopped by the customer",
  failed: "was declined",
  expired: "was not answered in time",
  revoking: "is being ended",
  revoked: "has ended",
  cancelled: "was cancelled",
  unknown: "is in a state that is not known",
};

export function describeInstalment(
  terms: Pick<MandateTerms, "instalment_zar" | "frequency" | "collection_day">,
): string {
  const { instalment_zar, frequency, collection_day } = terms;
  return `${displayAmount(instalment_zar)} ${HOW_OFTEN[frequency]}, on ${describeDay(frequency, collection_day)}`;
}

interface Asked {
  /** Absent for an amendment. */
  bank?: BankId;
  frequency: Frequency;
  collection_day: number;
  instalment_zar: string;
  maximum_zar?: string;
  first_collection_date?: string;
  first_collection_zar?: string;
}

/** Each rule that is broken, as an argument's name and what is wrong with it. */
export function brokenRules(asked: Asked): [field: keyof Asked, problem: string][] {
  const { frequency, collection_day: day, first_collection_date, first_collection_zar } = asked;
  const { upTo, also, inWords } = COLLECTION_DAYS[frequency];
  const [instalment, maximum] = [toCents(asked.instalment_zar), toCents(asked.maximum_zar ?? asked.instalment_zar)];
  const rules: [holds: boolean, keyof Asked, string][] = [
    [!asked.bank || MANDATE_BANKS.has(asked.bank), "bank", "is not one at which Stitch offers DebiCheck"],
    [day <= upTo || also.some((each) => each === day), "collection_day", `must be ${inWords} for ${frequency}`],
    [maximum >= instalment, "maximum_zar", "must not be less than the instalment"],
    [2 * maximum <= 3 * instalment, "maximum_zar", "must be at most one and a half times the instalment"],
    [!first_collection_zar || !!first_collection_date, "first_collection_date", "is needed with first_collection_zar"],
    [!first_collection_date || !!first_collection_zar, "first_collection_zar", "is needed with first_collection_date"],
  ];
  return rules.filter(([holds]) => !holds).map(([, field, problem]) => [field, problem]);
}

export function earliestFirstCollection(nowMs: number): string {
  return sastDay(nowMs + FIRST_COLLECTION_NOTICE_DAYS * DAY_MS);
}
