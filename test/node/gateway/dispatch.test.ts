import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { buildCatalog, createDispatch, type DispatchOptions } from "../../../gateway/library/index.ts";
import { serveOnLoopback } from "../support/loopback.ts";
import { gatewayOver, json, objectOf, specOf, TEXT } from "./support.ts";

const LIST = { type: "array", items: TEXT };
const LINES = { type: "array", items: { type: "object" } };
const RANGE = objectOf({ from: TEXT, to: TEXT });
const FILE = { type: "string", format: "binary" };
const BYTES = Buffer.from([0x25, 0x50, 0xff, 0x00, 0xfe]);
const FORM = "application/x-www-form-urlencoded";
const DEEP = { style: "deepObject", explode: true };

const takes = (contentType: string, schema: object, encoding = {}) => ({
  requestBody: { content: { [contentType]: { schema, encoding } } },
});
const answering = (contentType: string, body: string | Buffer) => (response: ServerResponse) =>
  response.setHeader("content-type", contentType).end(body);

/** One operation behind a gateway, and what its API was sent. */
async function apiWith(
  route: string,
  operation: object,
  answer: (response: ServerResponse) => unknown = answering("application/json", "{}"),
  options: Partial<DispatchOptions> = {},
) {
  const sent: (Pick<IncomingMessage, "url" | "headers"> & { body: Buffer })[] = [];
  const origin = await serveOnLoopback(async (request, response) => {
    sent.push({ url: request.url, headers: request.headers, body: await buffer(request) });
    answer(response);
  });
  const catalog = JSON.parse(JSON.stringify(buildCatalog(specOf({ [route]: operation }))));
  const { call, content } = await gatewayOver({
    catalog,
    dispatch: createDispatch({ baseUrl: `${origin}/v1`, ...options }),
  });
  const [{ name, tier }] = catalog.operations;
  return {
    sent,
    run: (input = {}) => call(`run_${tier}`, { operation: name, input }),
    content: () => content(`run_${tier}`, { operation: name }),
  };
}

test.each<[object, object, unknown, string]>([
  [{}, LIST, ["a", "b"], "q=a&q=b"],
  [{ explode: false }, LIST, ["a", "b,&c"], "q=a,b%2C%26c"],
  [{ style: "pipeDelimited" }, LIST, ["a", "b"], "q=a%7Cb"],
  [{ style: "spaceDelimited" }, LIST, ["a", "b"], "q=a%20b"],
  [DEEP, LIST, ["a", "b"], "q%5B%5D=a&q%5B%5D=b"],
  [DEEP, LINES, [{ n: 1 }, { n: 2 }], "q%5B0%5D%5Bn%5D=1&q%5B1%5D%5Bn%5D=2"],
  [DEEP, { anyOf: [RANGE, TEXT] }, { from: "1" }, "q%5Bfrom%5D=1"],
  [DEEP, { anyOf: [RANGE, TEXT] }, "today", "q=today"],
  [{}, RANGE, { from: "1", to: "2" }, "from=1&to=2"],
  [{ explode: false }, RANGE, { from: "1", to: "2" }, "q=from,1,to,2"],
  [{ schema: undefined, ...json(LIST) }, {}, ["a"], "q=%5B%22a%22%5D"],
])("a query parameter %j of %j sends %j as %s", async (style, schema, q, search) => {
  const { run, sent } = await apiWith("GET /notes", { parameters: [{ name: "q", in: "query", schema, ...style }] });
  await run({ query: { q } });
  expect(sent).toMatchObject([{ url: `/v1/notes?${search}` }]);
});

test.each<[object, object, unknown, string]>([
  [{}, LIST, ["a b", "c"], "a%20b,c"],
  [{}, TEXT, "a,b", "a%2Cb"],
  [{ explode: true }, RANGE, { from: "1", to: "2" }, "from=1,to=2"],
  [{ style: "label", explode: true }, LIST, ["a", "b"], ".a.b"],
  [{ style: "matrix" }, TEXT, "a", ";id=a"],
])("a path parameter %j of %j sends %j as %s", async (style, schema, id, segment) => {
  const { run, sent } = await apiWith("GET /notes/{id}", {
    parameters: [{ name: "id", in: "path", schema, ...style }],
  });
  await run({ pathParams: { id } });
  expect(sent).toMatchObject([{ url: `/v1/notes/${segment}` }]);
});

test("a parameter cannot add an item or a parameter that was not given", async () => {
  const parameters = [
    { name: "id", in: "path", schema: LIST },
    { name: "range", in: "query", schema: RANGE },
  ];
  const { run, sent } = await apiWith("GET /notes/{id}", { parameters });
  expect(await run({ id: ["a,b"] })).toMatchObject({ field: "pathParams.id" });
  expect(await run({ id: ["a"], range: { _method: "DELETE" } })).toMatchObject({
    message: expect.stringContaining("_method"),
  });
  expect(await run({ id: ["", ""] })).toMatchObject({ field: "pathParams.id" });
  expect(sent).toEqual([]);
});

test("a form goes as a form, each field in its own style", async () => {
  const schema = objectOf({ text: TEXT, tags: LIST, lines: LINES, range: RANGE });
  const { run, sent } = await apiWith("POST /notes", takes(FORM, schema, { lines: DEEP }));
  await run({ text: "a&b=é", tags: ["x", "y"], lines: [{ n: 1 }], range: { to: "2" } });
  expect(sent[0]?.headers["content-type"]).toBe(FORM);
  expect([...new URLSearchParams(String(sent[0]?.body))]).toEqual([
    ["text", "a&b=é"],
    ["tags", "x"],
    ["tags", "y"],
    ["lines[0][n]", "1"],
    ["range", '{"to":"2"}'],
  ]);
});

test("a multipart form carries a file's bytes", async () => {
  const { run, sent } = await apiWith(
    "POST /notes",
    takes("multipart/form-data", objectOf({ text: TEXT, scan: FILE })),
  );
  await run({ text: "a+b", scan: BYTES.toString("base64") });
  const headers = { "content-type": sent[0]?.headers["content-type"] ?? "" };
  const form = await new Response(sent[0]?.body, { headers }).formData();
  expect(form.get("text")).toBe("a+b");
  expect(Buffer.from(await (form.get("scan") as File).arrayBuffer())).toEqual(BYTES);
});

test.each([
  ["application/merge-patch+json", RANGE, { to: "2" }, Buffer.from('{"to":"2"}')],
  ["text/plain", TEXT, "é", Buffer.from("é")],
  ["application/octet-stream", FILE, BYTES.toString("base64"), BYTES],
])("a body of type %s goes as that", async (contentType, schema, given, body) => {
  const { run, sent } = await apiWith("POST /notes", takes(contentType, schema));
  await run({ body: given });
  expect(sent).toMatchObject([{ headers: { "content-type": contentType }, body }]);
});

test("a call that cannot be written is refused as not sent, with the cause", async () => {
  const tenant = { parameters: [{ name: "Tenant-Id", in: "header", required: true }] };
  for (const [operation, body, cause] of [
    [tenant, undefined, "Tenant-Id"],
    [takes("application/pdf", FILE), "not base64!", "base64"],
    [takes("application/xml", RANGE), { to: "2" }, "application/xml"],
  ] as const) {
    const { run, sent } = await apiWith("POST /notes", operation);
    expect(await run({ body })).toMatchObject({ code: "NOT_SENT", message: expect.stringContaining(cause) });
    expect(sent).toEqual([]);
  }
});

test("the host's headers go with each call, and may depend on the caller", async () => {
  const operation = { parameters: [{ name: "Tenant-Id", in: "header", required: true }], responses: { 200: json({}) } };
  const { run, sent } = await apiWith("GET /notes", operation, undefined, {
    headers: (_, { principal }) => ({ "tenant-id": principal.key_id }),
  });
  expect(await run()).toMatchObject({ status: "ok" });
  expect(sent).toMatchObject([{ headers: { "tenant-id": "k1", accept: "application/json" } }]);
});

test("a PDF is attached, and another file is only described", async () => {
  const operation = { responses: { 200: { content: { "application/pdf": {} } } } };
  const pdf = await apiWith("GET /notes", operation, answering("application/pdf", BYTES));
  expect(await pdf.run()).toMatchObject({ status: "ok", file: { content_type: "application/pdf", size_bytes: 5 } });
  expect((await pdf.content())[1].resource).toMatchObject({
    mimeType: "application/pdf",
    blob: BYTES.toString("base64"),
  });
  expect(pdf.sent[0]?.headers.accept).toBe("application/pdf");

  const other = await apiWith("GET /notes", {}, answering("application/octet-stream", "password=hunter2"));
  expect(await other.content()).toEqual([{ type: "text", text: expect.stringContaining("so this one is not") }]);
});

test.each([
  ["application/json", '{"id":9007199254740993,"total":1.10}', { id: "9007199254740993", total: 1.1 }],
  ["text/plain", '{"pin":1234}', { pin: "[secret]" }],
  ["text/html", "<p>Down</p>", "<p>Down</p>"],
  ["application/json", "", null],
  ["application/json", " ".repeat(10 * 1024 * 1024 + 1), expect.stringContaining("over 10 MB")],
])("answer %#, of type %s, is passed on truly", async (contentType, text, body) => {
  const { run } = await apiWith("GET /notes", {}, answering(contentType, text));
  expect(await run()).toEqual({ status: "ok", http_status: 200, body });
});

test("a redirect is not followed, and a write that gets one, or no answer in time, is unknown", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const moved = await apiWith("POST /notes", {}, (response) => response.writeHead(307, { location: "/other" }).end());
  expect(await moved.run()).toMatchObject({ code: "OUTCOME_UNKNOWN", http_status: 307 });
  expect(moved.sent).toHaveLength(1);
  const silent = await apiWith("POST /notes", {}, () => {}, { timeoutMs: 20 });
  expect(await silent.run()).toMatchObject({ code: "OUTCOME_UNKNOWN" });
});

test.each(["http://api.example", "api.example", "https://api.example?key=1"])("%s is no baseUrl", (baseUrl) => {
  expect(() => createDispatch({ baseUrl })).toThrow(/baseUrl must be https/);
});

test.each([
  ["/notes#starred", "/v1/notes?page=2"],
  ["/notes?kind=starred", "/v1/notes?kind=starred&page=2"],
])("the path %s keeps the caller's query", async (path, url) => {
  const { run, sent } = await apiWith(`GET ${path}`, { parameters: [{ name: "page", in: "query", schema: TEXT }] });
  await run({ page: "2" });
  expect(sent).toMatchObject([{ url }]);
});
