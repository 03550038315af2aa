import { Refusal } from "../../../core/vocabulary/refusal.ts";
import type { Catalog, Route } from "./api.d.cts";

export const PLACEHOLDER = /\{([^{}]+)\}/g;

// Encoding is not enough: a host may forget it, a proxy may undo it, and "%2e%2e" is still "..".
// The label style writes a list's commas as dots.
const LEAVES_SEGMENT = /[/\\?#\p{Cc}]|%[\da-f]{2}|^[.,\s]*(?:;|$)/iu;

/** Refuses path parameters with which the request could reach anything but this operation. */
export function refuseEscape(catalog: Catalog, route: Route, values: Record<string, string>): Refusal | undefined {
  for (const [name, value] of Object.entries(values)) {
    if (value.isWellFormed() && !LEAVES_SEGMENT.test(value.normalize("NFKC"))) continue;
    const field = `pathParams.${name}`;
    const message = `${field} must be one path segment: not empty, not only dots, and without / \\ ? # or %-escapes.`;
    return new Refusal("INVALID_ARGUMENT", message, { field });
  }
  if (Object.keys(values).length === 0) return undefined;

  const others = [...catalog.operations, ...catalog.excluded].filter(({ method }) => method === route.method);
  if (!others.some((other) => wouldCapture(other, route, values))) return undefined;
  const message = "With these pathParams the address would be another operation's.";
  return new Refusal("INVALID_ARGUMENT", message, { field: "pathParams" });
}

/** `/orders/{id}` with the id "export" is `/orders/export`, which may be left out or have another tier. */
function wouldCapture(other: Route, route: Route, values: Record<string, string>): boolean {
  const [theirs, ours] = [segmentsOf(other.path), segmentsOf(route.path)];
  if (theirs.length !== ours.length) return false;
  const fixedLength = (segment = ""): number => segment.replaceAll(PLACEHOLDER, "").length;
  const filled = (segment = ""): string => segment.replaceAll(PLACEHOLDER, (_, name: string) => values[name] ?? "");
  return (
    ours.some((segment, index) => segment.includes("{") && fixedLength(theirs[index]) > fixedLength(segment)) &&
    theirs.every((segment, index) => fits(segment, filled(ours[index])))
  );
}

function segmentsOf(path: string): string[] {
  return path.split("/").filter((segment) => segment !== "");
}

/** Servers often ignore case, and a suffix such as ".csv" or ";v=1". */
function fits(template: string, segment: string): boolean {
  const fixedParts = template.split(/\{[^{}]+\}/).map((part) => part.replaceAll(/\W/g, "\\$&"));
  return new RegExp(`^${fixedParts.join(".+")}(?:[.;].*)?$`, "is").test(segment.normalize("NFKC"));
}
