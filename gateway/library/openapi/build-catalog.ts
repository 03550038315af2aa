import { TIERS } from "../../../core/values/access.ts";
import { slugOf } from "../../words.ts";
import type { ApiOperation, Catalog, CatalogOptions, ExcludedOperation, Override, Route } from "../api/api.d.cts";
import { PLACEHOLDER } from "../api/paths.ts";
import { type Endpoint, proseOf, readDocument } from "./document.ts";
import { exclusionOf, guardedFields, sharedFieldsOf } from "./exclusions.ts";
import { inputSchemaOf } from "./input-schema.ts";
import { type Meaning, meaningOf } from "./meaning.ts";
import { stylesOf } from "./styles.ts";
import { routingFields, tierOf } from "./tiers.ts";

const MAX_TITLE_LENGTH = 120;
const MAX_DESCRIPTION_LENGTH = 2000;

export function buildCatalog(specification: string | object, { overrides = {} }: CatalogOptions = {}): Catalog {
  const { title, version, endpoints } = readDocument(specification);
  const routes = routesOf(endpoints);
  const overrideOf = readOverrides(overrides, routes);
  const meanings = endpoints.map(meaningOf);
  const sharedFields = sharedFieldsOf(meanings);
  const judged = routes.map((route, index) =>
    judge(route, meanings[index] as Meaning, sharedFields, overrideOf.get(route)),
  );
  const operations = judged.filter((each) => "tier" in each);
  const toolsets = [...new Set(operations.map(({ toolset }) => toolset))];
  return { title, version, toolsets, operations, excluded: judged.filter((each) => "reason" in each) };
}

function judge(
  route: Route,
  meaning: Meaning,
  sharedFields: string[],
  override: Override | undefined,
): ApiOperation | ExcludedOperation {
  if (override === "exclude") return { ...route, reason: "override", detail: "An override leaves it out." };
  const { endpoint } = meaning;
  const verdict = tierOf(meaning);
  const exclusion = exclusionOf(meaning, verdict, sharedFields);
  if (exclusion && !override) return { ...route, ...exclusion };

  // Whoever lets an excluded operation in wants what it was excluded for.
  const guarded = exclusion ? [] : guardedFields(meaning, verdict);
  const shared = meaning.fields.filter(({ name }) => sharedFields.includes(name));
  const tier = override ?? verdict.tier;
  const routing = tier === "create" || tier === "update" ? routingFields(meaning) : [];
  const withheldFields = [...new Set([...guarded, ...shared, ...routing].map(({ name }) => name))];
  const inputSchema = inputSchemaOf(endpoint, withheldFields);
  if (typeof inputSchema === "string") {
    return {
      ...route,
      reason: "unreadable",
      detail: `Its input refers to ${inputSchema}, which is not in the specification.`,
    };
  }
  const responseType = endpoint.responses.find(({ contentType }) => contentType !== "")?.contentType;
  const title = proseOf(endpoint.summary, MAX_TITLE_LENGTH) || `${route.method} ${route.path}`;
  return {
    ...route,
    title,
    description: proseOf(endpoint.description, MAX_DESCRIPTION_LENGTH) || title,
    toolset: toolsetOf(endpoint),
    tier,
    tierReason: override ? "an override says so" : verdict.reason,
    inputSchema,
    ...(endpoint.body && { contentType: endpoint.body.contentType }),
    ...(responseType && { responseType }),
    styles: stylesOf(endpoint),
    requiredHeaders: endpoint.parameters
      .filter((each) => each.location === "header" && each.isRequired)
      .map(({ name }) => name),
    withheldFields,
  };
}

function routesOf(endpoints: Endpoint[]): Route[] {
  // A name that is made up must not take one that the specification gives.
  const given = new Set(endpoints.map(({ operationId }) => operationId));
  const taken = new Set<string>();
  return endpoints.map(({ operationId, method, path }) => {
    const base = operationId || slugOf(`${method} ${path.replaceAll(PLACEHOLDER, " by $1 ")}`);
    let name = base;
    for (let copy = 2; taken.has(name) || (name !== operationId && given.has(name)); copy++) name = `${base}_${copy}`;
    taken.add(name);
    return { name, method, path };
  });
}

/** The first tag or, without one, the first part of the path that names something. */
function toolsetOf({ tags, path }: Endpoint): string {
  const parts = path.replaceAll(PLACEHOLDER, "").split(/[/.:]/);
  const candidates = [...tags, ...parts.filter((part) => !/^(?:api|rest|v?\d.*)$/i.test(part))];
  return candidates.map(slugOf).find((slug) => slug !== "") ?? "general";
}

/** A misspelt override throws, since ignoring it could leave an operation milder than was meant. */
function readOverrides(overrides: Record<string, Override>, routes: Route[]): Map<Route, Override> {
  const entries = Object.entries(overrides).map(([key, override]): [Route, Override] => {
    const route = routes.find(({ name, method, path }) => key === name || key === `${method} ${path}`);
    if (!route)
      throw new TypeError(
        `The override "${key}" names no operation. Use a name, or a method and path such as "POST /refunds".`,
      );
    if (override !== "exclude" && !TIERS.includes(override)) {
      throw new TypeError(`The override "${key}" must be one of: ${TIERS.join(", ")}, exclude.`);
    }
    return [route, override];
  });
  return new Map(entries);
}
