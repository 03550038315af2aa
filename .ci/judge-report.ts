// Reads vitest's JSON reports, fails on a skip that has no excuse, and prints the failures and the totals last.
import { readFileSync } from "node:fs";
import path from "node:path";
import type { JsonTestResults } from "vitest/node";
import { outsideData } from "../test/outside-data.ts";

const reports = process.argv.slice(2).map((file): JsonTestResults => JSON.parse(readFileSync(file, "utf8")));
const files = reports.flatMap(({ testResults }) => testResults);
const tests = files.flatMap(({ name, assertionResults }) =>
  assertionResults.map((test) => ({ ...test, file: path.relative(".", name) })),
);
const passed = tests.filter(({ status }) => status === "passed");
const failed = tests.filter(({ status }) => status === "failed");
const skipped = tests.filter(({ status }) => status !== "passed" && status !== "failed");
// A file that fails to load, or in its set-up, has no failed test of its own.
const brokenFiles = files.filter(
  ({ status, assertionResults }) => status === "failed" && assertionResults.every((test) => test.status !== "failed"),
);

const excusedFiles = [
  !outsideData("vectors") && "test/workerd/vectors.test.ts",
  !outsideData("openapi") && "test/node/gateway/paystack.test.ts",
  !(outsideData("openapi") && outsideData("paystack")) && "test/workerd/rails/paystack-wire.test.ts",
  !outsideData("run-files") && "test/node/run-file-samples.test.ts",
  !outsideData("files") && "test/node/import-samples.test.ts",
  !outsideData("market") && "test/node/market-recorded.test.ts",
];
const unexcused = skipped.filter(({ file }) => !excusedFiles.includes(file));
for (const { file, fullName } of unexcused) console.log(`Must not skip: ${file} > ${fullName}`);

for (const { file, fullName, failureMessages } of failed)
  console.log(`Failed: ${file} > ${fullName}\n  ${failureMessages?.[0]?.slice(0, 500)}`);
for (const { name, message } of brokenFiles) console.log(`Failed: ${path.relative(".", name)}\n  ${message}`);

console.log(`${passed.length} passed, ${failed.length + brokenFiles.length} failed, ${skipped.length} skipped`);
if (reports.some(({ success }) => !success) || passed.length === 0 || unexcused.length > 0) process.exitCode = 1;
