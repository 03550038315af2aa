import { describe, expect, test } from "vitest";
import { buildCatalog } from "../../../gateway/library/index.ts";
import { gatewayOver, json, objectOf, specOf, TEXT } from "./support.ts";

const fieldsOf = (names: string[]) => Object.fromEntries(names.map((name) => [name, TEXT]));
const takes = (...names: string[]) => ({ requestBody: json(objectOf(fieldsOf(names))) });
const needs = (...names: string[]) => ({ requestBody: json(objectOf(fieldsOf(names), names)) });
const gives = (...names: string[]) => ({ responses: { 200: json(objectOf(fieldsOf(names))) } });
const listOf = (fields: object) => ({ type: "array", items: objectOf(fields) });
const nests = (fields: object) => ({ requestBody: json(objectOf({ Items: listOf(fields) })) });
const choosing = (place: string, values: string[], required = true) => ({
  parameters: [{ name: "action", in: place, required, schema: { enum: values } }],
});
const FINAL = objectOf({ status: { enum: ["DELETED"] } });

// Synthetic, in the styles of several companies.
test.each<[string, string, string, object?]>([
  ["read", "GET /refunds", "List refunds"],
  ["read", "GET /issues/open", ""],
  ["read", "POST /wallet/list", "List wallets"],
  ["read", "POST /v2/orders/search", ""],
  ["create", "POST /lists", ""],
  ["create", "POST /v1/products", "Create a product", takes("name", "amount")],
  ["create", "POST /repos/{id}/labels", "Create a label"],
  ["update", "POST /v1/coupons/{id}", ""],
  ["update", "PATCH /payments/{id}", "Update a payment", takes("description", "metadata")],
  ["update", "GET /feeds/{id}/refresh", ""],
  ["destructive", "DELETE /notes/{id}", ""],
  ["destructive", "GET /jobs/{id}/cancel", ""],
  ["destructive", "GET /views.open", "", { description: "Open a view for a user." }],
  ["destructive", "POST /v1/payouts", "Create a payout"],
  ["destructive", "POST /gifts", "Create a gift", takes("amount")],
  ["destructive", "POST /wires", "Create a wire", needs("amount", "iban")],
  ["destructive", "PUT /plans/{id}", "Update a plan", takes("amount", "interval")],
  ["destructive", "POST /stalls", "Create a stall", needs("split_code")],
  ["destructive", "PUT /pulls/{id}/merge", "Update a pull request"],
  ["destructive", "POST /Messages.json", ""],
  ["destructive", "POST /chat.postEphemeral", "", { operationId: "chat_postEphemeral", description: "Sends a note." }],
  ["destructive", "POST /servers/{id}/actions", "Create an action"],
  ["destructive", "PUT /teams/{id}/members/{user}", "Add to a team"],
  ["destructive", "PATCH /cards/{id}", "", { requestBody: json(objectOf({ status: { enum: ["canceled"] } })) }],
  ["update", "PUT /rates", "", nests({ Status: { enum: ["ACTIVE", "DRAFT"] }, state: TEXT, amount: TEXT })],
  ["destructive", "PUT /rates", "", nests({ Status: { enum: ["ACTIVE", "DELETED"] } })],
  ["destructive", "PUT /holders", "", nests({ status: { oneOf: [{ const: "active" }, { const: "closed" }] } })],
  ["destructive", "PUT /holders", "", nests({ status: TEXT })],
  ["destructive", "PUT /holders", "", nests({ mode: { description: "Locking cannot be undone." } })],
  ["destructive", "PUT /holders", "", nests({ is_deleted: { type: "boolean" } })],
  ["destructive", "PUT /holders", "", nests({ role: TEXT })],
  ["destructive", "PUT /holders", "", nests({ amount: TEXT })],
  ["destructive", "PATCH /notes/{id}", "", { requestBody: json(listOf({ op: { enum: ["add", "remove"] } })) }],
  ["destructive", "PUT /holders", "", nests({ account_status: TEXT })],
  ["destructive", "PUT /rates", "", { requestBody: json({ patternProperties: { "^r": FINAL } }) }],
  ["destructive", "PUT /rates", "", nests({ pair: { prefixItems: [FINAL] } })],
  ["destructive", "PATCH /people/{id}", "", { requestBody: json({ type: "object" }) }],
  ["destructive", "PUT /people", "", { requestBody: json({ type: "array", items: { type: "object" } }) }],
  ["update", "PUT /tags", "", { requestBody: json({ type: "array", items: TEXT }) }],
  ["update", "PUT /stars/{id}", "", { requestBody: json({ type: "object", additionalProperties: false }) }],
  ["destructive", "PUT /shops/{id}/{action}", "", choosing("path", ["open", "delete"])],
  ["update", "PUT /shops/{id}/{action}", "", choosing("path", ["pin", "unpin"])],
  ["destructive", "GET /index.php", "", choosing("query", ["list", "delete"])],
  ["read", "GET /logs", "", choosing("query", ["create", "delete"], false)],
  ["destructive", "POST /customers", "Create a customer", takes("name", "balance")],
  ["destructive", "POST /devices/{id}/links", "Create a link to an authentication device"],
  ["read", "GET /v2/checkout/orders/{id}", "Show order details", { operationId: "orders.get" }],
  ["destructive", "POST /v2/checkout/orders/{id}/capture", "Capture payment for order"],
  ["hosted_session", "GET /v1/checkout/sessions/{id}", ""],
  ["hosted_session", "GET /v2/checkout/payment-links", ""],
  ["destructive", "POST /graphql", ""],
  ["destructive", "POST /widgets/{id}/frobnicate", ""],
  ["credentials", "GET /apiKeys", ""],
  ["credentials", "POST /oauth2/token", ""],
  ["credentials", "GET /clusters/{id}/kubeconfig", ""],
  ["credentials", "GET /sites/{id}/env", ""],
  ["credentials", "GET /apps/{id}", "Get an app", gives("name", "client_secret")],
  ["credentials", "GET /cards/{id}/details", "", gives("primary_account_number")],
  ["credentials", "PUT /profile", "Update the profile", takes("name", "password")],
  ["outbound_destination", "POST /webhook_endpoints", ""],
  ["outbound_destination", "PATCH /settings", "Update settings", takes("callbackUrl")],
  ["outbound_destination", "POST /beneficiaries", "Add a beneficiary"],
  ["outbound_destination", "PUT /settlement", "Update settlement", needs("iban")],
  ["hosted_session", "POST /v1/checkout/sessions", ""],
  ["hosted_session", "POST /billing_portal/sessions", ""],
  ["hosted_session", "POST /payments/begin", "", gives("authorization_url")],
  ["bulk_export", "GET /customers/export", ""],
  ["bulk_export", "GET /ledger", "", { responses: { 200: { content: { "text/csv": {} } } } }],
])("%s: %s", (label, route, summary, more) => {
  const { operations, excluded } = buildCatalog(specOf({ [route]: { summary, ...more } }));
  expect([...operations.map(({ tier }) => tier), ...excluded.map(({ reason }) => reason)]).toEqual([label]);
});

test("a field that the agent may not set is withheld, and the operation stays", () => {
  const parameters = ["api_key", "callback"].map((name) => ({ name, in: "query", schema: TEXT }));
  const { operations } = buildCatalog(
    specOf({
      "POST /products": { parameters, ...takes("name", "split_code") },
      "POST /charges": { parameters, ...takes("amount", "return_url") },
      "PUT /settlement": { parameters, ...takes("schedule", "iban") },
    }),
  );
  expect(operations.map(({ tier, withheldFields }) => [tier, ...withheldFields.toSorted()])).toEqual([
    ["create", "api_key", "callback", "split_code"],
    ["destructive", "api_key", "callback", "return_url"],
    ["destructive", "api_key", "callback", "iban"],
  ]);
  expect(JSON.stringify(operations.map(({ inputSchema }) => inputSchema))).not.toMatch(/api_key|split|return|iban/);
});

test("a payment may name its other side's account, but never a contact's", async () => {
  const Contact = objectOf({ Name: TEXT, BankAccountDetails: TEXT });
  const requestBody = json({ ...objectOf({ amount: TEXT, iban: TEXT, Contact }), additionalProperties: true });
  const catalog = buildCatalog(specOf({ "POST /payments": { requestBody }, "POST /invoices": { requestBody } }));
  const { call, dispatch } = await gatewayOver({ catalog });
  const send = async (operation: string, body: object) =>
    (await call("run_destructive", { operation, input: { body } })).code;
  for (const operation of ["post_payments", "post_invoices"]) {
    for (const body of [
      { Contact: { BankAccountDetails: "1" } },
      { Contact: { bankaccountdetails: "1" } },
      { "Contact[BankAccountDetails]": "1" },
    ])
      expect(await send(operation, body)).toBe("NOT_PERMITTED");
  }
  expect(await send("post_invoices", { iban: "1" })).toBe("NOT_PERMITTED");
  expect(dispatch).not.toHaveBeenCalled();
  expect(await send("post_payments", { iban: "1", Contact: { Name: "A" } })).toBeUndefined();
});

test("a field that was not judged is refused at any depth, unless the schema invites it", async () => {
  const note = { allOf: [objectOf({ text: TEXT }), objectOf({ status: { enum: ["open"] } })] };
  const body = objectOf({
    notes: { type: "array", items: note },
    byDay: { type: "object", additionalProperties: note },
    owner_of: { anyOf: [objectOf({ name: TEXT, balance: { readOnly: true } }), { enum: [""] }] },
    metadata: { type: "object" },
  });
  const parameters = [{ name: "filter", in: "query", schema: { type: "object" } }];
  const catalog = buildCatalog(specOf({ "PUT /notes": { parameters, requestBody: json(body) } }));
  const { call, dispatch } = await gatewayOver({ catalog }, { destructive_allowed: false });
  const send = (input: object) => call("run_update", { operation: "put_notes", input });
  for (const [input, field] of [
    [{ notes: [{ text: "a" }, { Status: "DELETED" }] }, "body.notes.1.Status"],
    [{ byDay: { monday: { iban: "1" } } }, "body.byDay.monday.iban"],
    [{ owner_of: { balance: -5 } }, "body.owner_of.balance"],
    [{ filter: { _method: "DELETE" } }, "query.filter._method"],
  ] as const)
    expect(await send(input)).toMatchObject({ code: "INVALID_ARGUMENT", field });
  expect(dispatch).not.toHaveBeenCalled();

  const good = { notes: [{ text: "a", status: "open" }], byDay: { monday: { text: "b" } }, metadata: { a: { b: 1 } } };
  expect(await send({ ...good, owner_of: "", filter: { any: "1" } })).toMatchObject({ status: "ok" });
});

test("names are unique, and tags or paths become toolsets", () => {
  const { operations } = buildCatalog(
    specOf({
      "GET /api/v2/notes/{id}": {},
      "GET /a": { operationId: "get_notes", tags: ["Bulk Charge"] },
      "GET /b": { operationId: "get_notes" },
      "GET /notes": {},
    }),
  );
  expect(operations.map(({ name, toolset }) => `${toolset} ${name}`)).toEqual([
    "notes get_api_v2_notes_by_id",
    "bulk_charge get_notes",
    "b get_notes_2",
    "notes get_notes_3",
  ]);
});

test("an override sets a tier, lets in or leaves out, and a misspelt one throws", () => {
  const spec = specOf({ "GET /notes": { operationId: "list" }, "POST /notes": {}, "GET /export": {} });
  const overrides = { list: "exclude", "POST /notes": "destructive", get_export: "read" } as const;
  expect(buildCatalog(spec, { overrides })).toMatchObject({
    operations: [{ tier: "destructive" }, { path: "/export", tier: "read" }],
    excluded: [{ name: "list", reason: "override" }],
  });
  expect(() => buildCatalog(spec, { overrides: { lsit: "read" } })).toThrow(/"lsit" names no operation/);
  expect(() => buildCatalog(spec, { overrides: { list: "write" as never } })).toThrow(/must be one of/);
});

describe("a specification", () => {
  const tree = { $ref: "#/components/schemas/Tree" };
  const Tree = objectOf({ name: { ...TEXT, nullable: true }, children: { type: "array", items: tree } }, ["name"]);
  const spec = specOf(
    { "POST /trees": { requestBody: json(tree) } },
    { openapi: "3.0.3", components: { schemas: { Tree } } },
  );

  test("may be recursive: the catalog is plain JSON, and every level is checked", async () => {
    const before = structuredClone(spec);
    const { call } = await gatewayOver({ catalog: JSON.parse(JSON.stringify(buildCatalog(spec))) });
    const plant = (name: unknown) =>
      call("run_create", {
        operation: "post_trees",
        input: { body: { name: "a", children: [{ name: null, children: [{ name }] }] } },
      });
    expect(await plant("c")).toMatchObject({ status: "ok" });
    expect(await plant(3)).toMatchObject({ field: "body.children.0.children.0.name" });
    expect(spec).toEqual(before);
  });

  test("reads the same as text, with a byte order mark and Windows line ends", () => {
    const text = `\uFEFF${JSON.stringify(spec, null, 1).replaceAll("\n", "\r\n")}`;
    expect(buildCatalog(text)).toEqual(buildCatalog(spec));
  });

  test("that refers to another file loses only that operation", () => {
    const partial = specOf({ "GET /notes": {}, "POST /notes": { requestBody: json({ $ref: "./note.yaml" }) } });
    expect(buildCatalog(partial)).toMatchObject({
      operations: [{ method: "GET" }],
      excluded: [{ reason: "unreadable", detail: expect.stringContaining("./note.yaml") }],
    });
  });

  test.each([
    [{ swagger: "2.0" }, /Convert Swagger 2/],
    ['{"openapi": "3.1.0",}', /position 20/],
    ["./openapi.yaml", /JSON or YAML text/],
    ["openapi: 3.1.0\npaths: [", /line 2/],
  ])("%j is refused with the cause", (given, message) => {
    expect(() => buildCatalog(given)).toThrow(message);
  });

  test("with a huge schema is described by what a call needs, and still checked in full", async () => {
    const wide = objectOf(fieldsOf(Array.from({ length: 2000 }, (_, index) => `field${index}`)), ["field1999"]);
    const line = { $ref: "#/components/schemas/Line" };
    const Line = objectOf({ kind: { enum: ["a", "b"] }, parts: { type: "array", items: line } }, ["kind"]);
    const body = objectOf({ extra: objectOf({ wide }), line, name: { ...TEXT, description: "Long. ".repeat(50) } });
    const catalog = buildCatalog(
      specOf({ "POST /forms": { requestBody: json(body) } }, { components: { schemas: { Line } } }),
    );
    const { call } = await gatewayOver({ catalog });
    const { input_schema, note } = await call("describe_operation", { operation: "post_forms" });
    const shown = input_schema.properties.body.properties;
    expect(JSON.stringify(input_schema).length).toBeLessThanOrEqual(30_000);
    expect(input_schema.$defs[shown.line.$ref.split("/").at(-1)].properties).toMatchObject({
      kind: { enum: ["a", "b"] },
      parts: { type: "array" },
    });
    expect(shown.name.description).toContain("Long.");
    expect(shown.extra.properties.wide.properties).toHaveProperty("field1999");
    expect(shown.extra.properties.wide.properties).not.toHaveProperty("field1998");
    expect(note).toContain("too long");
    const input = { body: { extra: { wide: { field1998: 7, field1999: "" } } } };
    const refusal = await call("run_create", { operation: "post_forms", input });
    expect(refusal).toMatchObject({ field: "body.extra.wide.field1998" });
  });
});
