import type { BatchLine } from "../../contract/tools/payouts.ts";
import { sastDay } from "../../values/calendar.ts";
import { toCents } from "../../values/money.ts";
import type { Settled } from "../../vocabulary/intent.ts";
import { describePayee, nameKey } from "../../vocabulary/payee.ts";
import { payDayFor } from "../pay-day.ts";
import { isOnlyAReference, settledBy } from "../settles.ts";
import { type LineProblem, problem } from "./decision.ts";
import {
  type EarlierPayout,
  familyOf,
  isOvertaken,
  type Known,
  type KnownPayee,
  type NumberedLine,
  payoutsNaming,
  replacedAs,
  retiredAmong,
} from "./known.ts";
import { areApart, gapMs, type Timing } from "./periods.ts";

// Whom a row names, and what has been paid to them. Nothing is guessed: what could be two payees is a problem.

// Far more than one supplier has. It bounds the work that a run of one name can cause.
export const MOST_NAMESAKES = 5;

export type Target = { is: "known"; payee: KnownPayee } | { is: "new"; accountDigest: string } | LineProblem;

export interface Row extends NumberedLine, Timing {
  target: Target;
  amountCents: number;
  referenceDigest: string;
  /** Its payee's name, as the row gives it or else as it is saved. */
  name: string;
  /**
   * Earlier payouts to the same supplier, the latest first: every one with its amount and its reference, and enough
   * of those with only one of the two to stand for the rest.
   */
  past: EarlierPayout[];
  /** Those under its reference to another payee of its name, which may be a second account or somebody else. */
  namesakes: EarlierPayout[];
  /** The waiting payouts with its amount and reference that are to be cancelled for it. */
  replaces: EarlierPayout[];
  settled: Settled[];
  /** Payouts to the same supplier with one of its invoices or credit notes, where either lists several. The latest first. */
  sharing: (EarlierPayout & { shared: Settled })[];
}

export function identify(known: Known, lines: NumberedLine[], mayReplaceRuns: boolean): Row[] {
  // A running sheet has many rows under one reference, and each must not go through all of its payouts.
  const histories = new Map<string, History>();
  const historyOf = (key: string, load: () => EarlierPayout[]): History => {
    const history = histories.get(key) ?? toHistory(load());
    histories.set(key, history);
    return history;
  };

  const today = sastDay(known.nowMs);
  return lines.map(({ row, line }) => {
    const target = targetOf(known, line);
    const [amountCents, referenceDigest] = [toCents(line.amount_zar), known.digestOfReference(line.reference)];
    const like = ({ byLine, latest }: History): EarlierPayout[] => [
      ...(byLine.get(lineKey({ amountCents, referenceDigest })) ?? []),
      ...latest,
    ];
    const byReference = (account: string): EarlierPayout[] =>
      like(historyOf(`${account} under ${referenceDigest}`, () => known.payoutsUnder(account, line.reference)));
    const byAmount = (account: string): EarlierPayout[] =>
      like(historyOf(`${account} of ${amountCents}`, () => known.recentPayoutsOf(account, amountCents)));
    const { own, others } = accountsBehind(known, line, target);
    const past = latestFirst([...own].flatMap((account) => [...byReference(account), ...byAmount(account)]));
    const namesakes = latestFirst([...others].flatMap(byReference));
    const name = line.name ?? (target.is === "known" ? target.payee.name : (line.account_number ?? ""));
    const timing = { nowMs: known.nowMs, payOn: payDayFor(line.pay_on, today) };
    const found = { row, line, target, amountCents, referenceDigest, name, past, namesakes, replaces: [], ...timing };
    const listing = { ...found, settled: settledBy(line), sharing: [] };
    const settled = listing.settled.length > 0 ? listing.settled : inherited(listing, mayReplaceRuns);
    return withSharing(known, { ...listing, settled }, [...own]);
  });
}

/** What takes the place of a payout pays the same invoices. */
function inherited(row: Row, mayReplaceRuns: boolean): Settled[] {
  const inRuns = row.past.filter((payout) => payout.waitingRunId && isSameLine(row, payout) && !isApart(row, payout));
  return [...strandedBehind(row), ...(mayReplaceRuns ? inRuns : [])][0]?.settles ?? [];
}

function withSharing(known: Known, row: Row, accounts: string[]): Row {
  const { settled } = row;
  const naming = (account: string): Row["sharing"] =>
    settled.length > 0
      ? settled.flatMap((shared) => payoutsNaming(known, account, shared).map((payout) => ({ ...payout, shared })))
      : known
          .payoutsListing(account, { number: row.line.reference })
          .map((payout) => ({ ...payout, shared: { number: row.line.reference } }));
  const mayRecur = ({ referenceDigest, settles = [] }: EarlierPayout): boolean =>
    isRecurring(row) && referenceDigest === row.referenceDigest && isOnlyAReference(settled, settles);
  const sharing = accounts.flatMap(naming).filter((payout) => !mayRecur(payout));
  return { ...row, sharing: sharing.toSorted((a, b) => b.atMs - a.atMs) };
}

export function isRecurring({ target }: Row): boolean {
  return target.is === "known" && target.payee.isRecurring;
}

/** Whether their days show that the row and a payout like it are two payments. */
export function isApart(row: Row, payout: EarlierPayout): boolean {
  const isSameReference = payout.referenceDigest === row.referenceDigest;
  return areApart(gapMs(row, payout), { isSameReference, isRecurring: isRecurring(row) });
}

/** The payouts that can never leave, and whose place the row takes. */
export function strandedBehind(row: Row): EarlierPayout[] {
  return row.past.filter((payout) => payout.fate === "stranded" && isSameLine(row, payout) && !isApart(row, payout));
}

interface History {
  byLine: Map<string, EarlierPayout[]>;
  /** The last of each fate, and of each waiting run or payout, since any of those may be replaced. Until they are paid, of each day too. */
  latest: EarlierPayout[];
}

function toHistory(found: EarlierPayout[]): History {
  const payouts = latestFirst(found);
  const kinds = Map.groupBy(payouts, (each) =>
    each.fate === "paid" ? each.fate : `${each.fate === "waiting" ? replacedAs(each) : each.fate} ${each.payOn}`,
  );
  return { byLine: Map.groupBy(payouts, lineKey), latest: [...kinds.values()].flatMap((kind) => kind.slice(0, 1)) };
}

function latestFirst(payouts: EarlierPayout[]): EarlierPayout[] {
  return [...new Map(payouts.map((payout) => [payout.intentId, payout])).values()].toSorted((a, b) => b.atMs - a.atMs);
}

export function lineKey({ amountCents, referenceDigest }: Pick<Row, "amountCents" | "referenceDigest">): string {
  return `${amountCents} ${referenceDigest}`;
}

export function isSameLine(row: Row, payout: EarlierPayout): boolean {
  return payout.amountCents === row.amountCents && payout.referenceDigest === row.referenceDigest;
}

export function isNamedOtherwise(line: BatchLine, name: string): boolean {
  return line.name !== undefined && nameKey(line.name) !== nameKey(name);
}

/**
 * An invoice that comes again with other bank details is still the same invoice. So an account goes by its name, on
 * a row or in a waiting run, until a person has approved it under that name.
 */
function accountsBehind(known: Known, line: BatchLine, target: Target): Record<"own" | "others", Set<string>> {
  const accountsOf = (payees: KnownPayee[]): string[] =>
    payees.flatMap((payee) => familyOf(known, payee)).map(({ accountDigest }) => accountDigest);
  const payee = target.is === "known" ? target.payee : undefined;
  const named = known.payeesNamed(nameKey(line.name ?? payee?.name ?? "")).slice(-MOST_NAMESAKES);
  const isStrange = !payee || payee.status === "proposed" || isNamedOtherwise(line, payee.name);
  const given = target.is === "new" ? [target.accountDigest] : accountsOf(payee ? [payee] : []);
  const proposed = named.filter(({ status }) => status === "proposed").map(({ accountDigest }) => accountDigest);
  const own = new Set([...given, ...(isStrange ? accountsOf(named) : proposed)]);
  return { own, others: new Set(accountsOf(named).filter((account) => !own.has(account))) };
}

function targetOf(known: Known, line: BatchLine): Target {
  if (line.payee_id !== undefined) return byId(known, line, line.payee_id);
  return line.account_number === undefined ? byName(known, line) : byAccount(known, line, line.account_number);
}

function byId(known: Known, { account_number }: BatchLine, payeeId: string): Target {
  const payee = known.payee(payeeId);
  if (!payee) return problem("payee_id", "names no payee", "NOT_FOUND");
  const isOther = account_number !== undefined && known.digestOfAccount(account_number) !== payee.accountDigest;
  return isOther ? problem("account_number", "is not this payee's") : { is: "known", payee };
}

function byName(known: Known, { name = "" }: BatchLine): Target {
  const [payee, another] = known.payeesNamed(nameKey(name)).filter(({ status }) => status === "active");
  if (payee && !another) return { is: "known", payee };
  return problem("account_number", `is required: ${payee ? SEVERAL_ACCOUNTS : "no active payee has this name"}`);
}

export const SEVERAL_ACCOUNTS = "this name has more than one account";

function byAccount(known: Known, { name = "" }: BatchLine, accountNumber: string): Target {
  const accountDigest = known.digestOfAccount(accountNumber);
  const all = known.payeesWithAccount(accountDigest).filter((payee) => !isOvertaken(known, payee));
  const retired = retiredAmong(all);
  if (retired) return { is: "known", payee: retired };

  const standing = all.filter(({ status }) => status !== "erased" && status !== "replaced");
  const exact = standing.filter(({ accountLength }) => accountLength === accountNumber.length);
  const active = exact.filter(({ status }) => status === "active");
  const payee = active.findLast((each) => nameKey(each.name) === nameKey(name)) ?? active.at(-1) ?? exact[0];
  if (payee) return { is: "known", payee };

  // One that is only proposed may be the mistyped one.
  const near = standing.find(({ status }) => status !== "proposed");
  if (!near) return { is: "new", accountDigest };
  const how = near.accountLength > accountNumber.length ? "has lost a leading zero" : "has a leading zero too many";
  const whose = describePayee({ ...near, account_number: near.maskedAccount });
  return problem("account_number", `${how}, going by the ${near.accountLength} digits of ${whose}`);
}
