import { describe, expect, test } from "vitest";
import { withAnswers } from "../../../core/files/with-answers.ts";
import { type Content, type Draft, openDraft } from "../../import-draft.ts";
import { spreadsheet } from "../../spreadsheet.ts";
import {
  ANNA,
  ANNA_LINE,
  annaPaid,
  BHEKI,
  BHEKI_LINE,
  BOTH,
  csv,
  HEADINGS,
  joined,
  withCell,
  withColumns,
} from "./fixtures.ts";

const hiding = (column: number, rows: (string | number)[][], how = 'hidden="1"') =>
  spreadsheet({ rows, columnAttributes: { [column]: how } });
const OUTSTANDING = withColumns(["Outstanding", "100.00", "75.50"]);
const NO_REFERENCE = joined([HEADINGS, ANNA, BHEKI].map((row) => row.slice(0, 4)));

describe("asks which column is meant, and reads no row until it knows:", () => {
  test.each<[string, Content, string, string[], string, string[]]>([
    ["Outstanding beside Amount", OUTSTANDING, "amount_zar", ["D", "F"], "F", annaPaid("100.00")],
    ["Total beside Amount", withColumns(["Total", "172.50", "86.83"]), "amount_zar", ["D", "F"], "D", BOTH],
    ["whole numbers under any heading", withColumns(["Revised", "9000", "8000"]), "amount_zar", ["D", "F"], "D", BOTH],
    [
      "a heading that only ends like a count",
      withColumns(["Discount", "10", "5"]),
      "amount_zar",
      ["D", "F"],
      "D",
      BOTH,
    ],
    ["amounts under no heading", withColumns(["", "R90", ""]), "amount_zar", ["D", "F"], "D", BOTH],
    ["a balance alone", csv(ANNA, BHEKI).replace("Amount", "Balance"), "amount_zar", ["D"], "D", BOTH],
    [
      "accounts under an unknown heading",
      csv(ANNA, BHEKI).replace("Account number", "Pay into"),
      "account_number",
      ["C", "none"],
      "C",
      BOTH,
    ],
    [
      "a second account on one row",
      withColumns(["New details", "", "1400999999"]),
      "account_number",
      ["C", "F", "none"],
      "C",
      BOTH,
    ],
    [
      "an account holder beside a name",
      withColumns(["Account holder", "A Botha", "B Zulu"]),
      "name",
      ["A", "F", "none"],
      "A",
      BOTH,
    ],
    [
      "an employer's name",
      withColumns(["Who", "Anna Botha", "Bheki Zulu"])
        .replace("Name", "Company")
        .replace(/^"(?:Anna|Bheki)[^"]*/gm, '"Acme'),
      "name",
      ["A", "F", "none"],
      "F",
      BOTH,
    ],
    ["an invoice beside a reference", withColumns(["Invoice no", "881", "882"]), "reference", ["E", "F"], "E", BOTH],
    [
      "a description and no reference",
      csv(ANNA, BHEKI).replace("Reference", "Description"),
      "reference",
      ["E"],
      "E",
      BOTH,
    ],
    ["currencies under an unknown heading", withColumns(["Unit", "ZAR", "ZAR"]), "currency", ["F", "none"], "F", BOTH],
    [
      "a hidden amount",
      hiding(4, [
        [...HEADINGS, "To pay"],
        [...ANNA.with(3, "9000"), 150],
        [...BHEKI, 75.5],
      ]),
      "amount_zar",
      ["F"],
      "F",
      BOTH,
    ],
    [
      "an account of no width",
      hiding(
        3,
        [
          [...HEADINGS, "Account"],
          [...ANNA.with(2, "62009998887"), 62001110001],
          [...BHEKI, 1400123456],
        ],
        'width="0"',
      ),
      "account_number",
      ["F", "none"],
      "F",
      BOTH,
    ],
    ["the only account, hidden", hiding(3, [HEADINGS, ANNA, BHEKI]), "account_number", ["C", "none"], "C", BOTH],
  ])("%s", async (_, content, field, offered, choice, lines) => {
    const draft = await openDraft(content);
    expect(draft.questions.map(({ id, choices }) => [id, choices.map(({ value }) => value)])).toEqual([
      [`field.${field}`, offered],
    ]);
    expect(draft).toMatchObject({
      ready: false,
      rows: [],
      other_rows: [{ is: "headings" }, { is: "waiting" }, { is: "waiting" }],
    });
    expect(draft.choose(choice)).toMatchObject({ ready: true, lines, answered: [{ answer: choice }] });
  });

  test("a hidden column cannot be put in the place of a visible one", async () => {
    const draft = await openDraft(
      hiding(4, [
        [...HEADINGS, "To pay"],
        [...ANNA, 15],
      ]),
    );
    expect(draft.choose("D")).toMatchObject({ ready: false, rows: [] });
    expect(draft.choose("D").choose("F").rows).toMatchObject([{ amount_zar: "15.00" }]);
  });

  test("a file with no headings", async () => {
    const draft = await openDraft(joined([ANNA, BHEKI], ";"));
    expect([draft.heading_row, draft.rows]).toEqual([0, []]);
    const named = draft.answer({
      "field.name": "A",
      "field.bank": "B",
      "field.account_number": "C",
      "field.amount_zar": "D",
      "field.reference": "E",
    });
    expect(named).toMatchObject({ ready: true, lines: BOTH, remember: null });
  });

  test("no reference column: one is typed for every row, and a row can have its own", async () => {
    const draft = await openDraft(NO_REFERENCE);
    expect(draft.questions).toMatchObject([{ choices: [], typed: { id: "every.reference" } }]);
    expect(draft.answer({ "every.reference": " " }).ready).toBe(false);
    expect(draft.answer({ "every.reference": "INV-1", "cell.3.reference": "INV-2" })).toMatchObject({
      ready: true,
      lines: BOTH,
    });
  });

  test("two sheets, and another sheet starts afresh", async () => {
    const draft = await openDraft(
      spreadsheet({ name: "May", rows: [HEADINGS, ANNA] }, { name: "June", rows: [HEADINGS, BHEKI] }),
    );
    expect(draft.questions).toMatchObject([{ id: "sheet", choices: [{ label: "May" }, { label: "June" }] }]);
    const may = draft.choose("1").answer({ "cell.2.amount_zar": "999" });
    expect(may.rows).toMatchObject([{ amount_zar: "999.00" }]);
    expect(may.answer({ sheet: "2", "cell.2.amount_zar": "998" }).lines).toEqual([BHEKI_LINE]);
  });

  test("the owner can overrule a column, or the row of headings", async () => {
    const draft = await openDraft(withColumns(["Notes", "A", "B"]));
    const overruled = draft.answer({ "column.F": "reference" });
    expect([overruled.rows.map(({ reference }) => reference), overruled.columns[4]?.meaning]).toEqual([
      ["A", "B"],
      "unused",
    ]);
    const unheaded = overruled.answer({ heading_row: "0" });
    expect([unheaded.ready, unheaded.answers.columns]).toEqual([false, {}]);
  });
});

describe("asks about a row, and reads the others:", () => {
  const rows = [HEADINGS, ANNA, BHEKI];
  test.each<[string, Content, RegExp, string, string[]]>([
    ["a hidden row", spreadsheet({ rows, rowAttributes: { 2: 'hidden="1"' } }), /hidden or filtered/, "include", BOTH],
    [
      "a row of no height",
      spreadsheet({ rows, rowAttributes: { 2: 'ht="0" customHeight="1"' } }),
      /hidden/,
      "include",
      BOTH,
    ],
    [
      "a row struck through",
      spreadsheet(withCell("Name", { value: "Anna Botha", struck: true })),
      /struck through/,
      "include",
      BOTH,
    ],
    ["a line above the headings", joined([["March"], ANNA, HEADINGS, BHEKI]), /above the headings/, "include", BOTH],
    ["a status", withColumns(["Status", "Query", "Approved"]), /“Query” under “Status”/, "pay", BOTH],
    [
      "no status, where others are approved",
      withColumns(["Status", "", "Approved"]),
      /nothing under “Status”/,
      "pay",
      BOTH,
    ],
    ["a tick under Hold", withColumns(["Hold?", "x", ""]), /“x” under “Hold\?”/, "pay", BOTH],
    ["no tick under Approved", withColumns(["Approved", "", "Y"]), /nothing under “Approved”/, "pay", BOTH],
    ["a day under Date paid", withColumns(["Date paid", "2026-11-30", ""]), /under “Date paid”/, "pay", BOTH],
    ["a note to hold", withColumns(["Notes", "Hold until Friday", "Not paid yet"]), /Hold until Friday/, "pay", BOTH],
    ["a note of another account", withColumns(["Notes", "use acc no 62009998887", ""]), /use acc no/, "pay", BOTH],
    ["a note of another currency", withColumns(["Notes", "billed in USD", ""]), /billed in USD/, "pay", BOTH],
    ["a hidden status", hiding(6, [[...HEADINGS, "Status"], [...ANNA, "Paid"], BHEKI]), /“Paid”/, "pay", BOTH],
    ["a later payment date", withColumns(["Payment date", "25/01/2027", "25/12/2026"]), /is 25\/01\/2027/, "pay", BOTH],
    [
      "a later date in a date cell",
      spreadsheet([[...HEADINGS, "Date"], [...ANNA, { value: 46400, format: "d mmm" }], BHEKI]),
      /is 13 Jan/,
      "pay",
      BOTH,
    ],
    ["a payment date in words", withColumns(["Pay date", "next Friday", ""]), /No date can be read/, "pay", BOTH],
    [
      "a fraction of a cent",
      spreadsheet(withCell("Amount", { value: 1419.744, format: "0.00" })),
      /1419\.744.*R1 419\.74\?/,
      "round",
      annaPaid("1419.74"),
    ],
    ["half a cent", spreadsheet(withCell("Amount", 1.005)), /R1\.01\?/, "round", annaPaid("1.01")],
    [
      "cents that the format hides, as shown",
      spreadsheet(withCell("Amount", { value: 1234.56, format: "#,##0" })),
      /shows as R1 235\.00.*holds R1 234\.56/,
      "shown",
      annaPaid("1235.00"),
    ],
    [
      "a format in thousands, as held",
      spreadsheet(withCell("Amount", { value: 5000, format: "0," })),
      /shows as R5\.00/,
      "held",
      annaPaid("5000.00"),
    ],
    [
      "zeros in front, as cents",
      csv(ANNA.with(3, "000000004550"), BHEKI),
      /cents or rands/,
      "cents",
      annaPaid("45.50"),
    ],
    ["zeros in front, as rands", csv(ANNA.with(3, "04550"), BHEKI), /cents or rands/, "rands", annaPaid("4550.00")],
    [
      "an unquoted thousand",
      csv(ANNA.with(3, "2,500.00"), BHEKI),
      /cut in two.*2,500\.00/,
      "join",
      annaPaid("2500.00"),
    ],
    ["an unquoted million", csv(ANNA.with(3, "R1,250,000"), BHEKI), /R1,250,000/, "join", annaPaid("1250000.00")],
    ["an unquoted decimal comma", csv(ANNA.with(3, "1234,5"), BHEKI), /cut in two/, "join", annaPaid("1234.50")],
    [
      "a cut amount in a row that omits its last cell",
      joined([[...HEADINGS, "Notes"], ANNA.with(3, "2,500"), BHEKI]).replace("INV-1", "Rent"),
      /cut in two/,
      "join",
      [ANNA_LINE.replace("150.00|INV-1", "2500.00|Rent"), BHEKI_LINE],
    ],
  ])("%s", async (_, content, cause, choice, lines) => {
    const draft = await openDraft(content);
    expect(draft).toMatchObject({
      ready: false,
      said: expect.stringMatching(cause),
      questions: [{ rows: [2] }],
      lines: [BHEKI_LINE],
    });
    expect(draft.choose(choice)).toMatchObject({ ready: true, lines });
    expect(draft.choose("leave_out")).toMatchObject({
      ready: true,
      lines: [BHEKI_LINE],
      left_out: [{ row: 2, name: "Anna Botha" }],
    });
    expect(draft.choose("constructor").ready).toBe(false);
  });

  test.each([
    ["a section that is held", csv(ANNA, "On hold", BHEKI), /Row 4: .*under “On hold”/],
    [
      "a second table",
      csv(ANNA, "Name,Bank,Account,Reference,Amount", "Bheki,FNB,62002220002,2001,75.50"),
      /Row 4: .*other headings, in row 3/,
    ],
    ["a heading in cents", csv(ANNA.with(3, "15000")).replace("Amount", "Amount (cents)"), /cents or rands/],
    ["a title in dollars", `All amounts in USD\n${csv(ANNA)}`, /Are the amounts in rands/],
    ["a row of units in dollars", csv(",,,(USD),", ANNA), /Are the amounts in rands/],
    ["a later day in the title", `Payment date: 15 January 2027\n${csv(ANNA)}`, /dated 15 January 2027/],
    [
      "a surname beside a company",
      withColumns(["Surname", "Smit", "Nkosi"]).replace("Name", "Company"),
      /surname beside “Company”/,
    ],
  ])("%s", async (_, content, cause) => {
    expect(await openDraft(content)).toMatchObject({ ready: false, said: expect.stringMatching(cause) });
  });

  test("each status has its own answer, and says why a row is left out", async () => {
    const draft = await openDraft(withColumns(["Status", "Paid 2 Nov", "Checked"]));
    expect(draft.questions).toHaveLength(2);
    expect(draft.choose("leave_out").choose("pay")).toMatchObject({
      lines: [BHEKI_LINE],
      left_out: [{ row: 2, name: "Anna Botha", amount_zar: "150.00", why: "It says “Paid 2 Nov” under “Status”." }],
    });
  });
});

describe("dollars are never rands:", () => {
  test.each<[string, Content]>([
    ["a symbol", csv(ANNA.with(3, "$150.00"))],
    ["a heading's symbol", csv(ANNA).replace("Amount", "Amount ($)")],
    ["a heading's code", csv(ANNA).replace("Amount", "Amount USD")],
    [
      "a column",
      joined([
        [...HEADINGS, "Currency code"],
        [...ANNA, "SEK"],
      ]),
    ],
    ...["[$$-409]#,##0.00", '"USD "#,##0.00', "#,##0.00\\ [$€-407]", '"N$"0.00'].map((format): [string, Content] => [
      format,
      spreadsheet(withCell("Amount", { value: 150, format }).slice(0, 2)),
    ]),
  ])("%s", async (_, content) => {
    const draft = await openDraft(content);
    expect(draft.questions.map(({ choices }) => choices.map(({ value }) => value))).toEqual([["type", "leave_out"]]);
    expect(draft.choose("leave_out")).toMatchObject({ ready: false, left_out: [{ amount_zar: null }] });
    const typing = draft.choose("type");
    expect(typing.answer({ "cell.2.amount_zar": typing.problems[0]?.text ?? "" }).rows).toEqual([]);
    expect(typing.answer({ "cell.2.amount_zar": "R2 700" })).toMatchObject({
      ready: true,
      rows: [{ amount_zar: "2700.00" }],
    });
  });

  test("not even when the owner says that the column is no currency", async () => {
    const draft = await openDraft(withColumns(["Unit", "USD", "ZAR"]));
    expect(draft.choose("none")).toMatchObject({ said: expect.stringContaining("“USD”"), lines: [BHEKI_LINE] });
  });
});

describe("a problem can be mended, or its row left out:", () => {
  const line = ANNA.join(" | ");
  test.each<[string, Content, string, string, RegExp]>([
    [
      "a rounded account",
      csv(ANNA.with(2, "6.20011E+10"), BHEKI),
      "cell.2.account_number",
      "6.20011E+10",
      /rounded by a spreadsheet/,
    ],
    ["an unknown bank", csv(ANNA.with(1, "Nowhere"), BHEKI), "cell.2.bank", "Nowhere", /must be a bank's name/],
    ["a negative amount", csv(ANNA.with(3, "-5"), BHEKI), "cell.2.amount_zar", "-5", /must not be negative/],
    [
      "a credit in brackets",
      spreadsheet(withCell("Amount", { value: -5, format: "0.00;(0.00)" })),
      "cell.2.amount_zar",
      "(5.00)",
      /negative/,
    ],
    ["an ambiguous amount", csv(ANNA.with(3, '"1,234"'), BHEKI), "cell.2.amount_zar", "1,234", /ambiguous/],
    [
      "a comma before three digits",
      csv(ANNA.with(3, '"1234,000"'), BHEKI),
      "cell.2.amount_zar",
      "1234,000",
      /ambiguous/,
    ],
    ["no amount", csv(ANNA.with(3, ""), BHEKI), "cell.2.amount_zar", "", /is required/],
    [
      "an amount that shows nothing",
      spreadsheet(withCell("Amount", { value: 9000, format: ";;;" })),
      "cell.2.amount_zar",
      "",
      /is required/,
    ],
    [
      "an amount behind a merged cell",
      spreadsheet({ rows: [HEADINGS, ANNA, BHEKI], merges: ["C2:D2"] }),
      "cell.2.amount_zar",
      "",
      /is required/,
    ],
    [
      "a percentage",
      spreadsheet(withCell("Amount", { value: 0.15, format: "0%" })),
      "cell.2.amount_zar",
      "15%",
      /amount in rands/,
    ],
    [
      "a date for an amount",
      spreadsheet(withCell("Amount", { value: 46357, format: "yyyymmdd" })),
      "cell.2.amount_zar",
      "20261201",
      /is a date/,
    ],
    [
      "an error",
      spreadsheet(withCell("Amount", { error: "#REF!" })),
      "cell.2.amount_zar",
      "#N/A",
      /spreadsheet's error/,
    ],
    [
      "a formula with no result",
      spreadsheet(withCell("Account number", { formula: "Z1" })),
      "cell.2.account_number",
      "#N/A",
      /not worked out/,
    ],
    ["no reference", csv(ANNA.with(4, ""), BHEKI), "cell.2.reference", "", /is required/],
    ["a rounded reference", csv(ANNA.with(4, "1.23457E+12"), BHEKI), "cell.2.reference", "1.23457E+12", /rounded/],
    [
      "a reference past Excel's digits",
      spreadsheet(withCell("Reference", 1234567890123450000)),
      "cell.2.reference",
      "1.23457E+18",
      /rounded/,
    ],
    ["another separator", csv(ANNA.join(";"), BHEKI), "line.2", ANNA.join(";"), /all in one cell/],
    ["tabs among commas", csv(ANNA.join("\t"), BHEKI), "line.2", ANNA.join(" "), /all in one cell/],
    ["a cell too many", csv([...ANNA, "2"], BHEKI), "line.2", `${line} | 2`, /more than its 5 cells/],
  ])("%s", async (_, content, id, text, cause) => {
    const draft = await openDraft(content);
    expect(draft).toMatchObject({
      ready: false,
      questions: [],
      problems: [{ id, row: 2, text, message: expect.stringMatching(cause) }],
      lines: [BHEKI_LINE],
    });
    const field = ["name", "bank", "account_number", "amount_zar", "reference"].indexOf(draft.problems[0]?.field ?? "");
    const right = ANNA[field] ?? line;
    expect(draft.answer({ [id]: right })).toMatchObject({
      ready: true,
      lines: BOTH,
      mends: [{ id, was: text, text: right }],
    });
    const without = draft.answer({ "row.2": "leave_out" });
    expect(without).toMatchObject({
      ready: true,
      lines: [BHEKI_LINE],
      left_out: [{ row: 2, why: "You left it out." }],
    });
    expect(without.answer({ "row.2": "keep" }).problems).toEqual(draft.problems);
  });

  test.each([
    [
      "another bank's code",
      withColumns(["Branch code", "632005", "470010"]),
      /Row 2: The branch code belongs to another bank/,
    ],
    ["an unknown account type", withColumns(["Account type", "W", "2"]), /Row 2: The account type must be one of/],
    ["a total that is wrong", csv(ANNA, "Total,,,151,"), /Row 3: .*looks like a total.*R150\.00/],
    ["a line with only an amount", csv(ANNA, ",,,7,", BHEKI), /Row 3: .*looks like a total/],
    ["an error by itself", csv(ANNA, ",,,#REF!,"), /Row 3: .*cannot be read as a total/],
    ["a line with nobody in it", csv(ANNA, ",,,7,INV-9"), /Row 3: The name is required/],
    [
      "a supplier called Total with an error",
      csv("Total,FNB,62001110001,#N/A,Invoice"),
      /Row 2: .*spreadsheet's error/,
    ],
    [
      "a comma that pushes out an empty cell",
      joined([
        [...HEADINGS, "Notes"],
        [...BHEKI, ""],
        [...ANNA.with(4, "May, June"), ""],
      ]),
      /Row 3: .*more than its 6 cells/,
    ],
  ])("%s", async (_, content, cause) => {
    expect(await openDraft(content)).toMatchObject({ ready: false, said: expect.stringMatching(cause) });
  });

  test("a total checks what was mended, and still counts what was left out", async () => {
    const draft = await openDraft(csv(ANNA.with(3, "15O.00"), BHEKI, "Total,,,225.50,"));
    expect(draft.problems).toHaveLength(1);
    expect(draft.answer({ "cell.2.amount_zar": "1500" }).said).toMatch(/Row 4: .*add up to R1 575\.50/);
    expect(draft.answer({ "cell.2.amount_zar": "150", "row.3": "leave_out" })).toMatchObject({
      ready: true,
      lines: [ANNA_LINE],
    });
  });
});

describe("answers:", () => {
  const everyBox = (draft: Draft) =>
    Object.fromEntries([
      ["heading_row", String(draft.heading_row)],
      ...draft.columns.map(({ id, meaning }) => [id, meaning ?? ""]),
      ...[...draft.questions, ...draft.answered].map(({ id, answer }) => [id, answer ?? ""]),
      ...[...draft.problems, ...draft.mends].map(({ id, text }) => [id, text]),
    ]);

  test("a form that sends back every box answers nothing by that, and loses nothing", async () => {
    const rows = [
      [...HEADINGS, "Balance"],
      [...ANNA.with(1, "?"), 150],
      [...BHEKI, 1],
    ];
    let draft = await openDraft(spreadsheet([["Cover"]], rows));
    expect(draft.answer(everyBox(draft)).questions).toEqual(draft.questions);
    draft = draft.answer({ ...everyBox(draft), "field.amount_zar": "D" });
    draft = draft.answer({ ...everyBox(draft), "cell.2.bank": "FNB" });
    expect(draft.answer(everyBox(draft))).toMatchObject({ ready: true, lines: BOTH, answers: draft.answers });
  });

  test.each<Record<string, string>>([
    { colour: "red" },
    { "row.2": "maybe" },
    { sheet: "x" },
    { "cell.2.__proto__": "x" },
    { "cell.2.name": "x".repeat(2001) },
  ])("what was not asked is refused (%#)", async (posted) => {
    expect(withAnswers({}, await openDraft(csv(ANNA)), posted)).toMatchObject({ code: "INVALID_ARGUMENT" });
  });

  test("more typing than a draft holds is refused", async () => {
    const posted = Object.fromEntries(
      Array.from({ length: 300 }, (_, index) => [`line.${index + 1}`, "x".repeat(2000)]),
    );
    expect(withAnswers({}, await openDraft(csv(ANNA)), posted)).toMatchObject({
      message: expect.stringContaining("too much"),
    });
  });
});

describe("what is remembered:", () => {
  const after = async (content: Content, posted: Record<string, string>) =>
    (await openDraft(content)).answer(posted).remember;

  test.each<Record<string, string>>([{ "field.amount_zar": "F" }, { "column.F": "amount_zar" }])(
    "%j reads next month's file unasked, and can be changed",
    async (posted) => {
      const remembered = await after(OUTSTANDING, posted);
      expect(JSON.stringify(remembered)).not.toMatch(/Anna|62001110001|100\.00/);
      const next = await openDraft(withColumns(["OUTSTANDING ", "20.00", "75.50"]), remembered);
      expect(next).toMatchObject({
        ready: true,
        lines: annaPaid("20.00"),
        remember: remembered,
        answered: [{ answer: "F" }],
      });
      expect(next.answer({ "field.amount_zar": "D" }).lines).toEqual(BOTH);
    },
  );

  test("headings in words that are not known are asked about once", async () => {
    const content = joined([["Wie", "Waar", "Waarheen", "Hoeveel", "Waarvoor"], ANNA, BHEKI]);
    const remembered = await after(content, {
      "field.name": "A",
      "field.bank": "B",
      "field.account_number": "C",
      "field.amount_zar": "D",
      "field.reference": "E",
    });
    expect(await openDraft(content, remembered)).toMatchObject({ said: "", lines: BOTH });
  });

  const paid = (...values: string[]) => withColumns(["Outstanding", "100.00", "75.50"], ["Revised", ...values]);
  const hiddenAccount = hiding(3, [HEADINGS, ANNA]);
  const sheet = [
    [...HEADINGS, "Outstanding"],
    [...ANNA, 100],
  ];
  test.each<[string, Content, Record<string, string>, Content]>([
    ["another heading", OUTSTANDING, { "field.amount_zar": "F" }, OUTSTANDING.replace("Outstanding", "Discount")],
    [
      "a heading's currency",
      OUTSTANDING,
      { "field.amount_zar": "F" },
      OUTSTANDING.replace("Outstanding", "Outstanding $"),
    ],
    [
      "a column that is hidden since",
      spreadsheet(sheet),
      { "field.amount_zar": "F" },
      hiding(
        6,
        [sheet[0] ?? [], sheet[1] ?? []].map((row, index) => [...row, index ? 5 : "Total"]),
      ),
    ],
    ["a column that was empty then", paid(), { "field.amount_zar": "F" }, paid("90.00")],
    ["a column that said the same then", paid("100.00", "75.50"), { "field.amount_zar": "F" }, paid("90.00", "75.50")],
    ["a column with no heading", withColumns(["", "90.00"]), { "field.amount_zar": "D" }, withColumns(["", "80.00"])],
    ["a typed reference", NO_REFERENCE, { "every.reference": "DEC" }, NO_REFERENCE],
    ["a hidden column", hiddenAccount, { "field.account_number": "C" }, hiddenAccount],
    ["a status", withColumns(["Status", "Open"]), { "column.F": "unused" }, withColumns(["Status", "Hold"])],
  ])("does not carry over to %s", async (_, first, posted, next) => {
    expect((await openDraft(first)).answer(posted).ready).toBe(true);
    expect((await openDraft(next, await after(first, posted))).questions).toHaveLength(1);
  });

  test("ignoring the accounts, mending and leaving out are for that file alone", async () => {
    const remembered = await after(csv(ANNA, BHEKI), {
      "column.C": "unused",
      "cell.2.amount_zar": "1",
      "row.3": "leave_out",
    });
    expect((await openDraft(csv(ANNA, BHEKI), remembered)).lines).toEqual(BOTH);
  });
});
