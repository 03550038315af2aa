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

function describeType({ type, enum: values, minimum, maximum, maxLength }: JsonSchema): string {
  if (values) return codes(values.map(String));
  if (minimum !== undefined) return `${minimum} to ${maximum}`;
  return maxLength === undefined ? String(type) : `up to ${maxLength} characters`;
}

function toolSection([name, tool]: [string, Operation]): string {
  const { properties = {} } = z.toJSONSchema(tool.input, { io: "input" });
  const rows = Object.entries(properties as Record<string, JsonSchema>).map(([argument, property]) => {
    const fallback = z.safeParse(tool.input.shape[argument], undefined).data;
    const need = fallback === undefined ? "optional" : `default ${code(JSON.stringify(fallback))}`;
    const presence = isRequired(tool.input, argument) ? "required" : need;
    return [code(argument), presence, describeType(property), property.description ?? ""];
  });
  return [
    `## ${name}`,
    tool.description,
    rows.length === 0 ? "No arguments." : table(["Argument", "Presence", "Values", "Meaning"], rows),
    `Returns ${codes(Object.keys(tool.output.shape))}.`,
  ].join("\n\n");
}

function toolsPage(): string[] {
  const tools: [string, Operation][] = Object.entries(CATALOG);
  return [
    "# Tools",
    "Each result is one JSON object whose `status` is `ok`, `not_available` or `refused`; the last two carry a [reason code](reason-codes.md). [Payments](payments.md) explains amounts, intents and limits. An unknown argument is refused by name (except `toolCallId` and `wait_for_previous`, which clients add), and `null` leaves an optional one out.",
    `A call is measured before anything in it is read. Any one value may be ${MAX_SENT_LENGTH} characters as sent; a shorter limit below counts what is left without padding and invisible characters. A call may hold ${MAX_VALUES} values in all. An object or a list that is sent as JSON text may be ${MAX_JSON_DEPTH} levels deep. The [operator API](operator-api.md) has the same limits.`,
    table(
      ["Tool", "Toolset", "Tier", "Access needed"],
      tools.map(([name, { toolset, tier }]) => [`[${name}](#${name})`, toolset, tier, ACCESS_NEEDED[tier]]),
    ),
    ...tools.map(toolSection),
  ];
}

function reasonsPage(): string[] {
  return [
    "# Reason codes",
    "A call that is not `ok` answers `{status, code, message, next_step}`. It may add `field`, `retry_at` (when waiting will help), `intent_id`, `state`, `approval_url`, `limit_zar`, `remaining_zar` and, for the lines of a run, `problems`. `refused` is an MCP tool error: it changes nothing, and its `receipt` names its [audit entry](audit.md#format). `not_available` means that Randgate could not answer.",
    "Codes are listed in the order in which a proposal is checked. HTTP is the operator API's status.",
    table(
      ["Code", "Status", "HTTP", "Meaning", "Next step"],
      Object.entries(REASONS).map(([name, { status, httpStatus, meaning, nextStep }]) => [
        code(name),
        status,
        String(httpStatus),
        meaning,
        nextStep,
      ]),
    ),
  ];
}

function actionRow({
  route = "",
  description,
  authority,
  only,
  input,
}: Omit<OperatorAction, "route"> & { route?: string }): string[] {
  const inProduction = only !== "sandbox" && hasAuthority("production", "token", authority);
  const names = Object.keys(input.shape).filter((name) => !route.includes(`:${name}`));
  const fields = codes(names.map((name) => (isRequired(input, name) ? name : `${name}?`)));
  const does = only === "production" ? `${description} Not in the sandbox.` : description;
  return [code(route.replaceAll(/:(\w+)/g, "{$1}")), fields, does, inProduction ? "yes" : "no"];
}

function operatorPage(): string[] {
  return [
    "# Operator API",
    "JSON under `/api/sandbox` and `/api/production`, with `Authorization: Bearer <operator token>`. A wrong credential gets 401; other failures carry a [reason code](reason-codes.md). Fields go in the body or the query, and `?` marks an optional one. The last column says whether the token may make the call in production.",
    'This freezes a local sandbox. The token is in `.dev.vars`, and `{"frozen": false}` lifts the freeze.',
    '```sh\ncurl -X PATCH http://127.0.0.1:8787/api/sandbox/policy \\\n  -H "Authorization: Bearer $RANDGATE_OPERATOR_TOKEN" -d \'{"frozen": true}\'\n```',
    table(
      ["Call", "Fields", "Does", "In production"],
      [
        ...Object.values(OPERATOR_ACTIONS)
          .filter((action) => "route" in action)
          .map(actionRow),
        [
          "`PUT /restore`",
          "",
          "Takes one decrypted part of a [backup](backup.md), for `randgate restore`.",
          "with the owner link",
        ],
        ["`GET /audit`", "", "Streams the [audit chain](audit.md) as JSON Lines.", "yes"],
        [
          "`GET /market/diagnosis`",
          "",
          "Fetches one quote from each [market source](market.md), past the cache, or says what failed.",
          "yes",
        ],
        [
          "`POST /sign-in-link`",
          "",
          "Returns a link that signs a browser in to the sandbox's pages for 12 hours.",
          "no",
        ],
      ],
    ),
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

const PAGES = { "docs/tools.md": toolsPage, "docs/reason-codes.md": reasonsPage, "docs/operator-api.md": operatorPage };

for (const [file, page] of Object.entries(PAGES)) {
  const text = `<!-- Written by \`npm run docs\`. Edit core/, not this file. -->\n\n${page().join("\n\n")}\n`;
  if (!process.argv.includes("--check")) writeFileSync(file, text);
  else if (readFileSync(file, "utf8") !== text) {
    console.error(`${file} is out of date. Run: npm run docs`);
    process.exitCode = 1;
  }
}
