import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll, expect, test, vi } from "vitest";
import { PACKAGE_ROOT } from "../../cli/local/node-runtime.ts";
import { RAILS } from "../../providers/rails/accounts.ts";
import { scratchFolder, startRandgate } from "./support/command.ts";
import { serveOnLoopback } from "./support/loopback.ts";
import { type Server, startServer } from "./support/server.ts";

// The stand-ins are written for the tests in workerd, whose types are looser.
const { OzowStandIn } = await vi.importActual<any>("../workerd/rails/stand-ins/ozow.ts");
const ozow = new OzowStandIn();
let server: Server;

beforeAll(async () => {
  const origin = await serveOnLoopback(async (request, response) => {
    const { method, headers, url } = request;
    const answer = await ozow.fetch(`https://${ozow.hosts[0]}${url}`, { method, headers, body: await text(request) });
    response.writeHead(answer.status).end(await answer.text());
  });
  const variables = Object.entries({ ...ozow.variables, SANDBOX_OZOW_API_URL: `${origin}/v1` });
  server = await startServer({ args: variables.flatMap((pair) => ["--var", pair.join("=")]) });
});

const doctor = (...args: string[]) => startRandgate(["doctor", "--state", server.state, ...args]);

async function deliverWebhooks() {
  for (const sign of ozow.outbox.splice(0))
    await fetch(`${server.url}/webhooks/sandbox/ozow`, { method: "POST", ...sign() });
}

test("a person pays the link, and the trial refunds it, reports, and saves its transcript", async () => {
  const file = path.join(scratchFolder(), "trial.json");
  const script = doctor("--trial", "--wait", "90", "--transcript", file);
  const linkId = await vi.waitUntil(() => /ozow\.invalid\/(\S+)/.exec(script.stderr)?.[1], 60_000);
  ozow.pay(linkId);
  await deliverWebhooks();
  await vi.waitUntil(() => ozow.refunds.length > 0, 60_000);
  ozow.finishRefunds();
  await deliverWebhooks();

  const { code, stdout } = await script.outcome();
  expect([code, ozow.held().refunds]).toEqual([0, [400]]);
  expect(stdout).toMatch(
    /Ozow, at 127\.0\.0\.1[^]*unconfirmed points[^]*held +A cancelled request reads[^]*11 held, 0 failed/,
  );
  const transcript = readFileSync(file, "utf8");
  expect(JSON.parse(transcript)).toMatchObject([{ rail: "ozow" }]);
  expect(transcript).not.toContain(ozow.client.CLIENT_SECRET);
});

test("Ctrl+C cancels the link that was to be paid, and still reports", async () => {
  const script = doctor("--trial", "ozow", "--wait", "90");
  await vi.waitUntil(() => script.stderr.includes("Pay this link"), 60_000);
  expect([await script.stop("SIGINT"), ozow.requests.at(-1).isCancelled]).toEqual([0, true]);
  expect(script.stdout).toContain("Nobody paid the link in time");
});

test("with no terminal it waits for nobody, and a failed check is exit code 1", async () => {
  ozow.faults.push("server_error");
  const { code, stdout } = await doctor("--trial", "--json").outcome();
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { healthy: false, trials: [{ rail: "ozow" }] }]);
});

test("what it cannot do is refused before anything is made", async () => {
  const existing = path.join(scratchFolder(), "kept.json");
  writeFileSync(existing, "kept");
  const before = ozow.writes.length;
  for (const [args, cause] of [
    [["--trial", "--transcript", existing], "exists already"],
    [["--trial", "--transcript", path.join(existing, "below")], "ENOTDIR"],
    [["--trial", "nobank"], "Allowed choices"],
    [["--trial", "yoco"], "no test credentials for Yoco"],
    [["--wait", "5"], "need --trial"],
  ] as const) {
    expect(await doctor(...args).outcome()).toMatchObject({ stdout: "", stderr: expect.stringContaining(cause) });
  }
  expect([ozow.writes.length, readFileSync(existing, "utf8")]).toEqual([before, "kept"]);
});

test("each point that a trial reports on is in the manual", () => {
  const manual = readFileSync(path.join(PACKAGE_ROOT, "docs", "reference", "rails.md"), "utf8");
  const points = Object.values(RAILS).flatMap(({ unconfirmed = {} }) => Object.keys(unconfirmed));
  expect(points.filter((point) => !manual.includes(`| ${point}`))).toEqual([]);
});
