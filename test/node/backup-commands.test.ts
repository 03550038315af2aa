import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { generateX25519Identity } from "age-encryption";
import { beforeAll, expect, test } from "vitest";
import { newSetupSecret } from "../../core/deployment/deployment.ts";
import { Visitor } from "../visitor.ts";
import { scratchFolder, startRandgate } from "./support/command.ts";
import { serveOnLoopback } from "./support/loopback.ts";
import { type Server, startServer } from "./support/server.ts";

const REQUESTS = 500;
const [oldSecret, newSecret] = [newSetupSecret(Date.now()), newSetupSecret(Date.now())];
const folder = scratchFolder();
const file = path.join(folder, "books.backup");
let old: Server, fresh: Server, recoveryKey: string;

function run({ url, operator }: Server, args: string[], variables: object = {}) {
  const env = { RANDGATE_BASE_URL: url, RANDGATE_OPERATOR_TOKEN: operator.token, RANDGATE_RECOVERY_KEY: recoveryKey };
  return startRandgate(args, { env: { ...env, ...variables } }).outcome();
}

async function propose({ mcpUrl }: Server, key: string, index: number) {
  const input = { idempotency_key: `key-${index}`, amount_zar: index + 1, reference: `PRIVATE-${index}` };
  const response = await fetch(mcpUrl, {
    method: "POST",
    headers: { authorization: `Bearer ${key}`, accept: "application/json", "content-type": "application/json" },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "create_payment", arguments: input },
    }),
  });
  return JSON.parse(((await response.json()) as any).result.content[0].text);
}

/** A way to the server that breaks at the second request for a part. It notes each that it passes on. */
async function breakingOnce({ url }: Server, isPart: RegExp) {
  const parts: string[] = [];
  const origin = await serveOnLoopback(async (request, response) => {
    const { method, headers, url: address = "" } = request;
    const body = method === "GET" ? undefined : Buffer.from(await text(request.setEncoding("latin1")), "latin1");
    if (isPart.test(address) && parts.push(address) === 2) return void response.destroy();
    const answer = await fetch(url + address, {
      method,
      body,
      headers: { authorization: headers.authorization ?? "" },
    });
    response.statusCode = answer.status;
    response.end(await answer.text());
  });
  return { parts, variables: { RANDGATE_BASE_URL: origin } };
}

beforeAll(async () => {
  old = await startServer({ args: [`--var=RANDGATE_SETUP_SECRET=${oldSecret}`] });
  fresh = await startServer({ args: [`--var=RANDGATE_SETUP_SECRET=${newSecret}`] });
  await old.operator.send("PATCH", "/policy", { per_key: { open_intents: 1000, calls_per_minute: 10_000 } });
  for (let index = 0; index < REQUESTS; index++) await propose(old, old.agentKey, index);
}, 240_000);

test("backup goes on from where it broke off, and leaves one private file that shows nothing", async () => {
  writeFileSync(file, "the last backup");
  const { parts, variables } = await breakingOnce(old, /parts$/);
  const broken = await run(old, ["backup", file], variables);
  expect([broken.code, readFileSync(file, "utf8")]).toEqual([2, "the last backup"]);
  recoveryKey = /AGE-SECRET-KEY-\w+/.exec(broken.stderr)?.[0] ?? "";

  expect(await run(old, ["backup", file], variables)).toMatchObject({
    code: 0,
    stderr: expect.not.stringContaining("AGE-"),
  });
  const lines = readFileSync(file, "utf8").trimEnd().split("\n");
  expect(parts).toHaveLength(lines.length);
  expect(lines.map((line) => Buffer.from(line, "base64").toString("latin1")).join()).not.toContain("PRIVATE");
  expect([readdirSync(folder), statSync(file).mode & 0o777]).toEqual([["books.backup"], 0o600]);
  expect(await old.operator.send("GET", "/backups")).toHaveProperty("last_backup_at");
});

test("a file that is cut, altered or somebody else's changes nothing", async () => {
  const whole = readFileSync(file, "utf8");
  const [heading, first, second = "", ...rest] = whole.trimEnd().split("\n");
  const flipped = second.slice(0, 900) + (second[900] === "A" ? "B" : "A") + second.slice(901);
  const before = await fresh.operator.download("/audit");
  const damaged = path.join(scratchFolder(), "damaged");
  for (const [content, why] of [
    [[heading, first, second].join("\n"), "cut short"],
    [whole.slice(0, -20), "damaged"],
    [[heading, first, flipped, ...rest].join("\n"), "damaged in part 2"],
    [[heading, first, ...rest].join("\n"), "altered"],
    [`${whole}${first}\n`, "altered"],
    ["", "not a backup"],
  ] as const) {
    writeFileSync(damaged, content);
    expect(await run(fresh, ["restore", damaged])).toMatchObject({ code: 1, stderr: expect.stringContaining(why) });
  }
  const withKey = async (key: string) => (await run(fresh, ["restore", file], { RANDGATE_RECOVERY_KEY: key })).stderr;
  expect(await withKey(await generateX25519Identity())).toContain("does not open with this recovery key");
  expect(await withKey(recoveryKey.slice(0, -1))).toContain("not a whole recovery key");
  writeFileSync(damaged, whole.replaceAll("\n", "\r\n"));
  expect(await run(fresh, ["restore", damaged, "--check"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("is whole"),
  });
  expect(await fresh.operator.download("/audit")).toBe(before);
});

test("restore goes on from where it broke off, and the old keys and idempotency keys work", async () => {
  const { variables } = await breakingOnce(fresh, /restore$/);
  expect(await run(fresh, ["restore", file], variables)).toMatchObject({ code: 2 });
  for (const _ of ["goes on", "finds it done"])
    expect(await run(fresh, ["restore", file], variables)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("It is frozen"),
    });
  const [before, after] = [await propose(old, old.agentKey, 7), await propose(fresh, old.agentKey, 7)];
  expect(after).toMatchObject({ replayed: true, intent_id: before.intent_id });
  expect(await run(fresh, ["export", path.join(scratchFolder(), "chain.jsonl")])).toMatchObject({ code: 0 });
  expect(await run(old, ["restore", file])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("has been used"),
  });
});

test("production needs an owner's recovery key to back up, and the new owner link to restore", async () => {
  const saved = path.join(scratchFolder(), "production.backup");
  const backUp = () => run(old, ["backup", "-e", "production", saved]);
  expect(await backUp()).toMatchObject({ code: 1, stderr: expect.stringContaining("/production/backups") });
  expect(existsSync(saved)).toBe(false);
  const owner = new Visitor(old.url.replace("127.0.0.1", "localhost"));
  await owner.enrol(`/production/enrol?code=${oldSecret}`, "Naledi");
  const { copyable: RANDGATE_RECOVERY_KEY } = await owner.submit("/production/backups/recovery-key");
  expect(await backUp()).toMatchObject({ code: 0 });

  const restore = (RANDGATE_OWNER_LINK?: string) =>
    run(fresh, ["restore", saved], { RANDGATE_RECOVERY_KEY, RANDGATE_OWNER_LINK });
  expect(await restore()).toMatchObject({ code: 2, stderr: expect.stringContaining("RANDGATE_OWNER_LINK") });
  expect(await restore(oldSecret)).toMatchObject({ code: 1, stderr: expect.stringContaining("--owner-link") });
  expect(await restore(`${fresh.url}/production/enrol?code=${newSecret}`)).toMatchObject({ code: 0 });
  const exported = path.join(scratchFolder(), "chain.jsonl");
  await run(fresh, ["export", "-e", "production", exported]);
  expect(await run(fresh, ["verify", exported])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("RESTORED in entry"),
  });
});
