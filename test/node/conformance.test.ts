import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/local/node-runtime.ts";
import { startAuthorizingProxy } from "./support/authorizing-proxy.ts";
import { Script } from "./support/command.ts";
import { startServer } from "./support/server.ts";

const SUITE = path.join(PACKAGE_ROOT, "node_modules", "@modelcontextprotocol", "conformance", "dist", "index.js");
const EXPECTED_FAILURES = path.join(import.meta.dirname, "conformance-expected-failures.yml");

let url: string;
beforeAll(async () => {
  const proxy = await startAuthorizingProxy(await startServer());
  url = proxy.url;
  return proxy.close;
});

// The other scenarios are about sessions, extensions, or the suite's own tools, prompts and resources.
test.for([
  ["2026-07-28", "server-stateless"],
  ["2026-07-28", "tools-list"],
  ["2026-07-28", "caching"],
  ["2026-07-28", "http-header-validation"],
  ["2026-07-28", "dns-rebinding-protection"],
  ["2026-07-28", "server-sse-multiple-streams"],
  ["2025-11-25", "server-initialize"],
  ["2025-11-25", "ping"],
  ["2025-11-25", "tools-list"],
  ["2025-11-25", "prompts-list"],
  ["2025-11-25", "dns-rebinding-protection"],
])("protocol %s: %s", async ([version, scenario]) => {
  const { code, stdout, stderr } = await new Script(SUITE, [
    "server",
    `--url=${url}`,
    `--scenario=${scenario}`,
    `--spec-version=${version}`,
    `--expected-failures=${EXPECTED_FAILURES}`,
  ]).outcome();

  const report = stripVTControlCharacters(stdout + stderr);
  const failures = report.split("\n").filter((line) => /FAILURE|Error|[✗✓]/.test(line));
  expect(code, failures.join("\n")).toBe(0);
  // A scenario that checks nothing also exits with 0.
  expect(report).toMatch(/Passed: [1-9]/);
});
