import { type OutputUnit, type Schema, Validator } from "@cfworker/json-schema";
import { isRecord, MAX_VALUES, shortName, sizeOfJson } from "../../core/vocabulary/inputs.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import { wordsOf } from "../words.ts";
import type { ApiOperation, ApiRequest, JsonSchema } from "./api/api.d.cts";
import { firstUndeclared } from "./undeclared.ts";

type Fields = Record<string, unknown>;

const GROUPS = ["pathParams", "query", "body"];
const MAX_PATH_PARAMETER_LENGTH = 1000;

const validators = new WeakMap<ApiOperation, Validator>();

/** Checks a runner's input against the operation's schema. A refusal names the field. */
export function readRequest(operation: ApiOperation, input: unknown): ApiRequest | Refusal {
  const given = input ?? {};
  if (!isRecord(given)) return invalid("input", "must be a JSON object");
  // To check uniqueItems, the validator compares each item with every other.
  if (sizeOfJson(JSON.stringify(given)).values > MAX_VALUES)
    return invalid("input", `must hold at most ${MAX_VALUES} values`);
  const schemas = operation.inputSchema.properties ?? {};
  const groups = intoGroups(given, schemas);
  if (groups instanceof Refusal) return groups;

  const { pathParams = {}, query = {}, body = emptyBody(operation.inputSchema) } = groups;
  if (!isRecord(pathParams)) return invalid("pathParams", "must be a JSON object");
  if (!isRecord(query)) return invalid("query", "must be a JSON object");
  if (body !== undefined && !schemas.body && !isEmpty(body)) return invalid("body", "is not taken by this operation");

  const request = {
    pathParams: mapPresent(pathParams, (_, value) => (typeof value === "string" ? value.trim() : value)),
    query: mapPresent(query, (name, value) => asDeclared(value, schemas.query?.properties?.[name])),
    body: schemas.body ? body : undefined,
  };
  const typedPath = mapPresent(request.pathParams, (name, value) => {
    const schema = schemas.pathParams?.properties?.[name];
    // A long id is checked as a number and sent as it was written.
    return schema?.type === "integer" && /^\d+$/.test(String(value)) ? Number(value) : asDeclared(value, schema);
  });
  const refusal =
    refuseUnknown("pathParams", request.pathParams, schemas.pathParams) ??
    refuseUnknown("query", request.query, schemas.query) ??
    refuseUnsafe(request, "", operation.withheldFields.map(lettersOf)) ??
    refuseUnknown("body", request.body, schemas.body) ??
    refuseUndeclared(operation, request) ??
    refuseInvalid(operation, { ...request, pathParams: typedPath });
  if (refusal) return refusal;

  const items = Object.entries(request.pathParams).map(([name, value]) => [name, itemsOf(value)] as const);
  const [withComma] =
    items.find(([name, each]) => typeof request.pathParams[name] === "object" && /,/.test(each.join(""))) ?? [];
  if (withComma) return invalid(`pathParams.${withComma}`, "must have no comma inside an item");
  const segments = items.map(([name, each]) => [name, each.join(",")] as const);
  const [tooLong] = segments.find(([, segment]) => segment.length > MAX_PATH_PARAMETER_LENGTH) ?? [];
  if (tooLong) return invalid(`pathParams.${tooLong}`, `must be at most ${MAX_PATH_PARAMETER_LENGTH} characters`);
  return { ...request, pathParams: Object.fromEntries(segments) };
}

function itemsOf(value: unknown): string[] {
  return (isRecord(value) ? Object.entries(value) : [value]).flat().map(String);
}

/** Agents often leave out the grouping. A loose field goes to the one group that declares it. */
function intoGroups(given: Fields, schemas: Record<string, JsonSchema>): Fields | Refusal {
  const groups = mapPresent(given, (name, value) => (GROUPS.includes(name) ? value : undefined));
  for (const [name, value] of Object.entries(given).filter(([each]) => !GROUPS.includes(each))) {
    const [home, ...more] = GROUPS.filter((group) => declares(schemas[group], name));
    if (home === undefined)
      return invalid(shortName(name), "is not a known argument. input takes pathParams, query and body");
    const siblings = groups[home] ?? {};
    if (more.length > 0 || !isRecord(siblings) || Object.hasOwn(siblings, name)) {
      return invalid(name, `is ambiguous here. Put it inside ${[home, ...more].join(" or ")}`);
    }
    groups[home] = { ...siblings, [name]: value };
  }
  return groups;
}

/** Where a body is required, its absence is reported as the first field that it lacks. */
function emptyBody({ required, properties }: JsonSchema): Fields | undefined {
  return required?.includes("body") && properties?.body?.properties ? {} : undefined;
}

function isEmpty(value: unknown): boolean {
  return isRecord(value) && Object.keys(value).length === 0;
}

function declares(schema: JsonSchema | undefined, name: string): boolean {
  return Object.hasOwn(schema?.properties ?? {}, name);
}

/** Several clients send null for what they mean to leave out. */
function mapPresent(fields: Fields, change: (name: string, value: unknown) => unknown): Fields {
  const changed = Object.entries(fields).map(([name, value]) => [name, change(name, value)] as const);
  return Object.fromEntries(changed.filter(([, value]) => value !== undefined && value !== null));
}

/** In a URL 5 and "5" are the same, so either is taken for the other. */
function asDeclared(value: unknown, schema: JsonSchema | undefined): unknown {
  const types = [schema?.type].flat();
  if (types.includes("array") && value !== null && !Array.isArray(value)) return [asDeclared(value, schema?.items)];
  if (types.includes("string"))
    return Number.isSafeInteger(value) || typeof value === "boolean" ? String(value) : value;
  if (types.includes("boolean") && (value === "true" || value === "false")) return value === "true";
  const isNumeric = types.includes("integer") || types.includes("number");
  return isNumeric && typeof value === "string" && String(Number(value)) === value && isFinite(Number(value))
    ? Number(value)
    : value;
}

function refuseUnknown(group: string, fields: unknown, schema: JsonSchema | undefined): Refusal | undefined {
  if (!isRecord(fields) || (schema && schema.additionalProperties !== false)) return undefined;
  const unknown = Object.keys(fields).find((name) => !declares(schema, name));
  return unknown === undefined ? undefined : invalid(`${group}.${shortName(unknown)}`, "is not a known argument");
}

function refuseUndeclared({ inputSchema }: ApiOperation, request: Fields): Refusal | undefined {
  const groups = mapPresent(request, (group, value) => (declares(inputSchema, group) ? value : undefined));
  const path = firstUndeclared(inputSchema, groups);
  return path && invalid(path.map(shortName).join("."), "is not a known argument");
}

/** At any depth: a withheld field, or a whole number that parsing has already rounded. */
function refuseUnsafe(value: unknown, path: string, withheld: string[]): Refusal | undefined {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    return invalid(path, "is too large to be carried exactly as a JSON number");
  }
  if (typeof value !== "object" || value === null) return undefined;
  for (const [name, inner] of Object.entries(value)) {
    const field = path === "" ? name : `${path}.${shortName(name)}`;
    if (path !== "pathParams" && withheld.length > 0 && namesIn(name).some((each) => withheld.includes(each))) {
      return new Refusal("NOT_PERMITTED", `${field} cannot be set through this gateway. Leave it out.`, { field });
    }
    const refusal = refuseUnsafe(inner, field, withheld);
    if (refusal) return refusal;
  }
  return undefined;
}

/** An API may ignore case, and read `a[b]` or `a.b` as a field inside a field. */
function namesIn(name: string): string[] {
  return [name, ...name.split(/[[\].]/)].map(lettersOf);
}

function lettersOf(name: string): string {
  return wordsOf(name).join("");
}

function refuseInvalid(operation: ApiOperation, request: Fields): Refusal | undefined {
  // The validator marks the schema that it is given.
  const validator =
    validators.get(operation) ?? new Validator(structuredClone(operation.inputSchema) as Schema, "2020-12");
  validators.set(operation, validator);
  // Without a prototype, no object seems to have a field such as "constructor".
  const bare: unknown = JSON.parse(JSON.stringify(request), (_, value: unknown) =>
    isRecord(value) ? Object.setPrototypeOf(value, null) : value,
  );
  const { errors } = validator.validate(bare);
  // Errors run from the whole to the part, so the cause is the first that the next does not refine.
  const cause = errors.find((error, index) => !errors[index + 1]?.keywordLocation.startsWith(error.keywordLocation));
  return cause && explain(cause);
}

function explain({ instanceLocation, keyword, error }: OutputUnit): Refusal {
  const path = decodeURI(instanceLocation).split("/").slice(1).map(shortName);
  const [, missing] = keyword === "required" ? (/"(.*)"/.exec(error) ?? []) : [];
  if (missing !== undefined) return invalid([...path, missing].join("."), "is required");
  if (keyword === "false") return invalid(path.join("."), "is not a known argument");
  return invalid(path.join("."), `is not valid: ${error.replace(/\.$/, "")}`);
}

function invalid(field: string, problem: string): Refusal {
  return new Refusal("INVALID_ARGUMENT", `${field} ${problem}.`, { field });
}
