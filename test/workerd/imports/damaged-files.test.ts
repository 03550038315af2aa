import { zipSync } from "fflate";
import { beforeEach, describe, expect, test } from "vitest";
import { anyAnswers } from "../../fuzz/properties.ts";
import { bomb, largeOfx, onePartManyTimes } from "../../fuzz/shapes.ts";
import { uploadOf } from "../../fuzz/uploads.ts";
import type { Content } from "../../import-draft.ts";
import { Random } from "../../simulation/random.ts";
import { farRow, spreadsheet, withPartChanged, zipped } from "../../spreadsheet.ts";
import { api } from "../support/actors.ts";
import { answer, confirm } from "../support/imports.ts";
import { http, operatorToken, useFreshWorld } from "../support/world.ts";
import { ANNA, BHEKI, csv, HEADINGS } from "./fixtures.ts";
import { ACCOUNT, FNB_WITH_FEES, fnbHistory, INVESTEC, lines, ofx } from "./statement-layouts.ts";

useFreshWorld();

const CLEAN = [HEADINGS, ANNA, BHEKI];
const SHEET = "xl/worksheets/sheet1.xml";
const [SALE, RENT, TEA] = ["2080-03-02,Sale,100,600", "2080-03-03,Rent,-40,560", "2080-03-04,Tea,-5,555"];
const statement = (...rows: string[]) => lines("Date,Details,Amount,Balance", rows);
const times = <Item>(length: number, item: (index: number) => Item) => Array.from({ length }, (_, at) => item(at));
const altered = (part: string, from: string | RegExp, to: string) =>
  withPartChanged(CLEAN, part, (xml) => xml.replace(from, to));

async function upload(kind: string, body: Content) {
  const headers = { authorization: `Bearer ${operatorToken}` };
  return (await http(`/api/sandbox/imports?kind=${kind}`, { method: "POST", headers, body })).json<any>();
}

beforeEach(async () => {
  await api("PUT", "/bank-account", { bank: "fnb", account_number: ACCOUNT, name: "Kelp Works" });
});

test("a damaged file is refused or drafted, whatever is then answered", async () => {
  const outcomes = new Set<string>();
  for (let seed = 1; seed <= 150; seed++) {
    const { kind, content } = uploadOf(seed);
    const first = await upload(kind, content);
    const drafted = first.import_id && (await answer(first, anyAnswers(new Random(seed), first)));
    const confirmed = drafted?.ready && (await confirm(drafted));
    for (const result of [first, drafted, confirmed]) expect(result?.code, `Seed ${seed}`).not.toBe("INTERNAL_ERROR");
    outcomes.add(confirmed?.status ?? (drafted ? "held" : first.code));
    if (drafted) await api("DELETE", `/imports/${first.import_id}`);
  }
  expect([...outcomes]).toEqual(expect.arrayContaining(["ok", "held", "INVALID_ARGUMENT"]));
});

describe("a statement's row with no amount", () => {
  const read = ({ rows }: any) => rows.map(({ amount_zar }: any) => amount_zar).toSorted();

  test.each<[string, string, string]>([
    ["the oldest", statement("2080-03-02,Sale,,600", RENT, TEA), "cell.2.amount"],
    [
      "the oldest, at the foot",
      fnbHistory("2080/03/04, -5, 555, Tea", "2080/03/03, -40, 560, Rent", "2080/03/02, , 600, Sale"),
      "cell.10.amount",
    ],
    [
      "one after the last balance",
      statement("2080-03-01,Rent,-40,5", "2080-03-01,Tea,-5,0", "2080-03-02,Sale,,"),
      "cell.4.amount",
    ],
    [
      "one beside a fee of 0",
      lines(FNB_WITH_FEES, "2080/03/02,0,,Sale,,600,0", "2080/03/03,0,-40,Rent,,560,0", "2080/03/04,0,-5,Tea,,555,0"),
      "cell.2.amount",
    ],
    [
      "one with money in and money out",
      lines(INVESTEC, ",2080/03/04,Tea,5,,555", ",2080/03/03,Rent,40,,560", ",2080/03/02,Sale,,,600"),
      "cell.4.money_in",
    ],
    [
      "one in OFX",
      ofx(["", "-40", "-5"].map((amount) => `<DTPOSTED>20800302<TRNAMT>${amount}<MEMO>Shop`)),
      "cell.7.amount",
    ],
  ])("is a problem until it is typed or left out: %s", async (_, content, id) => {
    const draft = await upload("statement", content);
    expect(draft).toMatchObject({ ready: false, left_out: [] });
    expect(draft.problems[0]).toMatchObject({ id, message: expect.stringContaining("is missing") });
    expect(await confirm(draft)).toMatchObject({ code: "WRONG_STATE" });

    const row = `row.${draft.problems[0].row}`;
    expect(await answer(draft, { [row]: "leave_out" })).toMatchObject({ ready: true, rows: { length: 2 } });
    const typed = await answer(draft, { [row]: "keep", [id]: "100" });
    expect([typed.ready, read(typed)]).toEqual([true, ["-40.00", "-5.00", "100.00"]]);
  });

  test("is left out where the balances show that nothing moved", async () => {
    const draft = await upload("statement", statement(SALE, "2080-03-02,VAT note,,600", RENT));
    expect(draft).toMatchObject({ ready: true, left_out: [{ row: 3, why: "It has no amount." }] });
  });
});

test("OFX of 10,000 rows is over 1 MB, and is read once it is zipped, as its refusal says", async () => {
  const file = largeOfx(10_000);
  for (const size of [file.length, 1_000_001])
    expect((await upload("statement", file.slice(0, size))).message).toMatch(/over 1 MB\. Zip a statement/);
  const draft = await upload("statement", zipped({ "march.ofx": file }));
  expect([draft.ready, draft.rows.length]).toEqual([true, 10_000]);
});

test.each<[string, Content]>([
  ["31 February with a time zone", ofx(["<DTPOSTED>20800231120000[+2:SAST]<TRNAMT>1<MEMO>Sale"])],
  [
    "a number that a date's format puts in the year 58849",
    spreadsheet([
      ["Date", "Details", "Amount"],
      [{ value: 20_800_302, format: "yyyy-mm-dd" }, "Sale", 1],
    ]),
  ],
])("%s is no date", async (_, content) => {
  expect(await upload("statement", content)).toMatchObject({ rows: [], problems: [{ field: "date" }] });
});

describe("the largest amounts", () => {
  const LARGEST = "9999999999.99";

  test("are added up for a total", async () => {
    const { problems } = await upload("run", csv(ANNA.with(3, LARGEST), BHEKI.with(3, LARGEST), "Total,,,1,"));
    expect(problems.at(-1).message.replaceAll("\u00a0", " ")).toContain("add up to R19 999 999 999.98");
  });

  test("cannot be passed by rounding", async () => {
    const { problems } = await upload("statement", statement(`2080-03-02,Sale,${LARGEST}9,`));
    expect(problems).toMatchObject([{ message: expect.stringContaining("is too large") }]);
  });
});

function changedZip(change: (zip: Buffer) => unknown) {
  const zip = Buffer.from(zipSync({ "a.csv": Buffer.from(statement(SALE, RENT)) }, { level: 0 }));
  change(zip);
  return zip;
}

function withLostTexts() {
  const zip = Buffer.from(spreadsheet(CLEAN));
  zip.write("z", zip.lastIndexOf("sharedStrings"));
  return zip;
}

test.each<[string, () => Content, RegExp]>([
  ["a zip with one digit changed", () => changedZip((zip) => zip.write("9", zip.indexOf("-40") + 1)), /damaged/],
  ["a zip with a password", () => changedZip((zip) => zip.writeUInt8(1, zip.indexOf("PK\x01\x02") + 8)), /password/],
  ["a zip that holds more than it says", () => bomb(2, 3000), /damaged/],
  ["a workbook whose part has lost its name", withLostTexts, /damaged/],
  ["a sheet that is cut short", () => altered(SHEET, /<row r="3".*/, ""), /damaged/],
  ["two rows in one place", () => altered(SHEET, /(?<= r="[A-E]?)3"/g, '2"'), /unusual way/],
  ["one part under many names", () => onePartManyTimes(""), /unusual way/],
  [
    "a far cell behind a prefix",
    () => spreadsheet({ rows: CLEAN, moreRows: farRow("A12001").replaceAll(/<(\/?)(?=[cv])/g, "<$1a-b:") }),
    /past row 12000/,
  ],
  [
    "a far cell behind a >",
    () => spreadsheet({ rows: CLEAN, moreRows: '<row><c x=">" r="A12001"><v>1</v></c></row>' }),
    /past row 12000/,
  ],
  [
    "150,000 empty texts",
    () => altered("xl/sharedStrings.xml", "</sst>", `${"<si/>".repeat(150_000)}$&`),
    /too many texts/,
  ],
  [
    "many long formats",
    () => spreadsheet(times(40, (at) => [{ value: 1, format: "0".repeat(1000 + at) }])),
    /unusual way/,
  ],
  ["OFX with an endless memo", () => ofx([`<DTPOSTED>20800302<TRNAMT>1<MEMO>${"&#1;".repeat(6000)}`]), /damaged/],
])("%s is refused, naming the cause", async (_, content, cause) => {
  expect(await upload("statement", content())).toMatchObject({
    code: "INVALID_ARGUMENT",
    message: expect.stringMatching(cause),
  });
});

test("a width for every column still hides those that it covers", async () => {
  const hiding = altered(SHEET, "<cols>", '<cols><col min="4" max="16384" hidden="1"/>');
  const { columns } = await upload("run", hiding);
  expect(columns.map(({ hidden }: any) => hidden)).toEqual([false, false, false, true, true]);
});

test("a small file in Zip64 is read", async () => {
  const zip = changedZip(() => undefined);
  const at = zip.indexOf("PK\x01\x02");
  const [entry, end, sizes] = [zip.subarray(at, -22), zip.subarray(-22), Buffer.alloc(20)];
  sizes.writeUInt32LE(0x00_10_00_01);
  for (const field of [4, 12]) sizes.writeUInt32LE(entry.readUInt32LE(20), field);
  entry.fill(0xff, 20, 28).writeUInt16LE(sizes.length, 30);
  const end64 = Buffer.alloc(76);
  end64.write("PK\x06\x06");
  end64.writeUInt32LE(1, 32);
  end64.writeUInt32LE(at, 48);
  end64.write("PK\x06\x07", 56);
  end64.writeUInt32LE(at + entry.length + sizes.length, 64);
  const content = Buffer.concat([zip.subarray(0, -22), sizes, end64, end.fill(0xff, 8, 20)]);
  expect(await upload("statement", content)).toMatchObject({ ready: true, rows: { length: 2 } });
});
