import { cpSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { renderUnicodeCompact } from "uqr";
import { beforeAll, describe, expect, test } from "vitest";
import { OperatorClient } from "../../cli/client/operator-client.ts";
import { PACKAGE_ROOT } from "../../cli/local/node-runtime.ts";
import { newOperatorToken, newSecret } from "../../core/values/credentials.ts";
import { Cloudflare, deployedCode } from "../node/support/cloudflare.ts";
import { scratchFolder, startRandgate } from "../node/support/command.ts";

const PARTS = ["bin", "cli", "core", "durable-objects", "gateway", "providers", "worker"];
const FILES = ["package.json", "tsconfig.json", "wrangler.toml"];

const cloudflare = new Cloudflare();
const userFolder = scratchFolder();
const installed = path.join(scratchFolder(), "node_modules", "randgate");
const file = path.join(installed, "bin", "randgate.js");
let untouched: object;
let first: { code: number | null; stdout: string; stderr: string };

function snapshot() {
  const names = [".", ...FILES, ...PARTS];
  return names.map((name) => [name, statSync(path.join(installed, name)).mtimeMs]);
}

const changes = (standIn: Cloudflare) => standIn.calls.filter(({ args }) => args[0] === "deploy" || args[1] === "bulk");

beforeAll(async () => {
  for (const name of [...PARTS, ...FILES]) {
    cpSync(path.join(PACKAGE_ROOT, name), path.join(installed, name), { recursive: true });
  }
  symlinkSync(path.join(PACKAGE_ROOT, "node_modules"), path.join(installed, "node_modules"));
  untouched = snapshot();
  first = await cloudflare.deploy([], { file, cwd: userFolder, env: { NODE_ENV: "development" } });
});

describe("the first deploy, from an installed package", () => {
  test("prints the MCP URLs, and a token and an owner link that work", async () => {
    expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining(`${cloudflare.origin}/mcp/production`) });
    expect(first.stdout).toContain("--set PRODUCTION_STITCH_CLIENT_ID");
    const operator = new OperatorClient(cloudflare.origin, /rg_operator_\w+/.exec(first.stdout)?.[0] ?? "");
    expect(await operator.send("GET", "/status")).toMatchObject({ rail: "sandbox" });
    const page = await fetch(/http\S+enrol\S+/.exec(first.stdout)?.[0] ?? "");
    expect(await page.text()).toContain("Become the owner");
  });

  test("shows the owner link as a QR code too, but only in a terminal", async () => {
    const NODE_OPTIONS = "--import=data:text/javascript,process.stdout.isTTY=true";
    const { stdout } = await new Cloudflare().deploy([], { env: { NODE_OPTIONS } });
    const code = renderUnicodeCompact(/http\S+enrol\S+/.exec(stdout)?.[0] ?? "", { border: 2 });
    expect(stripVTControlCharacters(stdout)).toContain(code.replaceAll(/^/gm, "  "));
    expect(first.stdout).not.toContain("█");
  });

  test("uploads a Worker that warms up as it starts, whatever NODE_ENV the shell has", () => {
    expect(deployedCode().includes("warm-up.invalid")).toBe(true);
  });

  test("puts no secret on a command line or the disk, and never shows the deployment secret", () => {
    const commandLines = JSON.stringify(cloudflare.calls.map(({ args }) => args));
    expect(
      Object.values(cloudflare.secrets ?? {}).map((value) => (commandLines + first.stderr).includes(value)),
    ).toEqual([false, false, false]);
    expect(first.stdout).not.toContain(cloudflare.secrets?.RANDGATE_SECRET);
    const [{ secretsFile }] = changes(cloudflare) as [any];
    expect([secretsFile.mode, existsSync(path.dirname(secretsFile.path))]).toEqual([0o600, false]);
    expect(readdirSync(userFolder, { recursive: true })).toEqual([".wrangler"]);
  });

  test("writes nothing in the package, and nor does a dry run of real wrangler", async () => {
    const dryRun = await startRandgate(["deploy", "--dry-run"], { file }).outcome();
    expect(dryRun).toMatchObject({ code: 0, stderr: expect.stringContaining("env.OAUTH_KV") });
    expect(snapshot()).toEqual(untouched);
  });
});

describe("a later deploy", () => {
  test("from another machine changes no secret, prints none, and keeps the data", async () => {
    const { id } = (await cloudflare.operator("sandbox").send("POST", "/keys", { name: "Kept" })) as any;
    const before = cloudflare.secrets;
    const { code, stdout, stderr } = await cloudflare.deploy();
    expect([code, cloudflare.secrets, changes(cloudflare).at(-1)?.input]).toEqual([0, before, undefined]);
    expect(stdout + stderr).not.toMatch(/rg_(operator|setup)_/);
    expect(await cloudflare.operator("sandbox").send("GET", "/keys")).toMatchObject({ items: [{ id }] });
  });

  test("makes a new owner link only when that is confirmed, and the old one then fails", async () => {
    const before = cloudflare.secrets;
    const unconfirmed = await cloudflare.deploy(["--owner-link"]);
    expect(unconfirmed).toMatchObject({ code: 2, stderr: expect.stringMatching(/freezes production[^]*--yes/) });
    expect(cloudflare.secrets).toEqual(before);

    const printed = JSON.parse((await cloudflare.deploy(["--owner-link", "--yes", "--json"])).stdout);
    expect(Object.keys(printed)).toEqual(["url", "mcp_urls", "owner_link"]);
    expect({ ...cloudflare.secrets, RANDGATE_SETUP_SECRET: before?.RANDGATE_SETUP_SECRET }).toEqual(before);
    expect(await (await fetch(printed.owner_link)).text()).toContain("Become the owner");
    expect(await (await fetch(/http\S+enrol\S+/.exec(first.stdout)?.[0] ?? "")).text()).toContain("is wrong");
  });

  test("replaces the token when asked", async () => {
    const old = cloudflare.operator("production");
    const { operator_token } = JSON.parse((await cloudflare.deploy(["--new-token", "--json"])).stdout);
    await expect(old.send("GET", "/status")).rejects.toThrow("did not accept");
    expect(await new OperatorClient(cloudflare.origin, operator_token).send("GET", "/keys")).toMatchObject({
      items: [{ name: "Kept" }],
    });
  });

  test("adds rail credentials from the environment, and then names the webhook", async () => {
    const env = { PRODUCTION_STITCH_CLIENT_ID: "synthetic-id", PRODUCTION_STITCH_CLIENT_SECRET: " a$HOME'b\"c \n" };
    const { stdout, stderr } = await cloudflare.deploy(["--set", ...Object.keys(env), "--url=Pay.Example.test/"], {
      env,
    });
    expect(cloudflare.secrets).toMatchObject({ PRODUCTION_STITCH_CLIENT_SECRET: "a$HOME'b\"c" });
    expect(await cloudflare.operator("production").send("GET", "/status")).toMatchObject({ rail: "stitch" });
    expect(stdout).toContain("https://pay.example.test/webhooks/production/stitch");
    expect(stdout).toMatch(/https:\/\/pay.example.test\/return\/production is on its allow-list/);
    expect(stdout + stderr).not.toContain("a$HOME");
  });
});

test.each([
  ["the network fails", { code: 1, stderr: "fetch failed" }],
  ["another thing is not found", { code: 1, stderr: "Account not found. [code: 7003]" }],
  ["the answer is empty", {}],
  ["the answer is not a list", { stdout: "{}" }],
])("nothing is deployed when listing secrets and %s", async (_, answer) => {
  const standIn = new Cloudflare();
  standIn.tap = async ({ args }, usual) => (args[1] === "list" ? answer : usual());
  expect(await standIn.deploy()).toMatchObject({ code: 2, stderr: expect.stringContaining("could not be listed") });
  expect(changes(standIn)).toEqual([]);
});

test("a Worker with no deployment secret among its secrets gets one only with --adopt", async () => {
  const standIn = new Cloudflare();
  standIn.secrets = { EODHD_API_TOKEN: "synthetic" };
  expect(await standIn.deploy(["--yes"])).toMatchObject({ code: 2, stderr: expect.stringContaining("plain variable") });
  expect(changes(standIn)).toEqual([]);
  expect(await standIn.deploy(["--adopt"])).toMatchObject({ code: 0 });
  const adopted = standIn.secrets;
  expect(Object.keys(adopted)).toHaveLength(4);
  await standIn.deploy(["--adopt"]);
  expect(standIn.secrets).toEqual(adopted);
});

test("a deploy that fails or is declined shows no secret, and says how to get them", async () => {
  for (const answer of [{ code: 1 }, { record: { type: "deploy", version_id: null } }]) {
    const standIn = new Cloudflare();
    standIn.tap = async ({ args }, usual) => (args[0] === "deploy" ? answer : usual());
    expect(await standIn.deploy()).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining("--new-token --owner-link"),
    });
  }
});

describe("on a new account", () => {
  const failure = (code: number | undefined, message: string) => ({
    code: 1,
    record: { type: "command-failed", code, message },
  });
  const unverified = failure(10_034, "A request to the Cloudflare API failed.");
  const noSubdomain = failure(undefined, "You can either deploy to routes, or register a workers.dev subdomain here:");

  test.each([
    ["deploy", unverified, "email address is not verified"],
    ["deploy", noSubdomain, "has no workers.dev subdomain"],
    ["secret", { code: 1, stderr: "You need to verify your email [code: 10034]" }, "email address is not verified"],
  ])("a failed %s names its cause (%#)", async (command, answer, cause) => {
    const standIn = new Cloudflare();
    standIn.tap = async ({ args }, usual) => (args[0] === command ? answer : usual());
    expect(await standIn.deploy()).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
  });

  test.each([[[]], [["--json"]]])("a failure after the upload loses no secret, with %j", async (options) => {
    const standIn = new Cloudflare();
    standIn.tap = async ({ args }, usual) => (args[0] === "deploy" ? usual().then(() => unverified) : usual());
    const { code, stdout, stderr } = await standIn.deploy(options);
    const { RANDGATE_SECRET, RANDGATE_OPERATOR_TOKEN, RANDGATE_SETUP_SECRET } = standIn.secrets ?? {};
    expect([code, stderr]).toEqual([2, expect.stringContaining("email address is not verified")]);
    expect(stdout).toContain(RANDGATE_OPERATOR_TOKEN);
    expect(stdout).toContain(`/production/enrol?code=${RANDGATE_SETUP_SECRET}`);
    expect(stdout + stderr).not.toContain(RANDGATE_SECRET);
  });
});

test("an interrupted deploy leaves no file of secrets", async () => {
  const standIn = new Cloudflare();
  standIn.tap = async ({ args }, usual) => (args[0] === "deploy" ? script.stop("SIGINT").then(() => ({})) : usual());
  const script = await standIn.start();
  expect(await script.outcome()).toMatchObject({ code: 2, stderr: expect.stringContaining("Interrupted") });
  expect(existsSync(changes(standIn)[0]?.secretsFile?.path ?? ".")).toBe(false);
});

test("with several accounts one must be named, and every call goes to that account and Worker", async () => {
  const standIn = new Cloudflare();
  standIn.accounts.push({ id: "account-2", name: "Other" });
  expect(await standIn.deploy()).toMatchObject({ code: 2, stderr: expect.stringContaining("account-2 (Other)") });
  standIn.calls.length = 0;
  await standIn.deploy(["--name", "till-2"], { env: { CLOUDFLARE_ACCOUNT_ID: "account-2" } });
  expect(standIn.calls.map(({ account, worker }) => `${account} ${worker}`)).toEqual(Array(3).fill("account-2 till-2"));
});

test("with no login and no terminal, it says what to set", async () => {
  const standIn = new Cloudflare();
  standIn.tap = async () => ({ code: 1, stdout: '{"loggedIn":false}' });
  expect(await standIn.deploy()).toMatchObject({ code: 2, stderr: expect.stringContaining("CLOUDFLARE_API_TOKEN") });
});

test.each([
  [["--set", "PRODUCTION_STITCH_CLIENT_SECRET=planted"], {}, "only names"],
  [["--set", "PRODUCTION_STITCH_CLIENT_SECRET"], {}, "no value"],
  [["--set", "RANDGATE_SECRET"], { RANDGATE_SECRET: "planted" }, "cannot change"],
  [["--set", "PRODUCTION_STICH_CLIENT_ID"], { PRODUCTION_STICH_CLIENT_ID: "planted" }, "no setting"],
  [["--set", "OAUTH_KV"], { OAUTH_KV: "planted" }, "no setting"],
  [["--new-token"], { TF_BUILD: "True" }, "creates no secrets"],
  [["--name", 'a"\nb'], {}, "--name takes"],
  [["--rotate-secret"], {}, "RANDGATE_OPERATOR_TOKEN is not set"],
  [["--new-token"], {}, "no Worker of that name"],
  [["--new-token"], { CI: "true" }, "creates no secrets"],
  [["--owner-link", "--yes"], { WORKERS_CI: "1" }, "creates no secrets"],
])("%j with %j changes nothing", async (args, env, cause) => {
  const standIn = new Cloudflare();
  const { code, stderr } = await standIn.deploy(args, { env });
  expect([code, stderr, changes(standIn)]).toEqual([2, expect.stringContaining(cause), []]);
  expect(stderr).not.toContain("planted");
});

test("a hosted build creates and prints no secret, and its owner enrols with their own", async () => {
  const standIn = new Cloudflare();
  const chosen = {
    RANDGATE_SECRET: newSecret(),
    RANDGATE_OPERATOR_TOKEN: newOperatorToken(),
    RANDGATE_SETUP_SECRET: newSecret(),
  };
  standIn.secrets = chosen;
  const record = path.join(scratchFolder(), "output.json");
  const { code, stdout, stderr } = await standIn.deploy([], {
    env: { WORKERS_CI: "1", WRANGLER_OUTPUT_FILE_PATH: record },
  });
  expect([code, standIn.secrets, standIn.calls.length]).toEqual([0, chosen, 1]);
  expect(stdout + stderr).not.toMatch(/[0-9a-f]{32}/);
  expect(stdout).toContain(`${standIn.origin}/production/enrol and enter`);
  expect(readFileSync(record, "utf8")).toContain(standIn.origin);
  const page = await fetch(`${standIn.origin}/production/enrol?code=${chosen.RANDGATE_SETUP_SECRET}`);
  expect(await page.text()).toContain("Become the owner");
});
