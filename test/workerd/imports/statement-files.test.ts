import { describe, expect, test } from "vitest";
import { type Content, openDraft, openStatement } from "../../import-draft.ts";
import { spreadsheet, zipped } from "../../spreadsheet.ts";
import { ACCOUNT, CAPITEC, DISCOVERY, FNB_WITH_FEES, fnbHistory, INVESTEC, lines, ofx } from "./statement-layouts.ts";

const plain = (...rows: string[]) => lines("Date,Details,Amount,Balance", rows);
const [SALE, RENT, TEA] = ["2026-03-02,Sale,100,600.00", "2026-03-03,Rent,-40,560.00", "2026-03-04,Tea,-5,555.00"];
const READ = ["2026-03-02|100.00|Sale", "2026-03-03|-40.00|Rent", "2026-03-04|-5.00|Tea"];
const capitec = (...rows: string[]) =>
  lines(
    CAPITEC,
    rows.map((row) => `1,${ACCOUNT},${row}`),
  );
const CAPITEC_SALE = "2026-03-02,,Sale,,,,100,,,600";
const OFX_SALE = "<DTPOSTED>20260302<TRNAMT>100<MEMO>Sale";

test.each<[string, Content, string[]]>([
  ["plain headings", plain(SALE, RENT, TEA), READ],
  ["newest first", plain(TEA, RENT, SALE), READ.toReversed()],
  ["a balance on only some rows", plain(SALE, "2026-03-03,Rent,-40,", TEA), READ],
  [
    "a workbook",
    spreadsheet(
      plain(SALE, RENT, TEA)
        .split("\r\n")
        .map((row) => row.split(",")),
    ),
    READ,
  ],
  [
    "money in and out, without balances",
    lines("Datum;Beskrywing;Debiet;Krediet", "2 Mrt 2026;Sale;;100,00", "3 Mrt 2026;Rent;40,00;"),
    READ.slice(0, 2),
  ],
  [
    "OFX with a name, a transfer's other account and a time zone",
    ofx([
      "<DTPOSTED>20260301230000.000[0:GMT]<TRNAMT>-.50<NAME>Kelp &#38; Co<BANKACCTTO><ACCTID>123456789</BANKACCTTO><MEMO><![CDATA[a<B>]]>",
      "<DTPOSTED>20260301230000<TRNAMT>+1,50<NAME>Kelp<MEMO>Kelp Works",
    ]),
    ["2026-03-02|-0.50|Kelp & Co a<B>", "2026-03-01|1.50|Kelp Works"],
  ],
])("is read outright: %s", async (_, content, expected) => {
  expect(await openStatement(content)).toMatchObject({ said: "", ready: true, lines: expected });
});

test("a fee on a payment's row is a movement of its own, which has the balance", async () => {
  const { rows } = await openStatement(capitec(CAPITEC_SALE, "2026-03-03,,Rent,,,,,-40,-2,558"));
  expect(rows.slice(1)).toEqual([
    { row: 3, date: "2026-03-03", amount_zar: "-40.00", description: "Rent" },
    { row: 3, date: "2026-03-03", amount_zar: "-2.00", description: "Rent", balance_zar: "558.00" },
  ]);
});

test("a card's balances of 0 are no balances", async () => {
  const { said, rows, facts } = await openStatement(fnbHistory("2026/03/03, -40, 0, Rent", "2026/03/02, -5, 0, Tea"));
  expect([said, rows.map((row) => row.balance_zar), facts]).toEqual([
    "",
    [undefined, undefined],
    { account_number: ACCOUNT, bank: "fnb" },
  ]);
});

test.each<[string, Content, RegExp]>([
  ["a notice", plain(SALE, "2026-03-02,SMS,0.00,600.00"), /notice/],
  ["an empty amount", lines("Opening balance:,500", plain("2026-03-01,VAT note,,500.00", SALE)), /no amount/],
  ["a balance", plain("2026-03-01,Balance brought forward,,500.00", SALE), /shows a balance/],
  ["Capitec's pending row", capitec(CAPITEC_SALE, ",2026-03-03,(Pending) Fuel,,,,,-9,,"), /pending/],
  [
    "a pending row under any headings",
    lines("Date,Description,Money in,Money out", "2026-03-02,Sale,100,", "2026-03-03,(Pending) Fuel,,9"),
    /pending/,
  ],
  ["Discovery's", lines(DISCOVERY, "2026-03-03,,Pending,Fuel,,-9", "2026-03-02,,EFT,Sale,,100"), /pending/],
  ["OFX's", ofx([OFX_SALE]).replace("<LEDGERBAL>", "<STMTTRNP><DTTRAN>20260303<TRNAMT>-9</STMTTRNP>$&"), /pending/],
  ["an unpaid debit order", fnbHistory("2026/03/03, 70, 600, Unpaid", "2026/03/02, 100, 600, Sale"), /as it was/],
])("is left out, with its reason: %s", async (name, content, why) => {
  const opened = await openStatement(content);
  // Nothing in that file shows which way its one amount goes.
  const draft = name === "a notice" ? opened.choose("as_written") : opened;
  expect(draft).toMatchObject({ said: "", lines: READ.slice(0, 1), left_out: [{ why: expect.stringMatching(why) }] });
});

describe("a break in the balance", () => {
  const broken = plain(SALE, RENT, "2026-03-05,Tea,-5,550.00", "2026-03-06,Tea,-5,545.00");

  test("is told by its row, and the owner goes on or stops", async () => {
    const draft = await openStatement(broken);
    expect([draft.ready, draft.said]).toEqual([
      false,
      expect.stringContaining("Row 4: the balance is R550.00, but the amounts lead to R555.00."),
    ]);
    expect(draft.choose("go_on")).toMatchObject({ ready: true, facts: { closing_balance_zar: "545.00" } });
    expect(draft.choose("stop")).toMatchObject({ ready: false, rows: [], left_out: { length: 4 } });
  });

  test("going on does not cover another", async () => {
    const draft = (await openStatement(broken)).choose("go_on");
    expect(draft.answer({ "cell.3.amount": "-41" }).said).toMatch(/^Rows 3 and 4/);
  });

  test("is not made by leaving a row out, or by one that needs mending", async () => {
    expect((await openStatement(plain(SALE, RENT, TEA))).answer({ "row.3": "leave_out" }).ready).toBe(true);
    const draft = await openStatement(plain(SALE, "2026-03-03,Rent,forty,560.00", TEA));
    expect([draft.questions, draft.answer({ "cell.3.amount": "-40" }).lines]).toEqual([[], READ]);
  });

  test("is found between an opening and a closing balance", async () => {
    const file = lines(
      "Opening balance:,500",
      "Date,Details,Debit,Credit",
      "2026-03-02,Sale,,100",
      "Closing balance:,601",
    );
    expect((await openStatement(file)).said).toContain(
      "Row 4: the balance is R601.00, but the amounts lead to R600.00.",
    );
  });
});

describe("which way the amounts go", () => {
  test.each<[string, string, string, string[]]>([
    [
      "signs against the balances",
      plain("2026-03-02,Sale,-100,600", "2026-03-03,Rent,40,560", "2026-03-04,Tea,5,555"),
      "reversed",
      ["100.00", "-40.00", "-5.00"],
    ],
    [
      "equal amounts, which would fit upwards but for their dates",
      plain("2026-03-02,Rent,40,600", "2026-03-03,Rent,40,560"),
      "reversed",
      ["-40.00", "-40.00"],
    ],
    ["a card's balance", plain("2026-03-02,Tea,-5,5", "2026-03-03,Rent,-40,45"), "balance_owed", ["-5.00", "-40.00"]],
    [
      "debits with the sign that their layout does not have",
      lines(INVESTEC, ",2026/03/04,Tea,-5,,555", ",2026/03/03,Sale,,60,560", ",2026/03/02,Rent,-40,,500"),
      "outs_reversed",
      ["-5.00", "60.00", "-40.00"],
    ],
    [
      "fees that the balances pass over",
      lines(FNB_WITH_FEES, "2026/03/02,0,100,Sale,,600,0", "2026/03/03,2,-40,Rent,,560,0"),
      "without_fees",
      ["100.00", "-40.00"],
    ],
    ["an unknown layout without balances", lines("Date,Details,Amount", "2026-03-03,Rent,40"), "reversed", ["-40.00"]],
    [
      "a little-known layout with one row",
      lines(FNB_WITH_FEES, "2026/03/02,0,100,Sale,,600,0"),
      "as_written",
      ["100.00"],
    ],
    ["a fee in OFX", ofx([`${OFX_SALE}<SERVFEE>2.00`]), "as_written", ["100.00", "-2.00"]],
    ["a debit without a minus", ofx([`<TRNTYPE>DEBIT${OFX_SALE}`]), "out", ["-100.00"]],
  ])("is asked, and no row is read until then: %s", async (_, content, choice, amounts) => {
    const draft = await openStatement(content);
    expect([draft.rows, draft.questions.length]).toEqual([[], 1]);
    const { said, rows } = draft.choose(choice);
    expect([said, rows.map(({ amount_zar }) => amount_zar)]).toEqual(["", amounts]);
  });

  test("what is owed on a card is a balance below zero", async () => {
    const draft = await openStatement(plain("2026-03-02,Tea,-5,5", "2026-03-03,Rent,-40,45"));
    expect(draft.choose("balance_owed").facts).toEqual({ closing_balance_zar: "-45.00" });
  });
});

test.each<[string, string, RegExp]>([
  ["dates that fit both orders", plain("02/03/2026,Sale,100,600", "03/03/2026,Rent,-40,560"), /Which day is 02\/03/],
  ["a pending row with a balance", capitec(CAPITEC_SALE, "2026-03-03,,X (Pending),,,,1,,,601"), /gone through/],
  ["a balance among the amounts", plain("2026-03-01,Opening balance,500,500", SALE), /Did this money move/],
  ["amounts in dollars", lines("Date,Details,Amount (USD)", "2026-03-02,Sale,100"), /another currency \(USD\)/],
  ["one transaction in baht", ofx([`${OFX_SALE}<CURRENCY><CURSYM>THB</CURRENCY>`]), /another currency \(THB\)/],
  [
    "a column of several accounts",
    lines("Account,Date,Details,Amount", "111222333,2026-03-02,A,1", "444555666,2026-03-02,B,1"),
    /more than one account/,
  ],
  ["a row without a date", plain(SALE, ",Rent,-40,560"), /Row 3: The date is missing/],
  ["money in and out on one row", lines(INVESTEC, ",2026/03/04,Tea,5,5,555"), /only one of them/],
])("stands in the way: %s", async (_, content, said) => {
  expect(await openStatement(content)).toMatchObject({ ready: false, said: expect.stringMatching(said) });
});

describe("a file without headings", () => {
  test("is read by naming one amount", async () => {
    const draft = await openStatement(lines(SALE, RENT, TEA));
    const named = { "field.date": "A", "field.description": "B", "field.amount": "C", "field.balance": "D" };
    expect(draft.answer(named)).toMatchObject({ said: "", lines: READ });
  });

  test("or money in and money out", async () => {
    const draft = await openStatement(lines("2026-03-02,Sale,100,", "2026-03-03,Rent,,40"));
    const asked = draft.answer({ "field.date": "A", "field.description": "B", "field.amount": "none" });
    expect(asked.answer({ "field.money_in": "C", "field.money_out": "D" })).toMatchObject({
      said: "",
      lines: READ.slice(0, 2),
    });
  });
});

test.each<[string, () => Content, RegExp]>([
  ["two accounts in a column", () => `${capitec(CAPITEC_SALE)}\n2,999888777,${CAPITEC_SALE}`, /more than one account/],
  [
    "two statements in one file",
    () => lines(fnbHistory("2026/03/02, 1, 1, A"), fnbHistory("2026/03/02, 1, 1, A").replace(ACCOUNT, "999888777")),
    /more than one account/,
  ],
  ["two accounts in OFX", () => ofx([OFX_SALE]) + ofx([OFX_SALE], { account: "999888777" }), /more than one account/],
  ["OFX in dollars", () => ofx([OFX_SALE], { currency: "USD" }), /another currency \(USD\)/],
  ["a title in baht", () => lines("Currency:,THB - Thai baht", plain(SALE)), /another currency \(THB\)/],
  ["OFX that is cut short", () => ofx([OFX_SALE]).slice(0, -30), /cut short/],
  ["OFX with two amounts in a transaction", () => ofx([`${OFX_SALE}<TRNAMT>9`]), /damaged/],
  ["OFX without transactions", () => ofx([]), /no lines/],
  ["a zip of two files", () => zipped({ "a.csv": plain(SALE), "b.csv": plain(RENT) }), /more than one file/],
  ["a zip that unpacks too far", () => zipped({ "a.csv": " ".repeat(4_000_001) }), /more than 4 MB/],
  ["12,001 rows", () => plain(...Array.from({ length: 12_000 }, () => SALE)), /more than 12000 rows/],
])("is refused: %s", async (_, content, cause) => {
  await expect(openStatement(content())).rejects.toThrow(cause);
});

test.each([
  ["1500000001.0", "1500000001"],
  ["1.5E+09", undefined],
  ["****0001", undefined],
])("an account written %s is %s", async (written, account) => {
  const { facts, notes } = await openStatement(capitec(CAPITEC_SALE).replace(ACCOUNT, written));
  expect([facts?.account_number, notes.join().includes("not whole")]).toEqual([account, account === undefined]);
});

test("a file may have 12,000 rows, and equal ones stay apart", async () => {
  const rows = Array.from({ length: 11_999 }, (_, index) => `2026-03-02,Sale,1,${index + 1}`);
  expect(await openStatement(plain(...rows))).toMatchObject({ ready: true, rows: { length: 11_999 } });
});

test("OFX is no payment run", async () => {
  await expect(openDraft(ofx([OFX_SALE]))).rejects.toThrow(/neither CSV nor/);
});
