import { dereference, normalize } from "@scalar/openapi-parser";
import { isRecord } from "../../../core/vocabulary/inputs.ts";

type Fields = Record<string, unknown>;

const METHODS = ["get", "head", "options", "trace", "post", "put", "patch", "delete"];
const PREFERRED_MEDIA = [/^application\/json/i, /json/i, /urlencoded/i, /./];

export interface Parameter {
  name: string;
  location: string;
  isRequired: boolean;
  description: string;
  schema: unknown;
  style?: unknown;
  explode?: unknown;
  /** Where it has `content` in place of a style. */
  contentType?: string;
}

export interface Body {
  contentType: string;
  isRequired: boolean;
  schema: unknown;
  /** How a form's fields are written, by name. */
  encoding: Fields;
}

/** One operation, tidied. Its schemas are as written, with references resolved, so they may be cyclic. */
export interface Endpoint {
  method: string;
  path: string;
  operationId: string;
  summary: string;
  description: string;
  tags: string[];
  parameters: Parameter[];
  body?: Body;
  /** Successful ones only. */
  responses: { status: string; contentType: string; schema: unknown }[];
  hasCallbacks: boolean;
  /** A `$ref` in place of a parameter or the body that led nowhere. */
  brokenReference?: string;
}

export interface Document {
  title: string;
  version: string;
  endpoints: Endpoint[];
}

/** Takes JSON or YAML text, or the parsed object, which it leaves unchanged. It reads no file and no URL. */
export function readDocument(specification: string | object): Document {
  const parsed: unknown = normalize(specification);
  // The parser hides what is wrong with JSON. This throws it.
  if (!isRecord(parsed) && textOf(specification).startsWith("{")) JSON.parse(textOf(specification));
  if (!isRecord(parsed)) throw new TypeError("The specification must be OpenAPI as JSON or YAML text, or an object.");
  if (!/^3(?:\.|$)/.test(textOf(parsed.openapi))) {
    const advice = parsed.swagger === undefined ? "Its openapi field is missing or wrong." : "Convert Swagger 2 first.";
    throw new TypeError(`The specification must be OpenAPI 3.0 or 3.1. ${advice}`);
  }
  const { info, paths } = recordOf(dereference(parsed).schema);
  return {
    title: textOf(recordOf(info).title) || "API",
    version: textOf(recordOf(info).version) || "0",
    endpoints: Object.entries(recordOf(paths))
      .filter(([path]) => !path.startsWith("x-"))
      .flatMap(([path, item]) => endpointsAt(path, recordOf(item))),
  };
}

function endpointsAt(path: string, item: Fields): Endpoint[] {
  if (typeof item.$ref === "string") {
    throw new TypeError(`${path} refers to ${item.$ref}, which is not in the specification. Bundle it into one file.`);
  }
  return Object.entries(item)
    .filter(([method, operation]) => METHODS.includes(method) && isRecord(operation))
    .map(([method, operation]) => toEndpoint(method.toUpperCase(), path, recordOf(operation), listOf(item.parameters)));
}

function toEndpoint(method: string, path: string, operation: Fields, inherited: unknown[]): Endpoint {
  const declared = [...inherited, ...listOf(operation.parameters)].map(recordOf);
  // An operation's own parameter replaces the path's.
  const parameters = new Map(declared.map(toParameter).map((each) => [`${each.location} ${each.name}`, each]));
  const requestBody = recordOf(operation.requestBody);
  // Some generators declare a body for every method, and fetch refuses one on these.
  const media = method === "GET" || method === "HEAD" ? undefined : preferredMedia(requestBody.content);
  return {
    method,
    path,
    operationId: textOf(operation.operationId),
    summary: textOf(operation.summary),
    description: textOf(operation.description),
    tags: listOf(operation.tags).map(textOf),
    parameters: [...parameters.values()],
    body: media && { ...media, isRequired: requestBody.required === true },
    responses: Object.entries(recordOf(operation.responses))
      .filter(([status]) => status.startsWith("2"))
      .map(([status, response]) => ({
        status,
        ...(preferredMedia(recordOf(response).content) ?? { contentType: "", schema: undefined }),
      })),
    hasCallbacks: Object.keys(recordOf(operation.callbacks)).length > 0,
    brokenReference: [...declared, requestBody].map(({ $ref }) => textOf($ref)).find((target) => target !== ""),
  };
}

function toParameter(parameter: Fields): Parameter {
  const media = preferredMedia(parameter.content);
  return {
    name: textOf(parameter.name),
    location: textOf(parameter.in),
    isRequired: parameter.required === true,
    description: textOf(parameter.description),
    schema: parameter.schema ?? media?.schema,
    style: parameter.style,
    explode: parameter.explode,
    contentType: media?.contentType,
  };
}

function preferredMedia(content: unknown): Omit<Body, "isRequired"> | undefined {
  const types = Object.keys(recordOf(content));
  const [contentType] = PREFERRED_MEDIA.flatMap((wanted) => types.filter((type) => wanted.test(type)));
  if (contentType === undefined) return undefined;
  const { schema, encoding } = recordOf(recordOf(content)[contentType]);
  return { contentType, schema, encoding: recordOf(encoding) };
}

export function recordOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** YAML reads a version such as 1.0 as a number. */
export function textOf(value: unknown): string {
  return typeof value === "string" || typeof value === "number" ? String(value).trim() : "";
}

/** Without HTML, and no longer than an agent needs. */
export function proseOf(text: string, maxLength: number): string {
  const prose = text.replaceAll(/<\/?(?:p|a|b|i|br|em|strong|code|ul|ol|li|div|span)\b[^<>]*>/g, "").trim();
  return prose.length > maxLength ? `${prose.slice(0, maxLength).toWellFormed()}…` : prose;
}
