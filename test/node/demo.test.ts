import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { RANDGATE, scratchFolder, Script } from "./support/command.ts";

const COLUMNS = 80;

test("the demo plays a month in an owner's words, and leaves no state behind", { timeout: 180_000 }, async () => {
  const [cwd, TMPDIR] = [scratchFolder(), scratchFolder()];
  const { code, stdout, stderr } = await new Script(RANDGATE, ["demo"], { cwd, env: { TMPDIR } }).outcome();

  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(/invented.*"unknown".*exactly 1 refund.*over your limit.*days late.*4 of 4.*intact/s);
  expect(stdout).toMatch(/R38\s360\.50 came in and R18\s310\.50 went out/);
  expect(stdout).not.toMatch(/intent|\brail|nonce|undefined|[A-Z]_[A-Z]|\d{10}/);
  expect(stdout.split("\n").filter((line) => line.length > COLUMNS)).toEqual([]);
  expect(readdirSync(cwd)).toEqual([]);
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith("randgate"))).toEqual([]);
});
