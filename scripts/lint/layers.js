// A lint rule for the folders inside each top-level one. .oxlintrc.json has the directions between those.
import path from "node:path";

/**
 * A folder may import only what is listed after it. "*" stands for all other folders, which reach each other only
 * through an index.ts, so that `import/no-cycle` sees any circle. A loose file is wiring: it may import anything, and
 * a folder beside it may import it only if it is listed.
 * @type {Record<string, string[]>}
 */
const LAYERS = {
  core: [
    "payouts",
    "statements",
    "invoices",
    "mandates",
    "contract",
    "deployment",
    "files",
    "books",
    "market",
    "audit",
    "policy",
    "vocabulary",
    "privacy",
    "values",
  ],
  "core/contract": ["operator", "tools"],
  "core/payouts": ["bills", "rules", "row-day.ts", "pay-day.ts", "settles.ts"],
  providers: ["rails", "market", "notifications", "http"],
  "providers/rails": ["trial", "accounts.ts", "*", "shared", "contract"],
  "durable-objects": ["ledger", "market-feed", "sandbox-rail", "witness", "migrate.ts", "bindings.ts"],
  "durable-objects/ledger": ["calls", "features", "access", "lifecycle", "records", "kernel", "migrations", "rpc.ts"],
  "durable-objects/ledger/features": ["*", "feature.ts"],
  "durable-objects/ledger/features/mandates": [
    "collections",
    "groups.ts",
    "all-matches.ts",
    "rail.ts",
    "store.ts",
    "schema.ts",
  ],
  gateway: ["library", "compact", "mcp", "words.ts"],
  "gateway/library": ["openapi", "api"],
  "durable-objects/ledger/features/payouts": [
    "runs",
    "payees",
    "add-payee.ts",
    "create-payout.ts",
    "repeats.ts",
    "settled.ts",
    "waiting.ts",
    "schema.ts",
  ],
  worker: ["routes", "pages", "agents", "oauth", "market", "http"],
  "worker/pages": ["*", "parts"],
  cli: ["commands", "bridge", "demo", "deploy", "dev", "backups", "exports", "client", "local", "process"],
};

const ROOT = path.resolve(import.meta.dirname, "../..");

/** @param {string} file */
function fromRoot(file) {
  return path.relative(ROOT, file).replaceAll(path.sep, "/");
}

/**
 * Why one file may not import another, if it may not. Both paths are from the root.
 * @param {string} importer
 * @param {string} imported
 */
function whyNot(importer, imported) {
  const [from, to] = [importer.split("/"), imported.split("/")];
  const depth = from.findIndex((name, index) => name !== to[index]);
  if (depth < 1 || depth === from.length - 1) return undefined;

  const parent = from.slice(0, depth).join("/");
  const layers = LAYERS[parent] ?? [];
  const rankOf = (name = "") => layers.indexOf(layers.includes(name) || name.includes(".") ? name : "*");
  const [own, other] = [rankOf(from[depth]), rankOf(to[depth])];
  if (own >= 0 && own < other) return undefined;
  if (own < 0 || own !== other) return `In ${parent}/, ${from[depth]}/ may not import ${to[depth]}.`;
  return to.slice(depth + 1).join("/") === "index.ts" ? undefined : `Import ${to[depth]}/ only through its index.ts.`;
}

/** @param {{ filename: string, report(problem: { node: object, message: string }): void }} context */
function create(context) {
  /** @param {{ source?: { value?: string } }} node */
  const check = ({ source }) => {
    if (!source?.value?.startsWith(".")) return;
    const imported = path.resolve(path.dirname(context.filename), source.value);
    const why = whyNot(fromRoot(context.filename), fromRoot(imported));
    if (why) context.report({ node: source, message: `${why} See scripts/lint/layers.js.` });
  };
  return {
    ImportDeclaration: check,
    ImportExpression: check,
    ExportNamedDeclaration: check,
    ExportAllDeclaration: check,
  };
}

export default { meta: { name: "randgate" }, rules: { layers: { create } } };
