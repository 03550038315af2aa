import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import * as z from "zod";
import { OPERATOR_ACTIONS } from "../../core/contract/operator/actions.ts";
import { CATALOG } from "../../core/contract/tools/catalog.ts";
import { batchLine } from "../../core/contract/tools/payouts.ts";
import { policy } from "../../core/policy/policy.ts";
import { INTENT_KINDS } from "../../core/vocabulary/intent.ts";
import { describeArguments, runnerOf, searchArguments } from "../../gateway/compact/compact-tools.ts";
import { buildCatalog } from "../../gateway/library/index.ts";
import { readRequest } from "../../gateway/library/request.ts";
import { app } from "../../worker/app.ts";
import { farRow, spreadsheet, withPartChanged } from "../spreadsheet.ts";
import type { Visitor } from "../visitor.ts";
import { Agent, api, chain, newAgent, PAYER, setPolicy, shopPayment } from "./support/actors.ts";
import { answer, startImport } from "./support/imports.ts";
import { deploy, newVisitor, sandboxOperator } from "./support/production.ts";
import { tapWire } from "./support/wire.ts";
import { http, ledger, ORIGIN, useFreshWorld } from "./support/world.ts";

useFreshWorld();

// Nothing here is timed. A test shows that work was bounded by what reached the string methods that do it.

const SEEDED = { seed: 20_261_231, numRuns: 3, endOnFailure: true };
const MAX_LENGTH = 2000;
const MAX_VALUES = 10_000;
const MAX_RUN_OF_MARKS = 30;

/** Starts each text that a test sends, to tell it from the product's own. */
const TAG = "qzx";
// Marks in the order that is dearest to sort, also as letters that become marks; then what expands, and what vanishes.
const MARKS = ["\u0301\u0316", "\u0301\uff9e"];
const FILLERS = [...MARKS, "\ufdfa", "é ", "\u200b", " ", "9", "a", "\u{1d400}"];
const filled = (filler: string, length: number) => TAG.padEnd(length - 1, filler) + "x";
const tooLong = fc
  .tuple(fc.constantFrom(...FILLERS), fc.integer({ min: MAX_LENGTH + 1, max: 3 * MAX_LENGTH }))
  .map(([filler, length]) => filled(filler, length));

const listOf = <Item>(length: number, item: (index: number) => Item) =>
  Array.from({ length }, (_, index) => item(index));
const manyNames = (count: number) => Object.fromEntries(listOf(count, (index) => [`k${index}`, "1"]));

/** From now on, the most that any one pass over a tagged text has read, and the longest run of marks sorted. */
function watchWork(methods = ["normalize", "replaceAll", "toLowerCase", "toWellFormed"]) {
  const work = { longest: 0, runOfMarks: 0 };
  for (const method of methods) {
    const original = Reflect.get(String.prototype, method);
    vi.spyOn(String.prototype as any, method).mockImplementation(function (this: string, ...args: unknown[]) {
      if (this.includes(TAG)) {
        work.longest = Math.max(work.longest, this.length);
        if (method === "normalize") {
          for (const [run] of this.matchAll(/(?:(?!\u034f)\p{M}|\uff9e)+/gu)) {
            work.runOfMarks = Math.max(work.runOfMarks, run.length);
          }
        }
      }
      return original.apply(this, args);
    });
  }
  return work;
}

interface Place {
  path: (string | number)[];
  schema: any;
}

/** Every argument at every depth, as the published schema has them. */
function placesIn(input: z.ZodObject): Place[] {
  const within = (schema: any, path: Place["path"]): Place[] => [
    ...Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => from(inner, [...path, name])),
    ...(schema.items ? from(schema.items, [...path, 0]) : []),
    ...(schema.anyOf ?? schema.oneOf ?? []).flatMap((choice: any) => within(choice, path)),
  ];
  const from = (schema: any, path: Place["path"]) => [{ path, schema }, ...within(schema, path)];
  return within(z.toJSONSchema(input, { io: "input", unrepresentable: "any" }), []);
}

function placed([step, ...rest]: Place["path"], value: unknown): any {
  if (step === undefined) return value;
  return step === 0 ? [placed(rest, value)] : { [step]: placed(rest, value) };
}

const nameOf = ({ path }: Place) =>
  (path[0] === "lines" || path[0] === "invoices") && path.length > 2 ? `Row 1: ${path[2]}` : path.join(".");
const isNested = ({ schema }: Place) => schema.type === "object" || schema.type === "array";

/** What is too much for this place, and the refusal's words for it. */
function excessAt(place: Place): fc.Arbitrary<[value: unknown, message: RegExp]> {
  const { type, maxLength = MAX_LENGTH, maxItems } = place.schema;
  if (!isNested(place)) {
    return tooLong.map((text) => [text, new RegExp(`^${nameOf(place)} must be at most ${maxLength} characters`)]);
  }
  const named = (limit: number) => new RegExp(`^(?:${place.path[0]}|input|Row 1:).* ${limit} `);
  const many = (count: number) => (type === "array" ? listOf(count, () => TAG) : manyNames(count));
  return fc.oneof(
    fc.integer({ min: 1, max: 50 }).map((over): [unknown, RegExp] => {
      const limit = maxItems ?? MAX_VALUES;
      return [many(limit + over), named(limit)];
    }),
    fc.constant<[unknown, RegExp]>([JSON.stringify(many(MAX_VALUES + 1)), named(MAX_VALUES)]),
    fc
      .integer({ min: 33, max: 5000 })
      .map((depth): [unknown, RegExp] => ["[".repeat(depth) + "]".repeat(depth), named(32)]),
  );
}

async function expectEachBounded(places: Place[], send: (input: object) => Promise<any>) {
  const work = watchWork();
  for (const [index, place] of places.entries()) {
    await fc.assert(
      fc.asyncProperty(excessAt(place), async ([value, message]) => {
        const result = await send(placed(place.path, value));
        expect(work.longest, nameOf(place)).toBe(0);
        expect(result).toMatchObject({ status: "refused", message: expect.stringMatching(message) });
      }),
      { ...SEEDED, seed: SEEDED.seed + index },
    );
  }
  const { message } = await send(manyNames(MAX_VALUES + 1));
  expect(message).toMatch(/^(?:arguments|input) must hold at most 10000 values/);
}

async function busyAgent(path?: string) {
  await setPolicy({ per_key: { calls_per_minute: 100_000 } });
  const { id, key } = await newAgent();
  return new Agent(id, key, path);
}

const COMPACT = "/mcp/sandbox?tools=compact";

describe("too much is refused unread, by the argument's name and limit, in", () => {
  test.each(Object.entries(CATALOG))("the tool %s", async (name, { input }) => {
    const agent = await busyAgent();
    await expectEachBounded(placesIn(input), (given) => agent.call(name, given));
  });

  test.each(INTENT_KINDS)("a preview of %s, through a runner, as JSON text within JSON text", async (operation) => {
    const agent = await busyAgent(COMPACT);
    // A preview puts a key of its own in place of this one.
    const places = placesIn(CATALOG[operation].input).filter(({ path }) => path[0] !== "idempotency_key");
    await expectEachBounded(places, (given) => {
      const input = JSON.stringify({ operation, input: JSON.stringify(given) });
      return agent.call(runnerOf("read"), { operation: "preview", input });
    });
  });

  test.each([
    ["search_operations", searchArguments],
    ["describe_operation", describeArguments],
    [runnerOf("read"), describeArguments],
  ])("the compact tool %s", async (name, input) => {
    const agent = await busyAgent(COMPACT);
    await expectEachBounded(placesIn(input), (given) => agent.call(name, given));
  });

  // As the pages call them, since not every action has a route.
  test.each(Object.entries(OPERATOR_ACTIONS))("the operator's %s", async (name, action) => {
    const owner = { via: "session", origin: ORIGIN, person: { id: "op_a", name: "A", role: "owner" } };
    const environment = "only" in action ? action.only : "sandbox";
    // A file's limits are tested below.
    const places = placesIn(name === "patch_policy" ? policy : action.input).filter(
      ({ path }) => path[0] !== "content",
    );
    await expectEachBounded(places, (given) => ledger(environment).operate(owner, name, given));
  });
});

describe("within the limits", () => {
  test("text may be padded up to 2000 characters with spaces and invisible characters", async () => {
    const agent = await newAgent();
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(" ", "\u200b", "\u00a0\t\ufeff"),
        fc.nat(MAX_LENGTH - 100),
        async (pad, before) => {
          const reference = "R"
            .repeat(100)
            .padStart(100 + before, pad)
            .padEnd(MAX_LENGTH, pad);
          const input = { amount_zar: "5".padEnd(MAX_LENGTH), reference };
          const preview = (more = "") =>
            agent.call("preview", { operation: "create_payment", input: { ...input, reference: reference + more } });
          expect(await preview()).toMatchObject({ preview: { amount_zar: "5.00", reference: "R".repeat(100) } });
          expect(await preview(" ")).toMatchObject({ code: "INVALID_ARGUMENT", field: "reference" });
        },
      ),
      { ...SEEDED, numRuns: 10 },
    );
  });

  test("a run of 500 full lines is taken, also as JSON text", async () => {
    const lines = listOf(500, (index) => ({
      payee_id: null,
      name: `Firm ${index}`,
      bank: "FNB",
      account_number: String(62001110001 + index * 7919),
      account_type: "current",
      id_number: "8001015009087",
      registration_number: null,
      amount_zar: "1",
      reference: `R${index}`,
      not_duplicate_of: null,
    }));
    const input = JSON.stringify({ lines: JSON.stringify(lines) });
    const { preview } = await (await newAgent()).call("preview", { operation: "create_payout_batch", input });
    expect(preview.batch).toMatchObject({ payouts: 500 });
  });

  test.each(MARKS)("500 lines of combining marks are sorted only in short runs (%#)", async (marks) => {
    const agent = await newAgent();
    const work = watchWork(["normalize"]);
    const line = { name: filled(marks, 350), reference: filled(marks, 350), amount_zar: "1" };
    expect(await agent.run(listOf(500, () => line))).toMatchObject({
      message: expect.stringMatching(/^Row 1: name must be at most 60 characters/),
    });
    expect(work.runOfMarks).toBe(MAX_RUN_OF_MARKS);
  });

  test("a long run of marks loses none of them", async () => {
    const note = `x${"\u0316".repeat(200)}`;
    expect((await (await newAgent()).link("1", { note })).preview.note).toBe(note);
  });

  test("JSON text keeps a decimal that parsing would round, and a bracket in a string is no nesting", async () => {
    const agent = await newAgent();
    const preview = (input: string) => agent.call("preview", { operation: "create_payment", input });
    expect((await preview('{"reference":"A","amount_zar":19.9999999999999999}')).message).toContain(
      "finer than a cent",
    );
    const input = { reference: "A", amount_zar: 1, note: `\\"${"[".repeat(40)}` };
    expect(await preview(JSON.stringify(input))).toMatchObject({ status: "ok" });
  });
});

test("a long name is neither read nor repeated, and a long id names nothing and does not reach the rail", async () => {
  const agent = await newAgent();
  const [work, wire] = [watchWork(), tapWire((_, forward) => forward())];
  const text = filled(MARKS[0], 3000);
  expect((await agent.call("whoami", { [text]: text })).message).toBe("(a very long name) is not a known argument.");
  expect(await agent.check(text)).toMatchObject({ code: "NOT_FOUND", field: "payment_id" });
  expect([work.longest, wire.mock.calls.length]).toEqual([0, 0]);
  expect(await chain("refusal")).toMatchObject([{ code: "INVALID_ARGUMENT" }, { argument_names: ["payment_id"] }]);
});

test.each(MARKS)("a rail's text is sorted only in short runs, and still shown (%#)", async (marks) => {
  const agent = await newAgent();
  const paymentId = await shopPayment();
  const text = filled(marks, 5000);
  tapWire(async (_, forward) => {
    const answer = await forward();
    return answer && { ...answer, body: answer.body.replaceAll(PAYER.name, text).replaceAll("ORDER-1", text) };
  });
  const work = watchWork(["normalize"]);
  expect(await agent.check(paymentId)).toMatchObject({ status: "ok", payer: { name: "Q." } });
  expect(await agent.call("list_transactions", { reference: "INV-1" })).toMatchObject({ items: [] });
  expect(work.runOfMarks).toBe(MAX_RUN_OF_MARKS);
});

describe("a page", () => {
  const inputs = [...Object.values(CATALOG), ...Object.values(OPERATOR_ACTIONS), { input: policy }];
  const names = new Set(inputs.flatMap(({ input }) => placesIn(input).map(({ path }) => path.join("."))));
  const pathsFor = (wanted: string) =>
    app.routes
      .filter(({ method, path }) => method === wanted && /^\/sandbox\b/.test(path) && !path.endsWith("sign-out"))
      .map(({ path }) => path.replaceAll(/:\w+(?:\{(\w+)[^}]*\})?/g, (_, first = "x") => first));

  test.each(["GET", "POST"])("normalises no long field of a %s", async (method) => {
    const operator = await sandboxOperator();
    const work = watchWork(["normalize"]);
    const text = filled("a", MAX_LENGTH) + "é";
    const fields = new URLSearchParams([...names].map((name) => [name, text]));
    const statuses = [];
    for (const path of pathsFor(method)) {
      const init = method === "POST" ? { method, body: fields } : {};
      statuses.push((await operator.request(method === "POST" ? path : `${path}?${fields.toString()}`, init)).status);
      expect(work.longest, path).toBe(0);
    }
    expect(statuses).toContain(400);
  });

  test.each(["/sandbox/sign-in", "/production/sign-in", "/production/enrol", "/sandbox/policy", "/sandbox/approve"])(
    "refuses a form at %s with too many fields, or too long a one",
    async (path) => {
      const operator = await sandboxOperator();
      for (const [fields, cause] of [
        [manyNames(MAX_VALUES + 1), "at most 10000 fields"],
        [{ proof: "[".repeat(20_001) }, "proof is over 20000 characters"],
        [{ ["n".repeat(20_001)]: "1" }, "(a very long name) is over 20000 characters"],
      ] as const) {
        expect(await operator.post(path, fields)).toMatchObject({ status: 400, text: expect.stringContaining(cause) });
      }
    },
  );

  test("refuses a long name at enrolment, and the link still works", async () => {
    const [link, visitor] = [await deploy(), newVisitor()];
    const work = watchWork(["normalize"]);
    expect((await visitor.enrol(link, filled(MARKS[0], 3000))).text).toContain(
      "“Your name” must be at most 60 characters",
    );
    expect(work.longest).toBe(0);
    expect(await visitor.enrol(link, "Naledi")).toMatchObject({ status: 303 });
  });
});

describe("what anyone may send", () => {
  test.each(["/oauth/register", "/oauth/token", "/webhooks/sandbox/stitch", "/webhooks/production/peach"])(
    "to %s may be 64 kB, with or without a length",
    async (path) => {
      const text = " ".repeat(65_537);
      for (const body of [text, new Blob([text]).stream().pipeThrough(new TransformStream())]) {
        const response = await http(path, { method: "POST", body });
        expect([response.status, await response.text()]).toEqual([413, expect.stringContaining("65536")]);
      }
      expect((await http(path, { method: "POST", body: text.slice(1) })).status).not.toBe(413);
    },
  );

  test("for a token or for consent may have 50 fields", async () => {
    const fields = new URLSearchParams(manyNames(51));
    for (const response of [
      await http("/oauth/token", { method: "POST", body: fields }),
      await http(`/authorize?${fields.toString()}`),
    ]) {
      expect([response.status, await response.text()]).toEqual([400, expect.stringContaining("at most 50 fields")]);
    }
  });
});

test("the embeddable gateway bounds a list, and checks a URL without the pattern that backtracks", () => {
  const properties = { ids: { type: "array", uniqueItems: true }, site: { type: "string", format: "url" } };
  const requestBody = { content: { "application/json": { schema: { type: "object", properties } } } };
  const paths = { "/notes": { post: { operationId: "addNote", requestBody } } };
  const [operation] = buildCatalog({ openapi: "3.1.0", info: { title: "Shop", version: "1" }, paths }).operations;
  expect(readRequest(operation, { ids: listOf(MAX_VALUES + 1, Number) })).toMatchObject({
    message: "input must hold at most 10000 values.",
  });
  expect(readRequest(operation, { site: "http://a b" })).toMatchObject({ message: expect.stringContaining('"uri"') });
  expect(readRequest(operation, { site: "https://shop.example/a" })).toHaveProperty("body.site");
});

describe("an uploaded run", () => {
  const columns = [...Object.keys(batchLine.shape), "branch_code", "currency"].filter(
    (name) => name !== "not_duplicate_of" && name !== "settles",
  );
  const LINE: Record<string, string> = {
    name: "A",
    bank: "FNB",
    account_number: "62001110001",
    amount_zar: "5",
    reference: "R1",
  };
  const [HEADINGS, CELLS] = [Object.keys(LINE), Object.values(LINE)];
  const asText = (rows: string[][], delimiter: string) => rows.map((row) => row.join(delimiter)).join("\n");
  const FORMS: Record<string, (rows: string[][]) => string | Uint8Array> = {
    "a CSV file": (rows) => Buffer.from(`\ufeff${asText(rows, ",")}`),
    "pasted cells": (rows) => asText(rows, "\t"),
    "a workbook": (rows) => spreadsheet(rows.map((row) => row.map((inline) => ({ inline })))),
    "a workbook's shared text": (rows) => spreadsheet(rows),
  };
  const MAX_CELL_LENGTH = 1000;
  // What is read of a long cell, with a joiner after each run of marks.
  const MAX_READ = MAX_CELL_LENGTH + Math.floor(MAX_CELL_LENGTH / MAX_RUN_OF_MARKS);

  async function reviewOf(operator: Visitor, content: string | Uint8Array) {
    const { location } = await operator.upload("sandbox", content);
    const path = location?.replace("/sandbox", "") ?? "";
    return { path, draft: await api("GET", path) };
  }

  test.each(Object.entries(FORMS))("has a long cell of %s as a problem, by its row and column", async (_, save) => {
    const operator = await sandboxOperator();
    const work = watchWork(["normalize"]);
    for (const [index, column] of columns.entries()) {
      await fc.assert(
        fc.asyncProperty(tooLong, fc.nat(3), async (text, gap) => {
          const cells = columns.map((name) => (name === column ? text : (LINE[name] ?? "")));
          const { path, draft } = await reviewOf(operator, save([columns, ...listOf(gap, () => []), cells]));
          expect(draft.problems).toContainEqual(
            expect.objectContaining({ row: gap + 2, field: column, message: expect.stringContaining("is too long") }),
          );
          expect(work.longest).toBeLessThanOrEqual(MAX_READ);
          await api("DELETE", path);
        }),
        { ...SEEDED, seed: SEEDED.seed + index },
      );
    }
    expect(work.runOfMarks).toBeLessThanOrEqual(MAX_RUN_OF_MARKS);
    expect((await api("GET", "/intents")).items).toEqual([]);
  });

  test.each(Object.entries(FORMS))("may have long text where %s is not used", async (_, save) => {
    const operator = await sandboxOperator();
    const work = watchWork(["normalize"]);
    const [marks, letters] = [filled(MARKS[0], 5000), filled("é ", 5000)];
    const { location } = await operator.upload(
      "sandbox",
      save([
        [...HEADINGS, marks, letters],
        [...CELLS, marks, letters],
      ]),
    );
    expect(location).toContain("/intents/");
    expect(work.runOfMarks).toBeLessThanOrEqual(MAX_RUN_OF_MARKS);
    expect(work.longest).toBeGreaterThanOrEqual(MAX_CELL_LENGTH);
    expect(work.longest).toBeLessThanOrEqual(MAX_READ);
  });

  test("reads only the start of a shared text, and counts it in each of its cells", async () => {
    const operator = await sandboxOperator();
    const work = watchWork(["normalize"]);
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom("é ", " ", "\ufdfa"),
        fc.integer({ min: 1000, max: 50_000 }),
        async (filler, length) => {
          const text = filled(filler, length);
          const rows = listOf(1900, () => listOf(20, () => text));
          const page = await operator.upload("sandbox", spreadsheet([HEADINGS, ...rows]));
          expect(page.text).toContain("“Sheet1” holds too much text");
          expect(work.longest).toBeLessThanOrEqual(MAX_READ);
        },
      ),
      SEEDED,
    );
  });

  test.each(["cell.2.name", "cell.2.amount_zar", "line.2", "every.reference"])(
    "reads only the start of what is typed in %s",
    async (id) => {
      const draft = await startImport(asText([HEADINGS.slice(0, 4), CELLS.slice(0, 4)], ","));
      await answer(draft, { "every.reference": "R1" });
      const work = watchWork(["normalize"]);
      for (const filler of FILLERS) {
        const text = filled(filler, MAX_LENGTH - 10);
        const { problems } = await answer(draft, { [id]: id === "line.2" ? `${text}||1|5` : text });
        expect(problems[0].message).toContain("is too long");
      }
      expect(work.longest).toBeLessThanOrEqual(MAX_READ);
      expect(work.runOfMarks).toBeLessThanOrEqual(MAX_RUN_OF_MARKS);
    },
  );

  const RUN = [HEADINGS, CELLS];

  test("counts a shared text that shows nothing, too", async () => {
    const rows = listOf(300, () => listOf(20, () => " \u200b".repeat(499)));
    const page = await (await sandboxOperator()).upload("sandbox", spreadsheet([...RUN, ...rows]));
    expect(page.text).toContain("“Sheet1” holds too much text");
  });

  test("reads past an endless tag", async () => {
    const bytes = withPartChanged(RUN, "xl/worksheets/sheet1.xml", (xml) =>
      xml.replace('<row r="2"', `<${"a".repeat(60_000)}/>$&`),
    );
    expect(await startImport(bytes)).toMatchObject({ ready: true, rows: [{ row: 2, amount_zar: "5.00" }] });
  });

  const listedAgain = (moreRows: string) =>
    withPartChanged({ rows: RUN, moreRows }, "xl/workbook.xml", (xml) =>
      xml.replace("</sheets>", '<sheet name="Again" r:id="rId0"/></sheets>'),
    );

  test.each<[string, Uint8Array, string]>([
    [
      "a long format",
      withPartChanged(RUN, "xl/styles.xml", (xml) => xml.replace("General", "0".repeat(1500))),
      "written in an unusual way",
    ],
    ["too many sheets", spreadsheet(...listOf(201, () => RUN)), "more than 200 sheets"],
    ["one sheet under many names", listedAgain(farRow("ZZ999")), "written in an unusual way"],
    [
      "a far row in exponent form",
      spreadsheet({ rows: RUN, moreRows: '<row r="1e5"><c><v>1</v></c></row>' }),
      "past row 12000",
    ],
  ])("is refused for %s", async (_, bytes, cause) => {
    const page = await (await sandboxOperator()).upload("sandbox", bytes);
    expect(page).toMatchObject({ status: 400, text: expect.stringContaining(cause) });
  });
});
