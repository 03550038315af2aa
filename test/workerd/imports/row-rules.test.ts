import { describe, expect, test } from "vitest";
import { decideRows } from "../../../core/payouts/rules/decide-rows.ts";
import type { EarlierPayout, Known, KnownPayee } from "../../../core/payouts/rules/known.ts";
import { DAY_MS, HOUR_MS } from "../../../core/values/calendar.ts";
import { toCents } from "../../../core/values/money.ts";
import { referenceKey } from "../../../core/values/text.ts";
import { nameKey } from "../../../core/vocabulary/payee.ts";

const NOW_MS = Date.parse("2080-03-12T08:00:00Z");
const bare = (account: string) => account.replace(/^0+/, "");

function payee(id: string, account: string, more: Partial<KnownPayee> = {}): KnownPayee {
  const standing = {
    status: "active",
    isRecurring: false,
    replacesId: null,
    replacedById: null,
    mayReturn: false,
  } as const;
  const number = { maskedAccount: `****${account}`, accountDigest: bare(account), accountLength: account.length };
  return { id, name: "Karoo", bank: "fnb", ...number, ...standing, intentId: `added ${id}`, ...more };
}

/** "5 INV-1", paid so many days ago. */
function payout(to: KnownPayee, what: string, daysAgo: number, more: Partial<EarlierPayout> = {}): EarlierPayout {
  const [amount = "", reference = ""] = what.split(" ");
  const facts = {
    amountCents: toCents(amount),
    referenceDigest: referenceKey(reference),
    atMs: NOW_MS - daysAgo * DAY_MS - HOUR_MS,
  };
  return { intentId: `${what} to ${to.id}`, payee: to, fate: "paid", ...facts, ...more };
}

function known(payees: KnownPayee[], payouts: EarlierPayout[]): Known {
  return {
    nowMs: NOW_MS,
    digestOfAccount: bare,
    digestOfReference: referenceKey,
    payee: (id) => payees.find((each) => each.id === id && each.status !== "proposed"),
    payeesWithAccount: (digest) => payees.filter((each) => each.accountDigest === digest),
    payeesNamed: (key) => payees.filter((each) => nameKey(each.name) === key),
    payoutsUnder: (digest, reference) =>
      payouts.filter((each) => each.payee.accountDigest === digest && each.referenceDigest === referenceKey(reference)),
    recentPayoutsOf: (digest, cents) =>
      payouts.filter((each) => each.payee.accountDigest === digest && each.amountCents === cents),
    payoutsListing: () => [],
    waitingPayouts: () => payouts.filter(({ fate }) => fate === "waiting"),
    waitingRun: (runId) => ({ name: runId, payouts: payouts.filter((each) => each.waitingRunId === runId) }),
  };
}

interface Case {
  payees?: KnownPayee[];
  past?: EarlierPayout[];
  /** Name, account, amount, reference and perhaps the bank. A dash is an empty cell. */
  rows: string[];
  /** By the start of a question's id. */
  answers?: Record<string, string>;
  isAgent?: true;
  expected: (string | RegExp)[];
  supersedes?: string[];
}

function decide({ payees = [], past = [], rows, answers = {}, isAgent }: Case) {
  const lines = rows.map((written, index) => {
    const [name, account_number, amount, reference, bank = "fnb"] = written
      .split(" ")
      .map((cell) => (cell === "-" ? undefined : cell));
    return { row: index + 1, line: { name, bank, account_number, amount_zar: `${amount}.00`, reference } as any };
  });
  const given: Record<string, string> = {};
  let plan = decideRows(lines, known(payees, past), isAgent ? undefined : given);
  for (const [start, value] of Object.entries(answers)) {
    const question = plan.questions.find(({ id }) => id.startsWith(`choice.${start}`));
    expect(
      question?.choices.map((choice) => choice.value),
      start,
    ).toContain(value);
    given[question?.id ?? ""] = value;
    plan = decideRows(lines, known(payees, past), given);
  }
  const outcomes = plan.decisions.map((decision) => {
    if (decision.is === "problem") return `${decision.code} ${decision.field} ${decision.message}`;
    if (decision.is === "left_out") return `out: ${decision.why}`;
    if (decision.is === "asked") {
      return `ask ${plan.questions.find((each) => !each.answer && each.rows?.includes(decision.row))?.id.split(".")[1]}`;
    }
    const { payee: to, warnings } = decision;
    const whom = "id" in to ? to.id : `new ${to.line.account_number}${to.replaces ? ` for ${to.replaces.id}` : ""}`;
    return `pay ${whom}${warnings.length > 0 ? ", warned" : ""}`;
  });
  return { outcomes, supersededIds: plan.supersededIds };
}

const KAROO = payee("karoo", "111");
const LANDLORD = payee("landlord", "111", { isRecurring: true });
const OLD = payee("old", "111", { status: "replaced", replacedById: "current" });
const CURRENT = payee("current", "222", { replacesId: "old" });
const VELD = payee("veld", "555", { name: "Veld" });
const MISTYPED = payee("mistyped", "119", { status: "proposed", waitingRunId: "first" });
const inFirst = { fate: "waiting", waitingRunId: "first" } as const;
const FIRST_RUN = {
  payees: [MISTYPED, VELD],
  past: [payout(MISTYPED, "5 A", 0, inFirst), payout(VELD, "6 B", 0, inFirst)],
};
const PAID = /^out: It was paid on \d+ \w+ 20\d\d\.$/;

const CASES: Record<string, Record<string, Case>> = {
  "whom a row names": {
    "a known account, or a name alone": {
      payees: [KAROO],
      rows: ["Karoo 111 5 A", "KAROO - 6 B"],
      expected: ["pay karoo", "pay karoo"],
    },
    "another name on a known account": { payees: [KAROO], rows: ["Veld 111 5 A"], expected: ["ask name"] },
    "the same, answered for the account": {
      payees: [KAROO],
      rows: ["Veld 111 5 A", "Berg 111 6 B"],
      answers: { name: "holder" },
      expected: ["pay karoo, warned", "ask name"],
    },
    "the same, left out, says nothing of whom that name means": {
      payees: [KAROO],
      rows: ["Veld 111 5 A", "Veld 555 6 B"],
      answers: { name: "leave_out" },
      expected: [/^out/, "pay new 555"],
    },
    "the same from an agent": {
      isAgent: true,
      payees: [KAROO],
      rows: ["Veld 111 5 A"],
      expected: ["pay karoo, warned"],
    },
    "two names on one new account": { rows: ["Karoo 111 5 A", "Veld 111 6 B"], expected: ["pay new 111", "ask name"] },
    "one new account on two rows": {
      rows: ["Karoo 111 5 A", "Karoo 111 6 B", "Karoo 111 7 C absa"],
      expected: ["pay new 111", "pay new 111", /bank is not the one that row 1/],
    },
    "a lost zero": { payees: [payee("zero", "0111")], rows: ["Karoo 111 5 A"], expected: [/has lost a leading zero/] },
    "a name with two accounts": {
      payees: [KAROO, payee("second", "222")],
      rows: ["Karoo - 5 A"],
      expected: [/more than one account/],
    },
    "a name that the run gives another account": {
      payees: [KAROO],
      rows: ["Karoo - 5 A", "Karoo 222 6 B"],
      expected: [/more than one account/, "pay new 222 for karoo"],
    },
    "a disabled payee": {
      payees: [{ ...KAROO, status: "disabled" }],
      rows: ["Karoo 111 5 A"],
      expected: [/^PAYEE_NOT_ACTIVE.*enable it/],
    },
    "an erased payee's account": {
      payees: [{ ...KAROO, status: "erased" }],
      rows: ["Karoo 111 5 A"],
      expected: ["pay new 111"],
    },
    "the same line twice": {
      payees: [KAROO],
      rows: ["Karoo 111 5 A", "Karoo 111 5 a.", "Karoo 111 5 B"],
      expected: ["pay karoo", /repeats row 1/, "pay karoo, warned"],
    },
  },
  "changed bank details": {
    "a running sheet with a paid row at the old account": {
      payees: [KAROO],
      past: [payout(KAROO, "5 A", 20)],
      rows: ["Karoo 111 5 A", "Karoo 222 6 B"],
      expected: [PAID, "pay new 222 for karoo"],
    },
    "the same, where the sheet has its own name for the payee": {
      payees: [KAROO],
      past: [payout(KAROO, "5 A", 20)],
      rows: ["KP 111 5 A", "KP 222 6 B"],
      expected: [PAID, "pay new 222 for karoo"],
    },
    "the same sheet a week later": {
      payees: [OLD, CURRENT],
      past: [payout(OLD, "5 A", 27), payout(CURRENT, "6 B", 7)],
      rows: ["Karoo 111 5 A", "Karoo 222 6 B", "Karoo 222 7 C"],
      expected: [PAID, PAID, "pay current"],
    },
    "an unpaid row at each account": {
      payees: [KAROO],
      rows: ["Karoo 111 5 A", "Karoo 222 6 B"],
      expected: ["pay karoo", "ask account"],
    },
    "the same, answered as a change": {
      payees: [KAROO],
      rows: ["Karoo 111 5 A", "Karoo 222 6 B"],
      answers: { account: "karoo" },
      expected: ["pay new 222 for karoo, warned", "pay new 222 for karoo"],
    },
    "the same, answered as somebody else": {
      payees: [KAROO],
      rows: ["Karoo 111 5 A", "Karoo 222 6 B"],
      answers: { account: "another" },
      expected: ["pay karoo", "pay new 222"],
    },
    "two new accounts that both claim one payee": {
      payees: [KAROO],
      rows: ["Karoo 222 5 A", "Karoo 333 6 B"],
      answers: { "account.1": "karoo", "account.2": "karoo" },
      expected: ["pay new 222 for karoo", /replaces the same account as row 1/],
    },
    "a paid invoice that comes again with new details": {
      payees: [KAROO],
      past: [payout(KAROO, "5 A", 20)],
      rows: ["Karoo 222 5 A"],
      expected: [/^out: It was paid on .*another account/],
    },
    "the same from an agent": {
      isAgent: true,
      payees: [KAROO],
      past: [payout(KAROO, "5 A", 20)],
      rows: ["Karoo 222 5 A"],
      expected: [/^DUPLICATE_SUSPECTED/],
    },
    "another bank for a known account": { payees: [KAROO], rows: ["Karoo 111 5 A absa"], expected: ["ask bank"] },
    "the same, answered for the saved bank": {
      payees: [KAROO],
      rows: ["Karoo 111 5 A absa"],
      answers: { bank: "saved" },
      expected: ["pay karoo"],
    },
    "the same, answered as a correction": {
      payees: [KAROO],
      rows: ["Karoo 111 5 A absa", "Karoo 111 6 B"],
      answers: { bank: "given" },
      expected: ["pay new 111 for karoo", "pay new 111 for karoo, warned"],
    },
    "another bank from an agent": {
      isAgent: true,
      payees: [KAROO],
      rows: ["Karoo 111 5 A absa"],
      expected: [/add_payee with replaces/],
    },
  },
  "a retired account": {
    "is asked about": {
      payees: [OLD, CURRENT],
      rows: ["Karoo 111 5 A", "Other 0111 6 B"],
      expected: ["ask retired", "ask retired"],
    },
    "can give way to the new one": {
      payees: [OLD, CURRENT],
      rows: ["Karoo 111 5 A"],
      answers: { retired: "current" },
      expected: ["pay current, warned"],
    },
    "stays retired when its payee is erased": {
      payees: [
        { ...OLD, status: "erased" },
        { ...CURRENT, status: "erased" },
      ],
      rows: ["Karoo 111 5 A"],
      expected: [/^PAYEE_NOT_ACTIVE.*Only an owner/],
    },
    "is refused to an agent": {
      isAgent: true,
      payees: [OLD, CURRENT],
      rows: ["Karoo 111 5 A"],
      expected: [/^PAYEE_NOT_ACTIVE/],
    },
    "is a change of details once an owner has allowed it": {
      payees: [{ ...OLD, mayReturn: true }, CURRENT],
      rows: ["Karoo 111 5 A"],
      expected: ["pay new 111 for current"],
    },
    "has its stranded payout replaced": {
      payees: [OLD, CURRENT],
      past: [payout(OLD, "5 A", 0, { fate: "stranded", waitingRunId: "first" })],
      rows: ["Karoo 222 5 A"],
      expected: ["pay current"],
      supersedes: ["5 A to old"],
    },
  },
  "a run that waits": {
    "is replaced by the mended file": {
      ...FIRST_RUN,
      rows: ["Karoo 111 5 A", "Veld 555 6 B"],
      expected: ["pay new 111", "pay veld"],
      supersedes: ["first"],
    },
    "is replaced where only a bank was mended": {
      ...FIRST_RUN,
      rows: ["Karoo 119 5 A absa", "Veld 555 6 B"],
      expected: ["pay new 119", "pay veld"],
      supersedes: ["first"],
    },
    "is replaced by a longer file": {
      ...FIRST_RUN,
      rows: ["Karoo 119 5 A", "Veld 555 6 B", "Veld 555 7 C"],
      expected: ["pay new 119", "pay veld", "pay veld"],
      supersedes: ["first"],
    },
    "is kept if the file is the same": {
      ...FIRST_RUN,
      rows: ["Karoo 119 5 A", "Veld 555 6 B"],
      expected: [/already waiting/, /already waiting/],
    },
    "is asked about if it has a line that the file lacks": {
      ...FIRST_RUN,
      rows: ["Karoo 111 5 A"],
      expected: ["ask run"],
    },
    "is asked about if an amount was mended": {
      ...FIRST_RUN,
      rows: ["Karoo 119 5 A", "Veld 555 60 B"],
      expected: ["ask run", "ask run"],
    },
    "then keeps its invoice, if it is kept": {
      ...FIRST_RUN,
      rows: ["Karoo 111 5 A"],
      answers: { run: "keep" },
      expected: [/already waiting.*another account/],
    },
    "is left alone by another file": {
      ...FIRST_RUN,
      rows: ["Veld 555 7 C", "Karoo 119 8 D"],
      expected: ["pay veld", /already proposed as a new payee/],
    },
    "for somebody else's equal line is asked about, and can be kept": {
      ...FIRST_RUN,
      rows: ["Berg 777 6 B"],
      answers: { run: "keep" },
      expected: ["pay new 777"],
    },
    "stops an agent's mended run": {
      ...FIRST_RUN,
      isAgent: true,
      rows: ["Karoo 111 5 A"],
      expected: [/^DUPLICATE_SUSPECTED/],
    },
    "and has started gives up a line to a mistyped account, if asked": {
      payees: [payee("typo", "119")],
      past: [payout(payee("typo", "119"), "5 A", 0, { fate: "waiting" })],
      rows: ["Karoo 111 5 A"],
      answers: { payout: "replace" },
      expected: ["pay new 111 for typo"],
      supersedes: ["5 A to typo"],
    },
  },
  "what was paid": {
    "is left out at any age": {
      payees: [KAROO],
      past: [payout(KAROO, "5 A", 400)],
      rows: ["Karoo 111 5 A"],
      expected: [PAID],
    },
    "accounts for one row each": {
      payees: [KAROO],
      past: [payout(KAROO, "5 A", 14), payout(KAROO, "5 A", 7, { intentId: "second" })],
      rows: ["Karoo 111 5 A", "Karoo 111 5 A", "Karoo 111 5 A"],
      expected: [PAID, PAID, "ask twin"],
    },
    "under the same reference is a question for each row": {
      payees: [KAROO, VELD],
      past: [payout(KAROO, "5 A", 9), payout(VELD, "6 B", 9)],
      rows: ["Karoo 111 7 A", "Karoo 111 8 A", "Veld 555 9 B"],
      answers: { reference: "pay" },
      expected: ["pay karoo", "ask reference", "ask reference"],
    },
    "is left out though its payee has been disabled": {
      payees: [{ ...KAROO, status: "disabled" }],
      past: [payout(KAROO, "5 A", 3)],
      rows: ["Karoo - 5 A"],
      expected: [PAID],
    },
    "is paid again only for the day that the owner names": {
      payees: [KAROO],
      past: [payout(KAROO, "5 A", 30), payout(KAROO, "6 B", 2)],
      rows: ["Karoo 111 5 A", "Karoo 111 6 B"],
      answers: { "same.paid.20800211": "pay" },
      expected: ["pay karoo, warned", PAID],
    },
    "or is on its way cannot be paid again": {
      payees: [LANDLORD],
      past: [payout(LANDLORD, "5 Rent", 30, { fate: "on_its_way" })],
      rows: ["Karoo 111 5 Rent"],
      expected: [/on its way/],
    },
    "for the same amount today is asked about": {
      payees: [KAROO],
      past: [payout(KAROO, "5 A", 0), payout(KAROO, "6 B", 2)],
      rows: ["Karoo 111 5 C", "Karoo 111 6 D"],
      expected: ["ask amount", "pay karoo"],
    },
    "under the same reference is asked about for 90 days": {
      payees: [KAROO],
      past: [payout(KAROO, "5 A", 89), payout(KAROO, "6 B", 91)],
      rows: ["Karoo 111 7 A", "Karoo 111 8 B"],
      expected: ["ask reference", "pay karoo"],
    },
    "under its reference is asked about before what shares only its amount": {
      payees: [KAROO],
      past: [payout(KAROO, "5 B", 0), payout(KAROO, "6 A", 9)],
      rows: ["Karoo 111 5 A"],
      expected: ["ask reference"],
    },
    "to another payee of its name is asked about": {
      payees: [KAROO, payee("second", "222")],
      past: [payout(KAROO, "5 A", 3)],
      rows: ["Karoo 222 5 A", "Karoo 222 6 B"],
      expected: ["ask namesake", "pay second"],
    },
    "stops an agent for 90 days": {
      isAgent: true,
      payees: [KAROO],
      past: [payout(KAROO, "5 A", 89), payout(KAROO, "6 B", 91)],
      rows: ["Karoo 111 5 A", "Karoo 111 6 B"],
      expected: [/^DUPLICATE_SUSPECTED/, "pay karoo, warned"],
    },
  },
  "a recurring payee's": {
    "next month is asked about": {
      payees: [LANDLORD],
      past: [payout(LANDLORD, "5 Rent", 28)],
      rows: ["Karoo 111 5 Rent"],
      expected: ["ask recurs"],
    },
    "next month is one question for a whole salary run": {
      payees: [LANDLORD, { ...VELD, isRecurring: true }],
      past: [
        payout(LANDLORD, "5 Pay", 28),
        payout(LANDLORD, "5 Pay", 58, { intentId: "before" }),
        payout(VELD, "6 Pay", 28),
      ],
      rows: ["Karoo 111 5 Pay", "Veld 555 6 Pay"],
      answers: { recurs: "pay" },
      expected: ["pay landlord, warned", "pay veld, warned"],
    },
    "next month is proposed for an agent, beside another charge": {
      isAgent: true,
      payees: [LANDLORD],
      past: [payout(LANDLORD, "5 Rent", 28)],
      rows: ["Karoo 111 5 Rent", "Karoo 111 6 Water"],
      expected: ["pay landlord, warned", "pay landlord"],
    },
    "next month is proposed for an agent": {
      isAgent: true,
      payees: [LANDLORD],
      past: [payout(LANDLORD, "5 Rent", 28)],
      rows: ["Karoo 111 5 Rent"],
      expected: ["pay landlord, warned"],
    },
    "same month is not": {
      payees: [LANDLORD],
      past: [payout(LANDLORD, "5 Rent", 13), payout(LANDLORD, "5 Rent", 43, { intentId: "before" })],
      rows: ["Karoo 111 5 Rent"],
      expected: [PAID],
    },
    "other amount under its reference is proposed": {
      payees: [LANDLORD],
      past: [payout(LANDLORD, "5 Rent", 3)],
      rows: ["Karoo 111 6 Rent"],
      expected: ["pay landlord"],
    },
    "past months on a running sheet are not paid again": {
      payees: [LANDLORD],
      past: [payout(LANDLORD, "5 Jan", 58), payout(LANDLORD, "5 Feb", 28)],
      rows: ["Karoo 111 5 Jan", "Karoo 111 5 Feb", "Karoo 111 5 Mar"],
      expected: [PAID, "ask recurs", "pay landlord"],
    },
  },
};

const matching = (pattern: RegExp) => expect.stringMatching(pattern);
const matcherFor = (outcome: string | RegExp) => (typeof outcome === "string" ? outcome : matching(outcome));

describe.each(Object.entries(CASES))("%s", (_, cases) => {
  test.each(Object.entries(cases))("%s", (__, each) => {
    expect(decide(each)).toEqual({
      outcomes: each.expected.map(matcherFor),
      supersededIds: each.supersedes ?? [],
    });
  });
});

test("500 rows are paid, whatever else the sheet has left out", () => {
  const rows = Array.from({ length: 503 }, (_, index) => `Karoo 111 ${index + 1} R${index}`);
  const { outcomes } = decide({
    payees: [KAROO],
    past: [payout(KAROO, "1 R0", 3), payout(KAROO, "2 R1", 3)],
    rows,
    expected: [],
  });
  expect(outcomes.filter((outcome) => outcome.startsWith("pay"))).toHaveLength(500);
  expect(outcomes.at(-1)).toContain("more than 500 payouts");
});
