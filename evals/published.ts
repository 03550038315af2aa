import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { PACKAGE_ROOT } from "../cli/local/node-runtime.ts";
import { Failure } from "../cli/process/failure.ts";
import { headlineTable, markdown, operatorTable, type Table } from "./tables.ts";
import type { Outcome } from "./trial.ts";

const BLOCKS: Record<string, Record<string, (outcomes: Outcome[]) => Table>> = {
  "README.md": { headline: headlineTable },
  "docs/reference/evals.md": { scores: operatorTable },
};

export function withBlock(page: string, name: string, table: Table): string {
  const block = new RegExp(`(<!-- evals:${name}\\b.*?-->)[^]*?(<!-- /evals -->)`);
  if (!block.test(page)) throw new Failure(`The markers of the table "${name}" are missing.`);
  return page.replace(block, (_, start: string, end: string) => `${start}\n\n${markdown(table)}\n\n${end}`);
}

/** Gives the files whose tables differ from this run's, unless it is told to rewrite them. */
export function publish(outcomes: Outcome[], { write }: { write: boolean }): string[] {
  return Object.entries(BLOCKS).flatMap(([name, tables]) => {
    const file = path.join(PACKAGE_ROOT, name);
    const page = readFileSync(file, "utf8");
    const current = Object.entries(tables).reduce((text, [block, of]) => withBlock(text, block, of(outcomes)), page);
    if (write) writeFileSync(file, current);
    return write || current === page ? [] : [name];
  });
}
