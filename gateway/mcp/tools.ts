import type { Tool } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { Operation } from "../../core/contract/tools/operation.ts";
import type { Outcome, View } from "./server.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

// A result names its own fields, so to list them too would cost every conversation and tell the agent nothing.
const ANY_RESULT: Tool["outputSchema"] = {
  type: "object",
  properties: { status: { type: "string" } },
  required: ["status"],
};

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
    outputSchema: ANY_RESULT,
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

/** A result's top-level fields. Only `status` is required, because a `not_available` result has none of the others. */
export function outputSchema(output: z.ZodObject): Tool["outputSchema"] {
  const { properties = {} } = z.toJSONSchema(output, { unrepresentable: "any" });
  const fields = Object.entries(properties).map(([name, field]) => [name, outline(field as JsonSchema)] as const);
  const status = { type: "string" };
  return { type: "object", properties: { status, ...Object.fromEntries(fields) }, required: ["status"] };
}

function outline({ type }: JsonSchema): JsonSchema {
  if (type === "array") return { type, items: {} };
  return typeof type === "string" ? { type } : {};
}
