import { expect, test } from "vitest";
import { api, chain, newAgent, rpc, setSwitches } from "./support/actors.ts";
import { http, operatorToken, useFreshWorld } from "./support/world.ts";

useFreshWorld();

const callWith = (argumentsJson: string) =>
  `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"create_payment","arguments":${argumentsJson}}}`;

test.each([
  [{ amount_zar: "0" }, "amount_zar", "more than zero"],
  [{ amount_zar: -5 }, "amount_zar", "negative"],
  [{ amount_zar: "1,234" }, "amount_zar", "ambiguous"],
  [{ amount_zar: 0.1 + 0.2 }, "amount_zar", "finer than a cent"],
  [{ amount_zar: "10000000000.00" }, "amount_zar", "too large"],
  [{ amount_zar: "1e3" }, "amount_zar", "amount in rands"],
  [{ amount_zar: "$5" }, "amount_zar", "amount in rands"],
  [{ amount_zar: true }, "amount_zar", "amount in rands"],
  [{ amount_zar: null }, "amount_zar", "is required"],
  [{ reference: " \u200b " }, "reference", "must not be empty"],
  [{ reference: "x".repeat(101) }, "reference", "at most 100"],
  [{ reference: "发票" }, "reference", "Latin letter"],
  [{ reference: ["INV"] }, "reference", "type string"],
  [{ expires_in_days: 1.5 }, "expires_in_days", "whole number"],
  [{ amount_cents: 100 }, "amount_cents", "not a known argument"],
  [{ account_number: "62001234567" }, "account_number", "not a known argument"],
])("a proposal with %j is refused by name, and recorded without values", async (change, field, cause) => {
  const agent = await newAgent();
  const result = await agent.link("100", change);
  expect(result).toMatchObject({ code: "INVALID_ARGUMENT", field, message: expect.stringContaining(cause) });
  expect(await agent.call("list_intents")).toMatchObject({ items: [] });
  const [entry] = await chain("refusal");
  expect(entry.argument_names).toContain(field);
  expect(entry).not.toHaveProperty("request");
});

test("null for an optional argument, digits for a number and a number for text are taken", async () => {
  const result = await (await newAgent()).link(19.9, { note: null, expires_in_days: "7", reference: 1042 });
  expect(result.preview).toMatchObject({ amount_zar: "19.90", link_lasts_days: 7, reference: "1042" });
});

test("a blank optional argument is left out, and null arguments are none", async () => {
  const agent = await newAgent();
  expect(await agent.link("250 rand", { note: "", not_duplicate_of: " " })).toMatchObject({ status: "ok" });
  expect((await agent.call("list_audit_events", { intent_id: "", type: "", from: "" })).items).toHaveLength(3);
  expect(await agent.call("whoami", null)).toMatchObject({ status: "ok" });
  const input = JSON.stringify({ amount_zar: "1", reference: "A" });
  expect(await agent.call("preview", { operation: "Create payment", input })).toMatchObject({ status: "ok" });
  for (const params of [null, { cursor: null }]) {
    expect(await (await rpc(agent.key, { jsonrpc: "2.0", id: 1, method: "tools/list", params })).json()).toHaveProperty(
      "result",
    );
  }
});

test("a JSON number that parsing would round is refused", async () => {
  const { key } = await newAgent();
  const response = await rpc(key, callWith('{"idempotency_key":"k","reference":"A","amount_zar":19.9999999999999999}'));
  expect(await response.text()).toContain("finer than a cent");
});

test("text with a lone surrogate or control characters is stored and hashed as visible text", async () => {
  const agent = await newAgent();
  const { preview } = await agent.link("1", { note: "a\ud800b\u0000\u202ec\r\nd", idempotency_key: "\udc00" });
  expect(preview.note).toBe("a\ufffdb c d");
  expect(await agent.call("verify_audit_log")).toMatchObject({ valid: true });
});

test.each([false, true])("an id that names nothing is NOT_FOUND, whatever its shape (rail errs: %s)", async (errs) => {
  const agent = await newAgent();
  await setSwitches({ unknown_id_is_error: errs });
  for (const id of [
    "",
    "x",
    "' OR 1=1 --",
    '"){__schema}',
    "../policy",
    "é\ud800",
    "__proto__",
    "9".repeat(100_000),
    7,
  ] as any[]) {
    for (const result of [
      await agent.get(id),
      await agent.execute(id),
      await agent.check(id),
      await agent.refund(id),
    ]) {
      expect(result).toMatchObject({ code: "NOT_FOUND" });
    }
  }
  expect(await api("POST", "/intents/%E0%A4%A/approve")).toMatchObject({ httpStatus: 404 });
  expect(await agent.call("verify_audit_log")).toMatchObject({ valid: true });
});

test.each([
  ['{"reference": "62001234567', "not valid JSON"],
  [callWith(`{"note":${"[".repeat(40)}${"]".repeat(40)}}`), "nested more than 32"],
  ["[".repeat(200_000) + "]".repeat(200_000), "nested more than 32"],
])("a broken body gets its cause and is not quoted (%#)", async (body, cause) => {
  const { key } = await newAgent();
  for (const response of [await rpc(key, body), await rpc(operatorToken, body, "/api/sandbox/keys")]) {
    const text = await response.text();
    expect([response.status, text]).toEqual([400, expect.stringContaining(cause)]);
    expect(text).not.toContain("62001234567");
  }
});

test.each(["/mcp/sandbox", "/api/sandbox/keys", "/webhooks/sandbox/stitch", "/sandbox/sign-in"])(
  "a body over 1 MB gets 413 at %s, with or without a length",
  async (path) => {
    const { key } = await newAgent();
    const headers = { authorization: `Bearer ${path.startsWith("/api") ? operatorToken : key}` };
    const text = " ".repeat(1024 * 1024 + 1);
    for (const body of [text, new Blob([text]).stream().pipeThrough(new TransformStream())]) {
      expect((await http(path, { method: "POST", headers, body })).status).toBe(413);
    }
  },
);

test("the operator API refuses a body that is no object, and an unknown route", async () => {
  expect(await api("POST", "/keys", ["name"])).toMatchObject({ httpStatus: 400, code: "INVALID_ARGUMENT" });
  expect(await api("POST", "/keys", { name: "A", access: "admin" })).toMatchObject({
    httpStatus: 400,
    field: "access",
  });
  expect(await api("GET", "/nothing")).toMatchObject({ httpStatus: 404, code: "NOT_FOUND" });
  expect(await api("GET", "/keys")).toMatchObject({ items: [] });
});
