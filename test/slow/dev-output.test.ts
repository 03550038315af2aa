import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import path from "node:path";
import { parseEnv } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../node/support/agent.ts";
import { RANDGATE, randgate, scratchFolder, Script } from "../node/support/command.ts";
import { startServer } from "../node/support/server.ts";

test("with --json it prints one line, and no credential anywhere else", async () => {
  const server = await startServer({ args: ["--var", "SANDBOX_STITCH_WEBHOOK_SECRET=planted-in-a-flag"] });
  const { agentKey, operator, url } = server;
  const agent = await connect(server);
  await agent.call("create_payment", { idempotency_key: "one", amount_zar: "10", reference: agentKey });
  // Credentials where they do not belong, since failures are what gets logged.
  await fetch(`${url}/nowhere/${agentKey}?token=${operator.token}`);
  await fetch(server.mcpUrl, {
    method: "POST",
    headers: { authorization: `Bearer ${agentKey}` },
    body: operator.token,
  });
  await server.script.stop();

  const { stdout, stderr } = server.script;
  expect(stdout).toBe(`${JSON.stringify({ url, agent_key: agentKey, operator_token: operator.token })}\n`);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(agentKey).toMatch(/^rg_agent_sandbox_/);
  const { RANDGATE_SECRET } = parseEnv(readFileSync(path.join(server.state, ".dev.vars"), "utf8"));
  for (const credential of [agentKey, operator.token, RANDGATE_SECRET, "planted-in-a-flag"]) {
    expect(stderr).not.toContain(credential);
  }
});

test("without --json it prints a URL, a key, a line to paste and a sign-in link, which all work", async () => {
  const script = new Script(RANDGATE, ["dev", "--port", "0", "--state", scratchFolder()]);
  await script.printed(/Ctrl\+C/);
  const mcpUrl = await script.printed(/(?<=MCP URL +)\S+/);
  const agentKey = await script.printed(/(?<=Sandbox key +)\S+/);
  expect(script.stdout).toContain(
    `claude mcp add --transport http randgate ${mcpUrl} --header "Authorization: Bearer ${agentKey}"`,
  );
  expect(script.stdout + script.stderr).not.toContain("rg_operator_");
  expect(script.stdout).toContain("npm start -- --sample");

  const agent = await connect({ mcpUrl, agentKey });
  expect(await agent.call("whoami")).toMatchObject({ environment: "sandbox", access: "execute" });

  const inbox = new URL("/sandbox", mcpUrl);
  expect((await fetch(inbox)).status).toBe(401);
  const signedIn = await fetch(await script.printed(/http\S+sign-in\S+/), { redirect: "manual" });
  const cookie = signedIn.headers.get("set-cookie")?.split(";")[0] ?? "";
  expect(await (await fetch(inbox, { headers: { cookie } })).text()).toContain("Needs you");
  await script.stop();
});

test("a busy port is named, with what to do", async () => {
  const occupant = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void occupant.close());
  await once(occupant, "listening");
  const { port } = occupant.address() as AddressInfo;

  expect(await randgate("dev", "--port", String(port))).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(new RegExp(`^randgate: Port ${port} is in use.* --port \\d+\n$`)),
  });
});

test.for([
  { args: ["--port", "65536"], message: "from 0 to 65535" },
  { args: ["--var", "a secret without a name"], message: "--var takes NAME=VALUE" },
])("$args is refused", async ({ args, message }) => {
  const { code, stderr } = await randgate("dev", ...args);
  expect(code).toBe(2);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain("a secret");
});
