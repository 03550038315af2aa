import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/local/node-runtime.ts";
import { type Server, startServer } from "./support/server.ts";

const SECTIONS = readFileSync(path.join(PACKAGE_ROOT, "docs", "developer", "clients.md"), "utf8").split(/^#+ /m);

let server: Server;
beforeAll(async () => void (server = await startServer()));

function configurationOf(client: string) {
  const section = SECTIONS.find((text) => text.startsWith(`${client}\n`)) ?? "";
  return (/```\w+\n([^`]*)```/.exec(section)?.[1] ?? "").replace("https://HOST", server.url);
}

async function whoami(url: string, headers: Record<string, string>) {
  const client = new Client({ name: "randgate-test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  return (await client.callTool({ name: "whoami" })).structuredContent;
}

// Where each client looks for the address, and how it writes a variable.
test.each([
  ["Claude Code", "mcpServers", "url", "${RANDGATE_AGENT_KEY}"],
  ["Cursor", "mcpServers", "url", "${env:RANDGATE_AGENT_KEY}"],
  ["VS Code", "servers", "url", "${env:RANDGATE_AGENT_KEY}"],
  ["Gemini CLI", "mcpServers", "httpUrl", "${RANDGATE_AGENT_KEY}"],
])("the manual's configuration for %s connects", async (client, list, address, variable) => {
  const { randgate } = JSON.parse(configurationOf(client).replace(variable, server.agentKey))[list];
  expect(await whoami(randgate[address], randgate.headers)).toMatchObject({ environment: "sandbox" });
});

test("the manual's configuration for Codex connects", async () => {
  const table = /^\[mcp_servers\.randgate\]\nurl = "(.*)"\nbearer_token_env_var = "RANDGATE_AGENT_KEY"\n$/;
  const url = table.exec(configurationOf("Codex"))?.[1] ?? "";
  expect(await whoami(url, { authorization: `Bearer ${server.agentKey}` })).toMatchObject({ environment: "sandbox" });
});
