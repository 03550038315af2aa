import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/local/node-runtime.ts";
import { scratchFolder, Script } from "../node/support/command.ts";
import { startServer } from "../node/support/server.ts";

function liveProcesses() {
  return execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat=,comm="], { encoding: "utf8" })
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, parent, state, ...name]) => ({ pid: Number(pid), parent: Number(parent), state, name: name.join(" ") }))
    .filter(({ state }) => state !== undefined && !state.startsWith("Z"));
}

function descendantsOf(pid: number | undefined, all = liveProcesses()): typeof all {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

async function expectStopToEndAll(script: Script, signal: NodeJS.Signals = "SIGTERM") {
  const family = descendantsOf(script.child.pid);
  expect(family.map(({ name }) => name).join()).toContain("workerd");

  script.child.kill(signal);
  const survivors = () => liveProcesses().filter(({ pid }) => family.some((member) => member.pid === pid));
  await expect.poll(survivors, { timeout: 30_000 }).toEqual([]);
}

test("SIGTERM ends it cleanly, and leaves no process behind", async () => {
  const { script } = await startServer();
  await expectStopToEndAll(script);
  expect(await script.ended).toBe(0);
});

test("killing it outright leaves no process behind", async () => {
  await expectStopToEndAll((await startServer()).script, "SIGKILL");
});

test.for(["SIGTERM", "SIGKILL"] as const)("%s to npm start leaves no process behind", async (signal, { skip }) => {
  const npm = process.env.npm_execpath ?? skip("Run this through npm");
  const args = ["start", "--", "--json", "--port", "0", "--state", scratchFolder()];
  const script = new Script(npm, args, { cwd: PACKAGE_ROOT });
  await script.printed(/agent_key/);
  await expectStopToEndAll(script, signal);
});

test("wrangler's local explorer, which needs no credential, is off", async () => {
  const { url } = await startServer();
  const response = await fetch(`${url}/cdn-cgi/local/explorer/api/workers/durable_objects/namespaces`);

  expect(response.status).toBe(404);
  expect(await response.text()).not.toContain("Ledger");
});
