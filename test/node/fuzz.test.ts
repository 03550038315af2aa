import { expect, test } from "vitest";
import { checkExport, exportOf } from "../fuzz/exports.ts";
import { checkUpload } from "../fuzz/properties.ts";
import { SEEDS } from "../fuzz/seeds.ts";
import { SHAPES } from "../fuzz/shapes.ts";
import { uploadOf } from "../fuzz/uploads.ts";
import { Random } from "../simulation/random.ts";
import { scratchFolder } from "./support/command.ts";

// A few of the seeds of `npm run fuzz`, without its caps.

const seedsUpTo = (last: number) => Array.from({ length: last }, (_, index) => index + 1);
const replay = (seed: number) => `npm run fuzz -- --seed ${seed}`;

test("the files that get damaged are good ones", async () => {
  const asking = [];
  for (const seed of SEEDS) if ((await checkUpload(seed, new Random(1), 0)) !== "ready") asking.push(seed.name);
  expect(asking).toEqual(["a list with a title, dates and a total", "Absa's payment file"]);
});

test("a damaged upload is refused with a cause, or every row is accounted for", async () => {
  for (const seed of seedsUpTo(1000).filter((each) => each % 5 !== 0))
    await expect(checkUpload(uploadOf(seed), new Random(seed), 4), replay(seed)).resolves.toBeTypeOf("string");
});

test("a damaged chain or backup is refused with a cause, or says what it said", async () => {
  const folder = scratchFolder();
  for (const seed of seedsUpTo(600).filter((each) => each % 20 === 0))
    await expect(checkExport(await exportOf(seed), folder), replay(seed)).resolves.toBeTypeOf("string");
});

test.each(SHAPES.filter(({ name }) => /^chain: (?:nested|a text|a field)/.test(name)))(
  "$name is refused",
  async (shape) => {
    const input = { name: shape.name, kind: "chain", content: Buffer.from(shape.make()) } as const;
    expect(await checkExport(input, scratchFolder())).toBe("refused");
  },
);
