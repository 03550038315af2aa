// Installs the package outside the checkout in both ways, and uses each as its user would, on the Node that runs this.
// The git install is of the last commit. Between them the two cover hoisted and nested dependencies.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { modernNode, PACKAGE_ROOT } from "../cli/local/node-runtime.ts";

const QUICKLY = ["--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"];
const USE_LIBRARY = `
const catalog = gateway.buildCatalog({ openapi: "3.1.0", paths: { "/notes": { get: {} } } });
const factory = gateway.createServerFactory({ catalog, dispatch: ({ path }) => ({ status: 200, body: path }) });
const params = { name: "run_read", arguments: { operation: "get_notes" } };
const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
gateway.createHttpHandler({ factory })
  .fetch(new Request("http://localhost", { method: "POST", body }), { principal: { environment: "sandbox", access: "read", key_id: "k" } })
  .then((response) => response.text()).then(console.log);`;

const scratch = fs.mkdtempSync(path.join(tmpdir(), "randgate-installs-"));
const env = { ...process.env, XDG_CACHE_HOME: folder("cache") };

function folder(...parts: string[]): string {
  fs.mkdirSync(path.join(scratch, ...parts), { recursive: true });
  return path.join(scratch, ...parts);
}

async function run(cwd: string, file: string, args: string[], variables = {}, input = ""): Promise<string> {
  const running = promisify(execFile)(file, args, { cwd, env: { ...env, ...variables } });
  running.child.stdin?.end(input);
  return (await running).stdout;
}

async function checkTarball(): Promise<void> {
  const project = folder("project");
  const tarball = await run(PACKAGE_ROOT, "npm", ["pack", "--silent", "--pack-destination", scratch]);
  await run(project, "npm", ["install", "--prefix", project, ...QUICKLY, path.join(scratch, tarball.trim())]);
  await checkInstall("npm pack", project, path.join(project, "node_modules", ".bin", "randgate"));
}

async function checkGit(): Promise<void> {
  const prefix = folder("global");
  const url = `git+${pathToFileURL(PACKAGE_ROOT).href}`;
  await run(prefix, "npm", ["install", "--global", "--prefix", prefix, ...QUICKLY, url]);
  await checkInstall("git, global", path.join(prefix, "lib"), path.join(prefix, "bin", "randgate"));
}

/** `parent` holds the node_modules that the package went into. */
async function checkInstall(name: string, parent: string, randgate: string): Promise<void> {
  const listPackage = (): unknown => fs.readdirSync(path.join(parent, "node_modules", "randgate"));
  const before = listPackage();
  const home = folder(`home of ${name}`);
  await checkServer(home, randgate);
  assert.match(await run(home, randgate, ["demo"]), /add up to the cent/);
  const deploy = await run(home, "sh", ["-c", '"$0" deploy --dry-run 2>&1', randgate]);
  assert.match(deploy, /Total Upload/);
  await checkLibrary(parent);
  assert.deepEqual(listPackage(), before, "something was written inside the package");
  console.log(`Installed from ${name}: all works on Node ${process.versions.node}.`);
}

async function checkServer(home: string, randgate: string): Promise<void> {
  const dev = spawn(randgate, ["dev", "--json", "--port=0"], { cwd: home, env, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(dev, "close");
  try {
    const { value } = await createInterface(dev.stdout)[Symbol.asyncIterator]().next();
    assert.ok(value, "dev ended before it was ready");
    const { url, agent_key, operator_token } = JSON.parse(value);
    assert.ok(fs.existsSync(path.join(home, ".dev.vars")));
    assert.match(await (await fetch(url)).text(), /<html/, "the pages do not render");

    const whoami = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "whoami" } });
    const settings = { RANDGATE_BASE_URL: url, RANDGATE_AGENT_KEY: agent_key };
    assert.match(await run(home, randgate, ["bridge"], settings, whoami), /"environment":"sandbox"/);

    const chain = await fetch(`${url}/api/sandbox/audit`, { headers: { authorization: `Bearer ${operator_token}` } });
    fs.writeFileSync(path.join(home, "audit.jsonl"), await chain.text());
    assert.match(await run(home, randgate, ["verify", "audit.jsonl", "--json"]), /"valid": ?true/);
  } finally {
    dev.kill();
    await ended;
  }
}

async function checkLibrary(parent: string): Promise<void> {
  const imported = `import * as gateway from "randgate/gateway";${USE_LIBRARY}`;
  const required = `const gateway = require("randgate/gateway");${USE_LIBRARY}`;
  const files = { "use.mjs": imported, "use.cjs": required, "use.mts": imported, "use.cts": imported };
  for (const [file, text] of Object.entries(files)) fs.writeFileSync(path.join(parent, file), text);
  for (const file of ["use.mjs", "use.cjs"]) assert.match(await run(parent, "node", [file]), /"body":"\/notes"/);

  const tools = path.join(PACKAGE_ROOT, "node_modules");
  const options = ["--noEmit", "--strict", "--module", "node16", "--types", "node", "--typeRoots", `${tools}/@types`];
  await run(parent, path.join(tools, ".bin", "tsc"), [...options, "use.mts", "use.cts"]);
}

// On Node 20 the package would fetch the newer Node that the checkout has already.
if (modernNode() !== process.execPath) {
  fs.symlinkSync(path.resolve(modernNode(), "..", ".."), path.join(folder("cache", "randgate"), "node"));
}
const outcomes = await Promise.allSettled([checkTarball(), checkGit()]);
fs.rmSync(scratch, { recursive: true, force: true });
for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
