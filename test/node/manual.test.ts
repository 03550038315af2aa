import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/local/node-runtime.ts";

const read = (page: string) => readFileSync(path.join(PACKAGE_ROOT, page), "utf8");
const DOCS = readdirSync(path.join(PACKAGE_ROOT, "docs"), { recursive: true, encoding: "utf8" }).map(
  (file) => `docs/${file}`,
);
const MANUAL = ["README.md", ...DOCS.filter((file) => file.endsWith(".md"))];

const LINKS = [...MANUAL, "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md"].flatMap((page) =>
  [...read(page).matchAll(/(?:\]\(|src=")(?!https?:)([^)"#]*)(?:#([^)]*))?/g)].map(([, file, anchor]) => ({
    page,
    target: file ? path.posix.join(path.posix.dirname(page), file) : page,
    anchor,
  })),
);

function anchorsOf(page: string) {
  const headings = read(page).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link in the manual leads to a file and a heading that exist", () => {
  const broken = LINKS.filter(
    ({ target, anchor }) =>
      !existsSync(path.join(PACKAGE_ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test("the README leads to every page, and some page shows every picture", () => {
  const isReached = (file: string) =>
    LINKS.some(({ page, target }) => target === file && (page === "README.md" || !file.endsWith(".md")));
  expect(DOCS.filter((file) => path.extname(file) !== "" && !isReached(file))).toEqual([]);
});
