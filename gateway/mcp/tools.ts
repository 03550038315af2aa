import type { Tool } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { Operation } from "../../core/contract/tools/operation.ts";
import type { Outcome, View } from "./server.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

const MOST_OUTPUT_FIELDS = 2;

// Building JSON Schema is the dearest part of a request, so each tool is built once.
const built = new WeakMap<Operation, Tool>();

/** Each operation as a tool of its own. The gateway lists and forwards; the host decides. */
export function namedView<Name extends string>(
  catalog: Record<Name, Operation>,
  host: { permitted(): Promise<readonly Name[]>; call(operation: Name, input: unknown): Promise<Outcome> },
): View {
  return {
    list: async () => (await host.permitted()).map((name) => toTool(name, catalog[name])),
    has: (tool) => Object.hasOwn(catalog, tool),
    call: (tool, input) => host.call(tool as Name, input),
  };
}

export function toTool(name: string, operation: Operation): Tool {
  const { title, description, tier, toolset } = operation;
  const tool = built.get(operation) ?? {
    name,
    title,
    description,
    inputSchema: inputSchema(operation.input),
    outputSchema: outputSchema(operation.output),
    annotations: {
      readOnlyHint: tier === "read",
      destructiveHint: tier === "destructive",
      // Every write carries an idempotency key or names the one thing that it acts on. A read needs no such hint.
      ...(tier !== "read" && { idempotentHint: true }),
      openWorldHint: tier === "destructive" || toolset === "market",
    },
  };
  built.set(operation, tool);
  return tool;
}

/** Without the `$schema` marker, which has broken several clients, or the news that text may not be empty. */
export function inputSchema(input: z.ZodObject): Tool["inputSchema"] {
  const { properties = {} } = z.toJSONSchema(input, {
    io: "input",
    override: ({ jsonSchema }) => {
      if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
    },
  });
  const required = Object.entries(input.shape)
    .filter(([, field]) => !z.safeParse(field, undefined).success)
    .map(([name]) => name);
  return { type: "object", properties, required, additionalProperties: false } as Tool["inputSchema"];
}

/**
 * To keep the tool list small: only the first few top-level fields that every result has. Only `status` is required, because
 * clients also check a `not_available` result against this.
 */
function outputSchema(output: z.ZodObject): Tool["outputSchema"] {
  const { properties = {}, required = [] } = z.toJSONSchema(output, { unrepresentable: "any" });
  const fields = Object.entries(properties)
    .map(([name, field]) => [name, outline(field as JsonSchema)] as const)
    .filter(([name]) => required.includes(name))
    .slice(0, MOST_OUTPUT_FIELDS);
  const status = { type: "string" };
  return { type: "object", properties: { status, ...Object.fromEntries(fields) }, required: ["status"] };
}

function outline({ type }: JsonSchema): JsonSchema {
  if (type === "array") return { type, items: {} };
  return typeof type === "string" ? { type } : {};
}
