// Writes the reference pages from the declarations that the server runs on. With --check it only compares.
import { readFileSync, writeFileSync } from "node:fs";
import * as z from "zod";
import type { OperatorAction } from "../core/contract/operator/action.ts";
import { OPERATOR_ACTIONS } from "../core/contract/operator/actions.ts";
import { CATALOG } from "../core/contract/tools/catalog.ts";
import type { Operation } from "../core/contract/tools/operation.ts";
import { ACCESS_NEEDED } from "../core/values/access.ts";
import { hasAuthority } from "../core/values/roles.ts";
import { MAX_SENT_LENGTH } from "../core/values/text.ts";
import { MAX_JSON_DEPTH, MAX_VALUES } from "../core/vocabulary/inputs.ts";
import { REASONS } from "../core/vocabulary/reason-codes.ts";
import { DEFAULT_SWITCHES, FAULTS, type Switches, switches } from "../core/vocabulary/sandbox.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

const code = (text: string | number | boolean): string => `\`${text}\``;
const codes = (names: string[]): string => names.map(code).join(", ");

function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function isRequired(schema: z.ZodObject, name: string): boolean {
  return !z.safeParse(schema.shape[name], undefined).success;
}

const argumentsOf = ({ input }: Operation): [string, JsonSchema][] =>
  Object.entries((z.toJSONSchema(input, { io: "input" }).properties ?? {}) as Record<string, JsonSchema>);

/** What its description leaves unsaid: the choices, the bounds, or the fields of a list's items. */
function valuesOf({ enum: values, minimum, maximum, maxLength, items }: JsonSchema): string | undefined {
  if (values) return codes(values.map(String));
  if (minimum !== undefined) return `${minimum}–${maximum}`;
  if (maxLength !== undefined) return `≤${maxLength}`;
  const { properties, required = [] } = (items ?? {}) as JsonSchema;
  if (!properties) return undefined;
  return code(
    `[{${Object.keys(properties)
      .map((name) => (required.includes(name) ? name : `${name}?`))
      .join(", ")}}]`,
  );
}

function argumentLine(tool: Operation, [name, property]: [string, JsonSchema]): string {
  const fallback = z.safeParse(tool.input.shape[name], undefined).data;
  const facts = [valuesOf(property), fallback !== undefined && `default ${code(JSON.stringify(fallback))}`].filter(
    Boolean,
  );
  return `- ${code(name)}${facts.length > 0 ? ` (${facts.join("; ")})` : ""}: ${property.description ?? ""}`;
}

const TOOLS: [string, Operation][] = Object.entries(CATALOG);
const ARGUMENT_LINES = TOOLS.flatMap(([, tool]) => argumentsOf(tool).map((each) => argumentLine(tool, each)));
/** An argument that three tools describe alike is described once, at the top. */
const isCommon = (line: string): boolean => ARGUMENT_LINES.filter((other) => other === line).length >= 3;
const INTENT_FIELDS = codes(Object.keys(CATALOG.get_intent.output.shape));

function toolSection([name, tool]: [string, Operation]): string {
  const inputs = argumentsOf(tool);
  const signature = inputs.map(([argument]) => (isRequired(tool.input, argument) ? argument : `${argument}?`));
  const returned = codes(Object.keys(tool.output.shape));
  return [
    `### ${name}`,
    `${code(`{${signature.join(", ")}}`)} (${tool.tier}: ${code(ACCESS_NEEDED[tool.tier])})`,
    tool.description,
    inputs
      .map((each) => argumentLine(tool, each))
      .filter((line) => !isCommon(line))
      .join("\n"),
    returned === INTENT_FIELDS ? "Returns an intent." : `Returns ${returned}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function toolsPage(): string[] {
  const toolsets = [...new Set(TOOLS.map(([, { toolset }]) => toolset))];
  return [
    "# Tools",
    `Each tool is under its toolset, with its arguments, its tier and the access that it needs. A result's \`status\` is \`ok\`, or it has a [reason code](reason-codes.md). [Intents and policy](../developer/intents.md) explains the rest.`,
    `\`?\` marks an optional argument, and ≤ its most characters. An unknown argument is refused, except \`toolCallId\` and \`wait_for_previous\`, which clients add. Here and in the [operator API](operator-api.md), a call may hold ${MAX_VALUES} values of ${MAX_SENT_LENGTH} characters, in 1 MB and ${MAX_JSON_DEPTH} levels.`,
    "These arguments are the same wherever a tool does not describe its own:",
    [...new Set(ARGUMENT_LINES.filter(isCommon))].join("\n"),
    `An intent has ${INTENT_FIELDS}.`,
    ...toolsets.flatMap((toolset) => [
      toolset === "always" ? "## In every toolset" : `## ${code(toolset)}`,
      ...TOOLS.filter(([, tool]) => tool.toolset === toolset).map(toolSection),
    ]),
  ];
}

function reasonsPage(): string[] {
  return [
    "# Reason codes",
    "A call that is not `ok` answers `{status, code, message, next_step}`. It may add `field`, `retry_at` (when waiting will help), `intent_id`, `state`, `approval_url`, `limit_zar`, `remaining_zar` and, for the lines of a run, `problems`. `refused` is an MCP tool error: it changes nothing, and its `receipt` names its [audit entry](audit.md#format). `not_available` means that Randgate could not answer.",
    "Codes are in the order in which a proposal is checked, each with the operator API's HTTP status. Those in italics are `not_available`.",
    Object.entries(REASONS)
      .map(
        ([name, { status, httpStatus, meaning }]) =>
          `- ${status === "refused" ? code(name) : `_${code(name)}_`} (${httpStatus}): ${meaning}`,
      )
      .join("\n"),
  ];
}

const TOKEN_MARK = "†";

function actionLine({ route, description, authority, only, input }: OperatorAction): string[] {
  if (route === undefined) return [];
  const inProduction = only !== "sandbox" && hasAuthority("production", "token", authority);
  const names = Object.keys(input.shape).filter((name) => !route.includes(`:${name}`));
  const fields = names.map((name) => (isRequired(input, name) ? name : `${name}?`)).join(", ");
  const isSpeltOut = fields !== "" && !description.startsWith("As the tool");
  const call = `${route.replaceAll(/:(\w+)/g, "{$1}")}${isSpeltOut ? ` {${fields}}` : ""}`;
  const does = only === "production" ? `${description} Not in the sandbox.` : description;
  return [`- ${code(call)}${inProduction ? TOKEN_MARK : ""} ${does}`];
}

function operatorPage(): string[] {
  const actions: OperatorAction[] = Object.values(OPERATOR_ACTIONS);
  return [
    "# Operator API",
    `JSON under \`/api/sandbox\` and \`/api/production\`, with \`Authorization: Bearer <operator token>\`. A wrong credential gets 401; other failures carry a [reason code](reason-codes.md). Fields go in the body or the query, and \`?\` marks an optional one. In production the token may make only the calls marked ${TOKEN_MARK}.`,
    'This freezes a local sandbox. The token is in `.dev.vars`, and `{"frozen": false}` lifts the freeze.',
    '```sh\ncurl -X PATCH http://127.0.0.1:8787/api/sandbox/policy \\\n  -H "Authorization: Bearer $RANDGATE_OPERATOR_TOKEN" -d \'{"frozen": true}\'\n```',
    "## Calls",
    [
      ...actions.flatMap(actionLine),
      "- `PUT /restore` Takes one decrypted part of a backup, for `randgate restore`. In production it needs the owner link too.",
      `- \`GET /audit\`${TOKEN_MARK} Streams the [audit chain](audit.md) as JSON Lines.`,
      `- \`GET /market/diagnosis\`${TOKEN_MARK} Fetches one quote from each [market source](market.md), past the cache, or says what failed.`,
      "- `POST /sign-in-link` Returns a link that signs a browser in to the sandbox's pages for 12 hours.",
    ].join("\n"),
    "## Sandbox faults",
    table(
      ["Fault", "Effect"],
      Object.entries(FAULTS).map(([name, effect]) => [code(name), effect]),
    ),
    "## Sandbox switches",
    "Each covers a point on which Stitch's documentation is silent. Recovery is tested with them on and off.",
    table(
      ["Switch", "Default", "Meaning"],
      Object.entries(switches.shape).map(([name, { description = "" }]) => [
        code(name),
        code(DEFAULT_SWITCHES[name as keyof Switches]),
        description,
      ]),
    ),
  ];
}

const PAGES = {
  "docs/reference/tools.md": toolsPage,
  "docs/reference/reason-codes.md": reasonsPage,
  "docs/reference/operator-api.md": operatorPage,
};

for (const [file, page] of Object.entries(PAGES)) {
  const text = `<!-- Written by \`npm run docs\`. Edit core/, not this file. -->\n\n${page().join("\n\n")}\n`;
  if (!process.argv.includes("--check")) writeFileSync(file, text);
  else if (readFileSync(file, "utf8") !== text) {
    console.error(`${file} is out of date. Run: npm run docs`);
    process.exitCode = 1;
  }
}
