import type { FieldStyle, Styles } from "../api/api.d.cts";
import { isBytes, isForm, isMultipart } from "../api/media.ts";
import { type Body, type Endpoint, type Parameter, recordOf, textOf } from "./document.ts";
import { alternativesOf, fieldsIn } from "./fields.ts";

const PATH_STYLES = ["simple", "label", "matrix"] as const;
const QUERY_STYLES = ["form", "spaceDelimited", "pipeDelimited", "deepObject"] as const;
const JSON_TEXT: FieldStyle = { style: "json" };

/** How each field is written. A plain value, which has only one way, is left out. */
export function stylesOf({ parameters, body }: Endpoint): Styles {
  const named = (place: string, styleOf: (parameter: Parameter) => FieldStyle | undefined): Styles["query"] =>
    present(parameters.filter(({ location }) => location === place).map((each) => [each.name, styleOf(each)]));
  return { pathParams: named("path", pathStyle), query: named("query", queryStyle), body: bodyStyles(body) };
}

function pathStyle({ style: given, explode, schema }: Parameter): FieldStyle | undefined {
  const style = PATH_STYLES.find((each) => each === given) ?? "simple";
  const holds = shapeOf(schema);
  return holds || style !== "simple" ? { style, explode: explode === true, ...(holds && { holds }) } : undefined;
}

function queryStyle(parameter: Parameter): FieldStyle | undefined {
  if (/json/i.test(parameter.contentType ?? "")) return JSON_TEXT;
  return shapeOf(parameter.schema) && declaredStyle(parameter);
}

function declaredStyle({ style: given, explode }: { style?: unknown; explode?: unknown }): FieldStyle {
  const style = QUERY_STYLES.find((each) => each === given) ?? "form";
  return { style, explode: typeof explode === "boolean" ? explode : style === "form" };
}

function bodyStyles(body: Body | undefined): Styles["body"] {
  if (!body || !(isForm(body.contentType) || isMultipart(body.contentType))) return {};
  const fields = fieldsIn(body.schema, () => false);
  return present(fields.map(({ name, schema }) => [name, formFieldStyle(schema, recordOf(body.encoding[name]), body)]));
}

/** Where `encoding` gives no style, OpenAPI has an object go as JSON. */
function formFieldStyle(schema: unknown, encoding: Record<string, unknown>, body: Body): FieldStyle | undefined {
  const values = alternativesOf(schema).flatMap((each) => [each, ...alternativesOf(each.items)]);
  if (isMultipart(body.contentType) && values.some(isFile)) return { style: "file" };
  if ("style" in encoding || "explode" in encoding) return declaredStyle(encoding);
  return /json/i.test(textOf(encoding.contentType)) ? JSON_TEXT : undefined;
}

export function isFile({ format, contentMediaType, contentEncoding }: Record<string, unknown>): boolean {
  return format === "binary" || (typeof contentMediaType === "string" && isBytes(contentMediaType) && !contentEncoding);
}

function shapeOf(schema: unknown): FieldStyle["holds"] {
  const parts = alternativesOf(schema);
  const has = (type: string, keyword: string): boolean =>
    parts.some((part) => [part.type].flat().includes(type) || keyword in part);
  if (has("array", "items")) return "list";
  return has("object", "properties") ? "object" : undefined;
}

function present(entries: [string, FieldStyle | undefined][]): Record<string, FieldStyle> {
  return Object.fromEntries(entries.filter((entry): entry is [string, FieldStyle] => entry[1] !== undefined));
}
