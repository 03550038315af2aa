import { afterEach, expect, test, vi } from "vitest";
import { buildCatalog, requestPath } from "../../../gateway/library/index.ts";
import { gatewayOver, specOf, TRUSTED } from "./support.ts";

afterEach(() => vi.restoreAllMocks());

const ADD = { operation: "addNote", input: { body: { text: "hi" } } };
const REFUND = { operation: "createRefund", input: { body: { amount: 5 } } };
const LIST = { operation: "listNotes" };
const SECRET = ["sk", "live", "a1B2c3D4e5F6g7H8"].join("_");
const quietLog = () => vi.spyOn(console, "error").mockImplementation(() => {});
const fail = () => Promise.reject(new Error(`refused ${SECRET}`));
const failAtUrl = (): Promise<never> => Promise.reject(new Error("no answer from /notes?token=hunter2"));

test.each([
  [{}, {}, 7, 2],
  [{}, { destructive_allowed: false }, 6, 1],
  [{}, { access: "read" }, 4, 0],
  [{}, { environment: "production" }, 4, 0],
  [{}, { environment: "live" }, 4, 0],
  [{ allowProductionWrites: true }, { environment: "production" }, 7, 2],
  [{}, { toolsets: ["Money Out"] }, 7, 1],
  [{}, { toolsets: [] }, 7, 0],
] as const)("with %j, the principal %j sees %i tools and makes %i of two writes", async (options, who, seen, made) => {
  const { call, tools, dispatch } = await gatewayOver(options, who);
  expect(await tools()).toHaveLength(seen);
  expect((await call("whoami")).tools).toEqual(await tools());
  await call("run_create", ADD);
  await call("run_destructive", REFUND);
  expect(dispatch).toHaveBeenCalledTimes(made);
});

test("search takes British and American spellings for one word", async () => {
  const catalog = buildCatalog(specOf({ "POST /drafts": {}, "POST /drafts/{id}/finalize": {} }));
  const { call } = await gatewayOver({ catalog });
  const { items } = await call("search_operations", { query: "finalise a draft" });
  expect(items[0].operation).toBe("post_drafts_by_id_finalize");
});

test("search and describe show only what the principal may use, and the URL only narrows", async () => {
  const { call } = await gatewayOver({}, { access: "read", toolsets: ["notes"] }, "?toolsets=notes,money_out");
  expect((await call("search_operations")).items).toMatchObject([{ operation: "listNotes" }, { operation: "getNote" }]);
  expect(await call("whoami")).toMatchObject({ toolsets: ["notes"] });
  expect(await call("describe_operation", { operation: "addNote" })).toMatchObject({ code: "NOT_PERMITTED" });
  expect(await call("run_read", { operation: "exportNotes" })).toMatchObject({ code: "NOT_FOUND" });
});

test("dispatch gets the operation, the checked request and the principal", async () => {
  const { call, dispatch } = await gatewayOver();
  expect(await call("run_update", { operation: "editNote", input: { id: "é 1@x", text: "hi" } })).toEqual({
    status: "ok",
    http_status: 200,
    body: { done: true },
  });
  await call("run_read", { ...LIST, input: { query: { page: "2" } } });
  expect(dispatch.mock.calls).toMatchObject([
    [{ method: "PUT" }, { pathParams: { id: "é 1@x" }, query: {}, body: { text: "hi" } }, { principal: TRUSTED }],
    [{ method: "GET" }, { query: { page: 2 } }, { principal: TRUSTED }],
  ]);
  expect(dispatch.mock.calls.map(([operation, request]) => requestPath(operation, request))).toEqual([
    "/notes/%C3%A9%201%40x",
    "/notes?page=2",
  ]);
});

test.each([
  ["run_read", "addNote", ADD.input, { code: "NOT_PERMITTED" }],
  ["run_create", "addNote", {}, { field: "body.text" }],
  ["run_create", "addNote", { body: { text: "a", stars: 0 } }, { field: "body.stars" }],
  ["run_create", "addNote", { body: { text: "a", _method: "DELETE" } }, { field: "body._method" }],
  ["run_read", "listNotes", { query: { page: "two" } }, { field: "query.page" }],
  ["run_read", "listNotes", { headers: {} }, { field: "headers" }],
  ["run_read", "getNote", {}, { field: "pathParams.id" }],
  ["run_read", "getNote", { pathParams: { id: "a\ud800" } }, { field: "pathParams.id" }],
  ["run_destructive", "createRefund", { body: { amount: 2 ** 60 } }, { field: "body.amount" }],
  ["run_destructive", "createRefund", { body: { amount: 1, callback_url: "x" } }, { code: "NOT_PERMITTED" }],
])("%s %s %j never reaches dispatch", async (tool, operation, input, refusal) => {
  const onDenied = vi.fn<() => void>();
  const { call, dispatch } = await gatewayOver({ hooks: { onDenied } });
  expect(await call(tool, { operation, input })).toMatchObject({ status: "refused", ...refusal });
  expect(onDenied.mock.calls).toMatchObject([[{ tool, operation: { name: operation }, principal: TRUSTED }]]);
  expect(dispatch).not.toHaveBeenCalled();
});

test("a path parameter cannot leave its segment, or become another operation's", async () => {
  const { call, dispatch } = await gatewayOver();
  const ids = ["", ".", "..", "..;", "../a", "a\\b", "a?b", "a#b", "%2e%2e", "a\nb", "．．", "export", "Export.csv"];
  for (const id of ids) {
    const result = await call("run_read", { operation: "getNote", input: { pathParams: { id } } });
    expect(result, id).toMatchObject({ code: "INVALID_ARGUMENT" });
  }
  expect(dispatch).not.toHaveBeenCalled();
});

test("a path parameter is at most 1000 characters", async () => {
  const { call, dispatch } = await gatewayOver();
  const get = (length: number) => call("run_read", { operation: "getNote", input: { id: "a".repeat(length) } });
  expect([await get(1000), await get(1001)]).toMatchObject([{ status: "ok" }, { field: "pathParams.id" }]);
  expect(dispatch).toHaveBeenCalledTimes(1);
});

test("a secret given as an argument's name or as the key's id is not repeated", async () => {
  const { call } = await gatewayOver({}, { key_id: SECRET });
  const named = (name: string) => call("run_read", { ...LIST, input: { query: { [name]: 1 } } });
  const results = [await named(SECRET), await named(SECRET.replaceAll(/\d/g, "x")), await call("whoami")];
  expect(results).toMatchObject([
    { code: "INVALID_ARGUMENT", field: "query.(a name with a long number)" },
    { code: "INVALID_ARGUMENT", field: "query.[secret]" },
    { key_id: "[secret]" },
  ]);
  expect(JSON.stringify(results)).not.toContain(SECRET);
});

test.each([
  ["dispatch", { dispatch: failAtUrl }],
  ["beforeCall", { hooks: { beforeCall: failAtUrl } }],
  ["afterCall", { hooks: { afterCall: failAtUrl } }],
  ["onDenied", { hooks: { beforeCall: (): boolean => false, onDenied: failAtUrl } }],
])("an error from %s is logged without the secret in its URL", async (place, options) => {
  const log = quietLog();
  await (await gatewayOver(options)).call("run_read", LIST);
  expect(log.mock.calls).toEqual([[`Internal error in ${place}: Error: no answer from /notes?token=[secret]`]]);
});

test.each([200, 400, 500])("secrets are removed from an answer with status %i, and ids stay", async (status) => {
  const kept = { id: "Zx81kLmN4pQr7sTu9vWx2yZa5bCd8eFg", next_page_token: "Ab12", total_tokens: 7, name: "Thandi" };
  const hidden = {
    password: "hunter2",
    nested: [{ apiKeys: ["hunter2"], note: `use ${SECRET}`, [SECRET]: 1 }],
    link: "https://me:hunter2@example.com/?token=hunter2",
    pem: "-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----",
    random: "hunter2Q4pQr7sTu9vWx2yZa5bCd8eFgH1",
  };
  const afterCall = vi.fn<() => void>();
  const dispatch = () => ({ status, body: { ...kept, hidden } });
  const result = await (await gatewayOver({ dispatch, hooks: { afterCall } })).call("run_read", LIST);
  expect(result.body).toMatchObject(kept);
  expect(JSON.stringify(result)).not.toMatch(/hunter2|a1B2/);
  expect(afterCall.mock.calls).toMatchObject([[{ result }]]);
});

test("a write with no clear answer is unknown, is not repeated, and quotes no error", async () => {
  const log = quietLog();
  for (const answer of [fail, () => ({ status: 502 })]) {
    const { call, dispatch } = await gatewayOver({ dispatch: answer });
    const results = [await call("run_destructive", REFUND), await call("run_read", LIST)];
    expect(results).toMatchObject([{ code: "OUTCOME_UNKNOWN" }, { code: "API_UNAVAILABLE" }]);
    expect(dispatch).toHaveBeenCalledTimes(2);
    expect(JSON.stringify([results, log.mock.calls])).not.toContain(SECRET);
  }
});

test("beforeCall can stop a call in any way, and a failing afterCall changes nothing", async () => {
  quietLog();
  for (const beforeCall of [() => false, () => ({ deny: "Closed." }), fail]) {
    const { call, dispatch } = await gatewayOver({ hooks: { beforeCall, onDenied: fail } });
    expect(await call("run_create", ADD)).toMatchObject({ code: "NOT_PERMITTED" });
    expect(dispatch).not.toHaveBeenCalled();
  }
  const { call } = await gatewayOver({ hooks: { beforeCall() {}, afterCall: fail } });
  expect(await call("run_create", ADD)).toMatchObject({ status: "ok" });
});

test("a long answer is cut, and says so", async () => {
  const { call } = await gatewayOver({ dispatch: () => ({ status: 200, body: "word ".repeat(20_000) }) });
  const result = await call("run_read", LIST);
  expect(result.truncated).toBe(true);
  expect(JSON.stringify(result).length).toBeLessThan(40_000);
});
