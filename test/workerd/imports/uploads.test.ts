import { describe, expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import type { Content } from "../../import-draft.ts";
import { type Entry, farRow, spreadsheet } from "../../spreadsheet.ts";
import { api, exportText, fault, newAgent, rail } from "../support/actors.ts";
import { answer, choose, confirm, csv, propose, send, startImport } from "../support/imports.ts";
import { sandboxOperator } from "../support/production.ts";
import { advance, useFreshWorld } from "../support/world.ts";
import { CLEAN, HEADINGS, joined, windows1252 } from "./fixtures.ts";

useFreshWorld();

const RUN = [
  ["Müller & Seun", "nedbank", "****3004", "1234.56", "INV-42"],
  ["André’s Café", "standard_bank", "****5678", "980.50", "77"],
  ["Total", "fnb", "****0001", "20.00", "Fuel"],
];

/** Uploads on the Runs page, and gives the page that the owner lands on, and the run if one was proposed. */
async function upload(content: Content, fields?: Record<string, string>, { confirms = false } = {}) {
  const operator = await sandboxOperator();
  const posted = await operator.upload("sandbox", content, fields);
  const importId = /\/imports\/(\w+)/.exec(posted.location ?? "")?.[1];
  const draft = importId && (await api("GET", `/imports/${importId}`));
  const location = confirms ? (await confirm(draft)).approval_url : posted.location;
  const page = location ? await operator.request(location) : posted;
  const runId = /\/intents\/(\w+)/.exec(location ?? "")?.[1] ?? "";
  const { items = [] } = runId ? await api("GET", `/intents?batch_id=${runId}&operation=create_payout&limit=500`) : {};
  const lines = items
    .toReversed()
    .map(({ payee, amount_zar, reference }: any) => [
      payee.name,
      payee.bank,
      payee.account_number,
      amount_zar,
      reference,
    ]);
  return { ...page, runId, lines, draft, run: runId && (await api("GET", `/intents/${runId}`)) };
}

/** For a file that is ready, but stops at its review. */
const uploadAndConfirm = (content: Content) => upload(content, {}, { confirms: true });

test.each<[string, Content]>([
  ["a UTF-8 file", Buffer.from(joined(CLEAN))],
  ["a Windows-1252 file", windows1252(joined(CLEAN, ";"))],
  ["Excel's Unicode text", Buffer.from(`\ufeff${joined(CLEAN, "\t")}`, "utf16le")],
  ["pasted cells", joined(CLEAN, "\t")],
  ["a workbook", spreadsheet([["Cover"]], CLEAN)],
  ["a workbook with its text in the cells", spreadsheet(CLEAN.map((row) => row.map((inline) => ({ inline }))))],
  ["nearly 1 MB", Buffer.from(joined(CLEAN, ";") + ";;;;\r\n".repeat(160_000))],
])("a clean run goes straight on to its proposal: %s", async (_, content) => {
  expect((await upload(content)).lines).toEqual(RUN);
});

test("a long run is shown in pages, new accounts first, with every line on one of them", async () => {
  const rows = Array.from({ length: 60 }, (_, index) => `Firm ${index},FNB,${62001110001 + index * 7919},5,R${index}`);
  const { runId } = await upload(csv(...rows));
  const operator = await sandboxOperator();
  const pages = [];
  for (const page of [1, 2, 3]) pages.push((await operator.request(`/sandbox/intents/${runId}?page=${page}`)).text);

  const count = (pattern: RegExp) => pages.map((text) => text.match(pattern)?.length ?? 0);
  expect(count(/New account Firm/g)).toEqual([50, 10, 0]);
  expect(count(/Row \d+ · R\d+/g)).toEqual([0, 40, 20]);
  expect(pages[0]).toMatch(/Page 1 of 3.*Next.*60 new accounts, for R300\.00/s);
  expect(pages[2]).not.toContain("Next");
  expect((await operator.request(`/sandbox/intents/${runId}?page=9`)).text).toContain("Page 3 of 3");
});

test("a run says what was not read, without a number in it", async () => {
  const headings = [...HEADINGS, "Hold?", "From 62005550005", "Due"];
  const rows = CLEAN.slice(1).map((row) => [...row, "No", "x", "2080-04-30"]);
  const { run } = await upload(spreadsheet([["April"]], [headings, ...rows]));
  expect(run.preview.warnings.join(" ")).toMatch(
    /Only the sheet “Sheet2”.*not used: “Hold\?”, “From \*{4}0005”, “Due”.*Rows 2, 3 and 4: .*due/,
  );
});

describe("proposes nothing, and names the cause in", () => {
  const annaWith = (amount: Entry) => spreadsheet([HEADINGS, ["A", "FNB", 62001110001, amount, "R1"]]);
  async function expectNothingProposed() {
    expect((await api("GET", "/intents")).items).toEqual([]);
    expect(await exportText()).not.toContain("62001110001");
  }

  test.each<[string, () => Content, RegExp]>([
    ["an open quotation", () => csv("A,FNB,62001110001,5,R1", '"B,FNB,62002220002,5,R2'), /Row 3 opens a quotation/],
    ["no lines", () => csv(), /no lines/],
    ["just over 1 MB", () => Buffer.alloc(1_000_001, "a"), /over 1 MB/],
    ["far over 1 MB", () => Buffer.alloc(3_000_000, "a"), /over 1 MB/],
    [
      "a workbook that unpacks too far",
      () => spreadsheet({ rows: CLEAN, moreRows: " ".repeat(4_000_000) }),
      /unpacks to more than 4 MB/,
    ],
    ["a far cell", () => spreadsheet({ rows: CLEAN, moreRows: farRow("XFD1048576") }), /past row 12000/],
    ["1 MB of rows", () => Buffer.from(csv("a\n".repeat(490_000))), /too much text/],
    ["1 MB of line ends", () => Buffer.alloc(999_000, "\n"), /file is empty/],
    ["a cut workbook", () => spreadsheet(CLEAN).slice(0, 300), /damaged/],
    ["an old workbook", () => Buffer.from("d0cf11e0a1b11ae1", "hex"), /old \.xls/],
  ])("a refusal: %s", async (_, content, cause) => {
    const { text, status } = await upload(content());
    expect([status >= 400 && status < 500, text]).toEqual([true, expect.stringMatching(cause)]);
    expect((await api("GET", "/imports")).items).toEqual([]);
    await expectNothingProposed();
  });

  async function expectHeld(content: Content, by: "questions" | "problems", cause: RegExp) {
    const { draft, text } = await upload(content);
    const said = draft[by].map((each: any) => (each.message ? `Row ${each.row}: ${each.message}` : each.text));
    expect(said.join(" ").replaceAll(/\s/g, " ")).toMatch(cause);
    for (const each of draft[by]) expect(text).toContain((each.message ?? each.text).replaceAll(/\s/g, " "));
    expect(await confirm(draft)).toMatchObject({ code: "WRONG_STATE" });
    await expectNothingProposed();
  }

  test.each<[string, Content, RegExp]>([
    ["a decimal comma that splits a cell", csv("A,FNB,62001110001,1234,56,R1"), /Row 2: .*cut in two/],
    ["the same, with no reference", csv("B,FNB,62002220002,5,R1", "A,FNB,62001110001,1234,56,"), /Row 3: .*cut in two/],
    ["the same, as the only row", csv("A,FNB,62001110001,1234,56,"), /No column has the reference/],
    ["a formula's fraction of a cent", annaWith(1150.115), /Row 2: .*fraction of a cent/],
    [
      "another currency",
      "Name,Bank,Account,Amount,Ref,Currency\nA,FNB,62001110001,5,R1,USD",
      /Row 2: .*another currency \(USD\)/,
    ],
    [
      "an amount that shows as dollars",
      annaWith({ value: 5, format: "[$$-409]#,##0.00" }),
      /Row 2: .*another currency/,
    ],
    ["a line with only an amount", csv("A,FNB,62001110001,5,R1", ",,,7,", "B,FNB,62002220002,5,R2"), /^Row 3: /],
    ["two amounts", "Name,Bank,Account,Amount,Total,Ref\nA,FNB,62001110001,5,6,R1", /Which column has the amount/],
    ["no headings", "A,FNB,62001110001,5,R1", /Which column has the account/],
    ["two sheets", spreadsheet(CLEAN, CLEAN), /more than one sheet/],
    [
      "a row that is filtered out",
      spreadsheet({ rows: CLEAN, rowAttributes: { 3: 'hidden="1"' } }),
      /^Row 3: .*hidden/,
    ],
    [
      "headings sorted into the middle",
      joined([CLEAN[2] ?? [], ...CLEAN.slice(0, 2)], ";"),
      /Row 1: .*above the headings/,
    ],
  ])("a question: %s", (_, content, cause) => expectHeld(content, "questions", cause));

  test.each<[string, Content, RegExp]>([
    [
      "every problem",
      csv("A,FNB,6.20011E+10,5,R1", "", "B,Nowhere,62002220002,-5,R2", 'C,FNB,62003330003,"1,234",'),
      /Row 2: The account number was rounded.* Row 4: The bank must be.* Row 4: The amount to pay must not be negative.* Row 5: The amount to pay is ambiguous.* Row 5: The reference is required/,
    ],
    ["a total that is wrong", csv("A,FNB,62001110001,5,R1", "Total,,,6,"), /Row 3: .*looks like a total.*R5\.00/],
    ["another bank's code", "Name,Bank,Branch code,Account,Amount,Ref\nA,FNB,632005,62001110001,5,R1", /another bank/],
    [
      "501 lines",
      csv(...Array.from({ length: 501 }, (_, index) => `A,FNB,62001110001,5,R${index}`)),
      /^Row 502: .*more than 500 payouts/,
    ],
    [
      "errors, and a formula without a result",
      spreadsheet([HEADINGS, HEADINGS.map(() => ({ error: "#REF!" })), ["A", "FNB", { formula: "Z1" }, 5, "R1"]]),
      /Row 2: The amount to pay is a spreadsheet's error.*Row 3: The account number is a spreadsheet's error/,
    ],
    [
      "damaged references",
      csv("A,FNB,62001110001,5,#N/A", "B,FNB,62002220002,5,1.23457E+12"),
      /Row 2: The reference is a spreadsheet's error.*Row 3: The reference was rounded/,
    ],
    ["a line with another separator", csv("A,FNB,62001110001,5,R1", "B;FNB;62002220002;5;R2"), /Row 3: .*in one cell/],
  ])("a problem: %s", (_, content, cause) => expectHeld(content, "problems", cause));
});

describe("against the payee list", () => {
  test("a lost leading zero is named, never mended", async () => {
    await (await newAgent()).payee("André’s Café", "012345678", { bank: "Standard Bank" });
    const { text, runId } = await upload(spreadsheet([HEADINGS, ["André’s Café", "Standard Bank", 12345678, 5, "R1"]]));
    expect(text).toMatch(/Row 2, .*account number has lost a leading zero, going by the 9 digits of “André’s Café”/);
    expect(runId).toBe("");
  });

  test("initials are part of a name, and a disabled payee's new account is a change", async () => {
    const agent = await newAgent();
    const payee_id = await agent.payee("CC Dlamini");
    expect((await upload(csv("EN Dlamini,,,5,R1"))).text).toContain("no active payee has this name");
    await agent.call("disable_payee", { payee_id });
    const { run, text } = await uploadAndConfirm(csv("CC Dlamini,FNB,62001100000,5,R1"));
    expect(run.preview.batch.changed_accounts).toBe(1);
    expect(text).toContain("may have rounded");
  });

  test("an account that the bank refutes while its run is being read is taken out", async () => {
    await fault("refute_account");
    const { runId, run } = await upload(
      `${HEADINGS.join()},ID number\nA,FNB,62001110001,5,R1,8001015009087\nB,FNB,62002220002,6,R2,`,
    );
    await advance(MINUTE_MS);
    expect((await (await sandboxOperator()).request(run.approval_url)).text).toMatch(/1 payout, for R5\.00.*Refuted/);
    await send(runId);
    expect((await rail()).payouts).toMatchObject([{ reference: "R2" }]);
  });

  test("a name alone finds its payee, and a known name with another account is a change", async () => {
    const agent = await newAgent();
    await agent.payee("Karoo Packaging (Pty) Ltd");
    const old = await agent.payee("Cape Couriers", "62002220002");
    const { run, runId, lines, text } = await uploadAndConfirm(
      csv("KAROO PACKAGING,,,5,R1", "Cape Couriers,FNB,62009990009,6,R2", "Checked by Anna"),
    );
    expect(lines.map((line: string[]) => line[2])).toEqual(["****0001", "****0009"]);
    expect(run.preview.warnings.join()).toMatch(/Bank details change for 1 payee.*Row 4: Passed over as a note/);
    expect(text).toMatch(/62002220002 .*From now on .*62009990009/);
    await send(runId);
    expect(await agent.payout(old)).toMatchObject({ code: "PAYEE_NOT_ACTIVE" });
    expect(await upload(csv("Cape Couriers,FNB,62002220002,7,R3"))).toMatchObject({
      text: expect.stringContaining("was replaced, and is retired for good"),
      draft: { ready: false },
    });
  });
});

describe("the same file again", () => {
  const FILE = joined(CLEAN);
  const completed = async () =>
    (await rail()).payouts.filter(({ state }: any) => state === "completed").map(({ reference }: any) => reference);
  const payAgain = (draft: any) => answer(draft, { [draft.answered[0].id]: "pay" });
  async function sendDraft(draft: any, waitMs = 30 * DAY_MS) {
    const run = await confirm(draft);
    await send(run.intent_id, waitMs);
    return run.preview.batch;
  }

  test("makes no second run while the first waits, nor on a second press", async () => {
    const first = await upload(FILE, { idempotency_key: "press" });
    expect(first.lines).toEqual(RUN);
    expect((await upload(FILE, { idempotency_key: "press" })).runId).toBe(first.runId);
    const { text, draft } = await upload(FILE);
    expect(text).toMatch(/All of these are already waiting.*Left out \(3\)/);
    expect(await confirm(draft)).toMatchObject({ code: "WRONG_STATE" });
  });

  test("pays only what failed this month, after last month's lines were paid again", async () => {
    await send(await propose(FILE), 30 * DAY_MS);
    await fault("fail_payout");
    expect(await sendDraft(await payAgain(await startImport(FILE)), 2 * DAY_MS)).toMatchObject({ payouts: 3 });

    const draft = await startImport(FILE);
    const lastMonth = draft.answered.find(({ text }: any) => text.includes("12 March"));
    const retry = await answer(draft, { [lastMonth.id]: "pay" });
    expect(await sendDraft(retry, MINUTE_MS)).toMatchObject({ payouts: 1, left_out: [{}, {}] });
    expect((await completed()).toSorted()).toEqual(["77", "77", "Fuel", "Fuel", "INV-42", "INV-42"]);
  });

  test("never leaves out another invoice for the same amount", async () => {
    await send(await propose(FILE));
    const { draft } = await upload(joined([...CLEAN, ["Total", "FNB", "62001110001", "20", "Oil"]]));
    expect(draft).toMatchObject({
      ready: false,
      questions: [{ text: expect.stringMatching(/^Row 5: .*same amount/) }],
    });
    expect(await choose(draft, "pay")).toMatchObject({
      ready: true,
      rows: [{ amount_zar: "20.00", reference: "Oil" }],
    });
  });

  test("pays only what failed, unless it is asked to pay again", async () => {
    await fault("fail_payout");
    await send(await propose(FILE));
    expect(await sendDraft(await startImport(FILE))).toMatchObject({ payouts: 1, new_payees: 0, left_out: [{}, {}] });
    expect((await completed()).toSorted()).toEqual(["77", "Fuel", "INV-42"]);
    expect(await sendDraft(await payAgain(await startImport(FILE)))).toMatchObject({
      payouts: 3,
      lines_with_warnings: 3,
    });
  });
});

describe("the review's page", () => {
  test("can send back the box of a row that is too long to type", async () => {
    const long = "word ".repeat(190);
    const { draft } = await upload(csv("A,FNB,62001110001,5,R1", `B,FNB,62002220002,5,R2,${long},${long},${long}`));
    const [{ id, text }] = draft.problems;
    const operator = await sandboxOperator();
    await operator.post(`/sandbox/imports/${draft.import_id}`, { [id]: text, "row.3": "leave_out" });
    expect(await api("GET", `/imports/${draft.import_id}`)).toMatchObject({ ready: true, mends: [] });
  });

  test("shows a column that is read, however many come before it", async () => {
    const notes = Array.from({ length: 60 }, () => "Notes");
    const file = joined([
      [...notes, ...HEADINGS],
      [...notes.map(() => ""), ...(CLEAN[1] ?? [])],
    ]);
    expect((await upload(file, { review: "true" })).text).toContain("BL: Amount");
  });

  test("has its questions in pages too", async () => {
    const rows = Array.from({ length: 150 }, (_, index) => `A,FNB,${62001110001 + index * 7919},5,R${index}`);
    await (await newAgent()).payee("A", "62009990009");
    const { draft, text } = await upload(csv(...rows));
    const second = await (await sandboxOperator()).request(`/sandbox/imports/${draft.import_id}?page=2`);
    expect([text, second.text].map((each) => each.match(/is a payee with another/g)?.length)).toEqual([100, 50]);
  });
});
