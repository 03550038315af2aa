import qs from "qs";
import { parseTemplate } from "url-template";
import { isRecord } from "../../../core/vocabulary/inputs.ts";
import type { ApiRequest, FieldStyle, Route, Styles } from "./api.d.cts";
import { PLACEHOLDER } from "./paths.ts";

const DELIMITERS: Record<string, string> = { form: ",", spaceDelimited: "%20", pipeDelimited: "%7C" };
const TEMPLATE_OPERATORS: Record<string, string> = { label: ".", matrix: ";" };

export function requestPath(
  { path, styles }: Route & { styles?: Styles },
  { pathParams, query }: Omit<ApiRequest, "body">,
): string {
  const filled = path.replaceAll(PLACEHOLDER, (_, name: string) =>
    segment(name, pathParams[name] ?? "", styleIn(styles?.pathParams, name)),
  );
  const search = joined(Object.entries(query).map(([name, value]) => pairs(name, value, styleIn(styles?.query, name))));
  // Specifications tell operations at one address apart with a fragment, which is never sent, or a fixed query.
  const [address = ""] = filled.split("#", 1);
  return search === "" ? address : `${address}${address.includes("?") ? "&" : "?"}${search}`;
}

/** One field of a form, encoded. Without a style, a list repeats its name and an object goes as JSON. */
export function formField(name: string, value: unknown, style: FieldStyle | undefined): string {
  if (style) return pairs(name, value, style);
  const items = [value].flat().map((item) => (typeof item === "object" && item ? JSON.stringify(item) : item));
  return pairs(name, items, undefined);
}

export function joined(fields: string[]): string {
  return fields.filter((field) => field !== "").join("&");
}

/** A field may be called "constructor". */
export function styleIn(styles: Record<string, FieldStyle> | undefined, name: string): FieldStyle | undefined {
  return styles && Object.hasOwn(styles, name) ? styles[name] : undefined;
}

function segment(name: string, text: string, style: FieldStyle | undefined): string {
  if (!style) return encodeURIComponent(text);
  const items = text.split(",");
  const entries = items.flatMap((item, index) => (index % 2 === 0 ? [[item, items[index + 1] ?? ""]] : []));
  const value = { list: items, object: Object.fromEntries(entries), plain: text }[style.holds ?? "plain"];
  const template = `{${TEMPLATE_OPERATORS[style.style] ?? ""}${name}${style.explode ? "*" : ""}}`;
  return parseTemplate(template).expand({ [name]: value });
}

function pairs(name: string, value: unknown, given: FieldStyle | undefined): string {
  const { style = "form", explode = true } = given ?? {};
  if (style === "json") return qs.stringify({ [name]: JSON.stringify(value) });
  const members = typeof value === "object" && value ? Object.values(value) : [];
  // OpenAPI has no style for what is nested. Only indexes keep the fields of each item together.
  if (members.some((member) => typeof member === "object" && member))
    return qs.stringify({ [name]: value }, { arrayFormat: "indices" });
  if (style === "deepObject") return qs.stringify({ [name]: value }, { arrayFormat: "brackets" });
  if (explode || members.length === 0)
    return qs.stringify(given && isRecord(value) ? value : { [name]: value }, { arrayFormat: "repeat" });

  // A comma inside an item is encoded, so those that are left are the delimiters.
  const list = parseTemplate("{value}").expand({ value: value as string[] });
  return `${encodeURIComponent(name)}=${list.replaceAll(",", DELIMITERS[style] ?? ",")}`;
}
