import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/local/node-runtime.ts";
import { CHROMIUM } from "../node/support/browser.ts";
import { scratchFolder, Script } from "../node/support/command.ts";

const DOCS = path.join(PACKAGE_ROOT, "docs");

test.skipIf(!CHROMIUM)(
  "the first hour can be followed, and gives the manual's pictures",
  { timeout: 300_000 },
  async () => {
    const [tsx, folder] = [createRequire(import.meta.url).resolve("tsx/cli"), scratchFolder()];
    const taken = await new Script(tsx, ["scripts/pictures.ts", folder], { cwd: PACKAGE_ROOT }).outcome();

    expect(taken).toMatchObject({ code: 0, stderr: "" });
    expect(readdirSync(folder)).toEqual(readdirSync(path.join(DOCS, "pictures")));
    const shown = readFileSync(path.join(DOCS, "owner", "first-hour.md"), "utf8").match(/[\w-]+\.png/g) ?? [];
    expect([...shown, "overview.png"].toSorted()).toEqual(readdirSync(folder));
  },
);
