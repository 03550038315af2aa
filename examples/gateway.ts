// A small API behind the seven tools. Run it with: npx tsx examples/gateway.ts
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buildCatalog, createHttpHandler, createServerFactory, type Principal } from "randgate/gateway";

const catalog = buildCatalog(`
openapi: 3.1.0
info: { title: Notes, version: "1" }
paths:
  /notes:
    get: { operationId: list_notes, summary: List notes }
    post:
      operationId: add_note
      summary: Add a note
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [text], properties: { text: { type: string } } }
  /notes/{id}:
    delete: { operationId: delete_note, summary: Delete a note }
  /notes/export:
    get: { operationId: export_notes, summary: Export every note }
`);

const notes = new Map<string, unknown>();
const factory = createServerFactory({
  catalog,
  // A real host uses createDispatch({ baseUrl, headers }) here, with its own credentials.
  dispatch({ name }, { pathParams, body }) {
    if (name === "delete_note") return { status: notes.delete(pathParams.id ?? "") ? 204 : 404 };
    if (name === "add_note") notes.set(randomUUID(), body);
    return { status: 200, body: Object.fromEntries(notes) };
  },
  hooks: { onDenied: ({ tool, message }) => console.error(`Refused ${tool}: ${message}`) },
});

const key = randomUUID();
const principals = new Map<string | undefined, Principal>([
  [`Bearer ${key}`, { environment: "sandbox", access: "write", destructive_allowed: false, key_id: "example" }],
]);

const { handle } = createHttpHandler({ factory });
const server = createServer((req, res) => {
  void handle(req, res, { principal: principals.get(req.headers.authorization) });
});
server.listen(Number(process.env.PORT ?? 0), "127.0.0.1", () => {
  for (const { name, tier } of catalog.operations) console.log(`${name}: ${tier}`);
  for (const { name, detail } of catalog.excluded) console.log(`${name}: left out. ${detail}`);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  console.log(`\nclaude mcp add --transport http notes ${url} --header "Authorization: Bearer ${key}"`);
});
