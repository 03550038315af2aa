import { Validator } from "@cfworker/json-schema";
import { inject } from "vitest";
import type { Call } from "./stand-in.ts";

const operations: any[] | null = inject("paystackRequests" as never);
export const hasDocument = operations !== null;

/** Where the document lags the API. docs/reference/rails.md lists each as unconfirmed. */
const BEYOND_THE_DOCUMENT: Record<string, Record<string, object>> = {
  "POST /paymentrequest": { metadata: { type: "object" } },
  "GET /paymentrequest/{id}": { id: { type: "string", pattern: "^PRQ_" } },
  "POST /paymentrequest/archive/{id}": { id: { type: "string", pattern: "^PRQ_" } },
  "GET /refund": { transaction: { type: "integer" } },
};

function problemsIn(values: Record<string, unknown>, properties: Record<string, object>, required: string[]) {
  const schema = structuredClone({ type: "object", properties, required, additionalProperties: false });
  const { errors } = new Validator(schema as any, "4", false).validate(values);
  return errors.map(({ instanceLocation, error }) => `${instanceLocation} ${error}`);
}

/** How a request departs from Paystack's OpenAPI document. A name that the document lacks is a departure too. */
export function departuresOf({ method, url, headers, body }: Call): string[] {
  if (!operations) return [];
  const [found] = operations
    .filter((each) => each.method === method)
    .map((each) => ({ ...each, match: new URLPattern({ pathname: each.template.replaceAll(/{(\w+)}/g, ":$1") }) }))
    .filter(({ match }) => match.test(url.href))
    .toSorted((a, b) => a.parameters.filter(isInPath).length - b.parameters.filter(isInPath).length);
  if (!found) return [`${method} ${url.pathname} is no operation`];

  const beyond = BEYOND_THE_DOCUMENT[`${method} ${found.template}`];
  const schemas = { ...Object.fromEntries(found.parameters.map((each: any) => [each.name, each.schema])), ...beyond };
  const written = [...url.searchParams, ...Object.entries<string>(found.match.exec(url.href).pathname.groups)];
  const typed = written.map(([name, text]) => {
    const isLiteral = /^(?:integer|boolean)$/.test(schemas[name]?.type) && /^(?:\d+|true|false)$/.test(text);
    return [name, isLiteral ? JSON.parse(text) : text];
  });
  const required = found.parameters.filter((each: any) => each.isRequired).map((each: any) => each.name);
  const parts: any[] = found.body ? (found.body.schema.allOf ?? [found.body.schema]) : [];
  const fields = Object.assign({}, ...parts.map((part) => part.properties), found.body && beyond);
  return [
    ...problemsIn(Object.fromEntries(typed), schemas, required),
    ...problemsIn(
      JSON.parse(body || "{}"),
      fields,
      parts.flatMap((part) => part.required ?? []),
    ),
    ...(body && headers.get("content-type") !== "application/json" ? ["The body is not marked as JSON"] : []),
  ].map((problem) => `${method} ${found.template}: ${problem}`);
}

function isInPath({ location }: any) {
  return location === "path";
}
