import type { BatchLine } from "../../contract/tools/payouts.ts";
import { type BankId, bankLabel } from "../../values/banks.ts";
import type { Settled } from "../../vocabulary/intent.ts";

// What the rules for a run's rows may ask of the Ledger. Accounts and references are known only by digest.

export interface KnownPayee {
  id: string;
  name: string;
  bank: BankId;
  maskedAccount: string;
  /** The same with or without leading zeros. */
  accountDigest: string;
  accountLength: number;
  /** One that is `proposed` has not been added yet. */
  status: "active" | "disabled" | "replaced" | "erased" | "proposed";
  isRecurring: boolean;
  replacesId: string | null;
  replacedById: string | null;
  /** Its account may be added again, though it was replaced. */
  mayReturn: boolean;
  /** The request that added it, or would. */
  intentId: string;
  /** For one that a run proposes, until that run starts. */
  waitingRunId?: string;
}

/** A payout that has paid, or still could. One that failed or was stopped is no part of the past. */
export interface EarlierPayout {
  intentId: string;
  payee: Pick<KnownPayee, "name" | "bank" | "accountDigest">;
  amountCents: number;
  referenceDigest: string;
  /** `stranded` waits for an account that has since been retired, and so will never leave. */
  fate: "waiting" | "stranded" | "on_its_way" | "paid";
  /** When it was paid, or else sent, or else proposed. */
  atMs: number;
  /** The later day that it was asked for. */
  payOn?: string;
  settles?: Settled[];
  /** For a line of a run, until that run starts. */
  waitingRunId?: string;
}

/** A line is replaced with its run, until that has started. */
export function replacedAs({ waitingRunId, intentId }: EarlierPayout): string {
  return waitingRunId ?? intentId;
}

export interface Known {
  nowMs: number;
  digestOfAccount(accountNumber: string): string;
  digestOfReference(reference: string): string;
  payee(id: string): KnownPayee | undefined;
  /** The oldest first, as is `payeesNamed`. */
  payeesWithAccount(accountDigest: string): KnownPayee[];
  payeesNamed(nameKey: string): KnownPayee[];
  /** All of them, at any age. */
  payoutsUnder(accountDigest: string, reference: string): EarlierPayout[];
  /** Those that have it among what they settle, at any age. */
  payoutsListing(accountDigest: string, settled: Settled): EarlierPayout[];
  /** At least those that ended within a day, or have not ended. */
  recentPayoutsOf(accountDigest: string, amountCents: number): EarlierPayout[];
  /** To anybody. */
  waitingPayouts(): EarlierPayout[];
  waitingRun(runId: string): { name: string; payouts: EarlierPayout[] };
}

/** In their list, or as their reference. */
export function payoutsNaming(known: Known, accountDigest: string, settled: Settled): EarlierPayout[] {
  const asReference = settled.is_credit ? [] : known.payoutsUnder(accountDigest, settled.number);
  return [...known.payoutsListing(accountDigest, settled), ...asReference];
}

export interface NumberedLine {
  row: number;
  line: BatchLine;
}

export function describeAccount({ bank, maskedAccount }: KnownPayee): string {
  return `${bankLabel(bank)} ${maskedAccount}`;
}

function isLive({ status }: KnownPayee): boolean {
  return status === "active" || status === "disabled";
}

/** Whether it was proposed in place of a payee who has since been replaced or erased, and so can never be added. */
export function isOvertaken(known: Known, { status, replacesId }: KnownPayee): boolean {
  const old = status === "proposed" && replacesId !== null ? known.payee(replacesId) : undefined;
  return old !== undefined && !isLive(old);
}

/** Among the payees of one account: the one whose replacement retired that account for good, if it did. */
export function retiredAmong<Payee extends Pick<KnownPayee, "status" | "replacedById" | "mayReturn">>(
  payees: Payee[],
): Payee | undefined {
  if (payees.some(({ status }) => status === "active" || status === "disabled")) return undefined;
  return payees.findLast(({ replacedById, mayReturn }) => replacedById !== null && !mayReturn);
}

function follow(known: Known, payee: KnownPayee, link: "replacesId" | "replacedById"): KnownPayee[] {
  const next = payee[link] === null ? undefined : known.payee(payee[link]);
  return next ? [next, ...follow(known, next, link)] : [];
}

/** It, and those that it replaced or was replaced by: one supplier through its changes of account. */
export function familyOf(known: Known, payee: KnownPayee): KnownPayee[] {
  return [payee, ...follow(known, payee, "replacesId"), ...follow(known, payee, "replacedById")];
}

/** The one that is paid in its place today, or itself. Undefined if that one has been erased. */
export function currentOf(known: Known, payee: KnownPayee): KnownPayee | undefined {
  return [payee, ...follow(known, payee, "replacedById")].find(isLive);
}
