import type { OperationName } from "../../core/contract/tools/catalog.ts";
import type { Operation } from "../../core/contract/tools/operation.ts";
import type { Tier } from "../../core/values/access.ts";
import { compactTools } from "../../gateway/compact/compact-tools.ts";
import { compactView } from "../../gateway/compact/compact.ts";
import { Directory, type Entry } from "../../gateway/compact/directory.ts";
import type { View } from "../../gateway/mcp/server.ts";
import { outputSchema, toTool } from "../../gateway/mcp/tools.ts";
import type { AgentLink } from "./link.ts";

type Catalog = Record<OperationName, Operation>;

const directories = new WeakMap<Catalog, Directory>();

/** Randgate's own catalog behind the seven tools. The Ledger counts every call and records every refusal. */
export function compactViewOf(catalog: Catalog, link: Pick<AgentLink, "permitted" | "call" | "screen">): View {
  const directory = directories.get(catalog) ?? new Directory(Object.entries(catalog).map(toEntry));
  directories.set(catalog, directory);
  const tiersOf = (names: OperationName[]): Tier[] => names.map((name) => catalog[name].tier);

  return compactView(directory, {
    tiers: async () => tiersOf(await link.permitted()),
    async whoami(input) {
      const result = await link.call("whoami", input);
      if (result.status !== "ok") return result;
      const operations = result.tools as OperationName[];
      return { ...result, tools: compactTools(tiersOf(operations)).map(({ name }) => name), operations };
    },
    async browse({ tool, input }) {
      const result = await link.screen({ name: tool, rawInput: input });
      return result.status === "ok" ? new Set(result.operations as string[]) : result;
    },
    call: (operation, input) => link.call(operation as OperationName, input),
    refuse: ({ tool, operation, input }, { code, message, details }) =>
      link.screen({ name: operation ?? tool, rawInput: input, refusal: { code, message, details } }),
  });
}

function toEntry([name, operation]: [string, Operation]): Entry {
  const { title, toolset, tier, description, keywords } = operation;
  function details(): Record<string, unknown> {
    return { input_schema: toTool(name, operation).inputSchema, output_schema: outputSchema(operation.output) };
  }
  return { name, title, toolset, tier, description, keywords, details };
}
