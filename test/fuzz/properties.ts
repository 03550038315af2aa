import assert from "node:assert/strict";
import type { Answers } from "../../core/files/answers.ts";
import { chooseTable, isInLayout } from "../../core/files/find-table.ts";
import { readTables } from "../../core/files/read-tables.ts";
import { review, type Review } from "../../core/files/review.ts";
import { isBlankRow, MAX_STORED_BYTES, type Tables } from "../../core/files/table.ts";
import { withAnswers } from "../../core/files/with-answers.ts";
import { invoiceImport } from "../../core/invoices/invoice-import.ts";
import { mandateImport } from "../../core/mandates/mandate-import.ts";
import { resultsImport } from "../../core/mandates/results-import.ts";
import { billImport } from "../../core/payouts/bills/bill-import.ts";
import { runImport } from "../../core/payouts/run-import.ts";
import { statementImport } from "../../core/statements/statement-import.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import type { Content } from "../import-draft.ts";
import type { Random } from "../simulation/random.ts";
import { oddValue } from "./mutations.ts";
import type { Upload } from "./uploads.ts";

// What must hold of any upload. Each check throws if it does not.

const TODAY = "2026-12-31";
const KINDS = {
  run: runImport,
  invoices: invoiceImport,
  statement: statementImport,
  mandates: mandateImport,
  collection_results: resultsImport,
};

interface Reading {
  kind: any;
  tables: Tables;
  answers: Answers;
  shown: Review<any>;
}

function read(name: Upload["kind"], tables: Tables, answers: Answers): Reading | Refusal {
  const kind: any = name === "run" && isInLayout(billImport, tables, answers) ? billImport : KINDS[name];
  const shown = review(kind, tables, answers, { today: TODAY });
  return shown instanceof Refusal ? shown : { kind, tables, answers, shown };
}

async function open(name: Upload["kind"], content: Content) {
  const tables = await readTables(content);
  if (tables instanceof Refusal) return tables;
  const stored = JSON.stringify(tables);
  assert.ok(Buffer.byteLength(stored) < MAX_STORED_BYTES + 100, "More is kept than fits");
  return read(name, JSON.parse(stored), {});
}

function checkValues({ rows, left_out, facts = {} }: Review<any>) {
  for (const [key, value] of [...rows, ...left_out, facts].flatMap((each) => Object.entries<any>(each))) {
    if (value === undefined || value === null) continue;
    if (typeof value === "number") assert.ok(Number.isSafeInteger(value), `${key} is not a whole number: ${value}`);
    if (key.endsWith("_zar")) assert.match(value, /^(?!-0\.00)-?\d{1,13}\.\d\d$/, `${key} is not an amount: ${value}`);
    if (!/date$|^pay_on$|^as_at$/.test(key)) continue;
    const isReal = /^(?:19|20)\d\d-/.test(value) && new Date(value).toJSON()?.slice(0, 10) === value;
    assert.ok(isReal, `${key} is not a real day: ${value}`);
  }
}

/** Without quotation marks a row is a line, so those are counted without the reader's help. */
function filledRows({ kind, tables, answers }: Reading) {
  if ("text" in tables && !tables.text.includes('"'))
    return tables.text.split(/\r\n?|\n/).flatMap((line, index) => (/[a-z\d]/i.test(line) ? [index + 1] : []));
  const choice = "read" in kind ? undefined : chooseTable(kind, tables, answers);
  const rows = choice instanceof Refusal ? [] : (choice?.table?.rows ?? []);
  return rows.flatMap((cells, index) => (isBlankRow(cells) ? [] : [index + 1]));
}

function checkPlaces(reading: Reading) {
  const { rows, problems, left_out, other_rows, ready, questions } = reading.shown;
  const places = [rows, problems, left_out, other_rows].map((list) => new Set(list.map(({ row }) => row)));
  for (const row of filledRows(reading))
    assert.equal(places.filter((place) => place.has(row)).length, 1, `Row ${row} is not in exactly one place`);
  const isWaiting = other_rows.some(({ is }) => is === "waiting");
  assert.ok(!isWaiting || (!ready && questions.length > 0), "A row waits, but nothing is asked");
}

function gistOf(reading: Reading | Refusal) {
  if (reading instanceof Refusal) return "refused";
  const { ready, rows, problems, questions, left_out } = reading.shown;
  return { ready, rows, left_out, asked: [...problems, ...questions].map(({ id }) => id) };
}

function checkTwin(reading: Reading | Refusal, twin: Reading | Refusal, must: NonNullable<Upload["twin"]>["must"]) {
  if (reading instanceof Refusal && must !== "read the same") return;
  if (must !== "lose no row unasked") return assert.deepEqual(gistOf(reading), gistOf(twin));
  if (reading instanceof Refusal || twin instanceof Refusal || !reading.shown.ready || "read" in reading.kind) return;
  const rowsRead = ({ shown }: Reading) => new Set(shown.rows.map(({ row }) => row)).size;
  assert.ok(rowsRead(reading) >= rowsRead(twin), "A row was lost, and nothing was asked");
}

/** As an owner who presses anything. */
export function anyAnswers(random: Random, { questions, problems }: Pick<Review<unknown>, "questions" | "problems">) {
  return Object.fromEntries([
    ...questions.slice(0, 20).flatMap(({ id, choices, typed }) => {
      if (typed && random.chance(0.5)) return [[typed.id, oddValue(random, "7").slice(0, 1500)]];
      return choices.length > 0 ? [[id, random.pick(choices).value]] : [];
    }),
    ...problems
      .slice(0, 20)
      .map(({ id, row, text }) =>
        random.chance(0.5) ? [`row.${row}`, "leave_out"] : [id, oddValue(random, text).slice(0, 1500)],
      ),
  ]) as Record<string, string>;
}

/** Takes the path of an upload, and then so many rounds of answers. Says how the file was first met. */
export async function checkUpload({ kind, content, twin }: Upload, random: Random, rounds: number) {
  let reading = await open(kind, content);
  if (twin) checkTwin(reading, await open(kind, twin.content), twin.must);
  const outcome = reading instanceof Refusal ? "refused" : reading.shown.ready ? "ready" : "asked about";
  for (let round = 0; !(reading instanceof Refusal); round++) {
    checkValues(reading.shown);
    checkPlaces(reading);
    const posted = anyAnswers(random, reading.shown);
    if (round === rounds || Object.keys(posted).length === 0) return outcome;
    const answers = withAnswers(reading.answers, reading.shown, posted);
    if (answers instanceof Refusal) assert.fail(`An answer that was offered is refused: ${JSON.stringify(posted)}`);
    reading = read(kind, reading.tables, answers);
  }
  assert.match(reading.message, /^[A-Z].{15,400}\.$/s, "A refusal names no cause");
  return outcome;
}
