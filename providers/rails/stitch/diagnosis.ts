import type { Check } from "../../../core/deployment/deployment.ts";
import { OWN_ORIGIN } from "../../../core/vocabulary/own-address.ts";
import type { Connection } from "../../http/exchange.ts";
import { StitchClient } from "./client.ts";
import type { StitchConfig } from "./config.ts";
import type { Document } from "./document.ts";
import * as exported from "./documents.ts";

const { LIST_PAYMENTS, SCOPES } = exported;
/** Any other scope belongs to a product that a business may not have. */
const NEEDED_SCOPES = new Set([SCOPES.payment, SCOPES.refund]);
const INVALID_OPERATION = "mutation Invalid { randgateHasNoSuchField }";

function isDocument(value: unknown): value is Document<unknown> {
  return typeof value === "object" && value !== null && "query" in value && "scope" in value;
}

/** One request for each scope and each document, and three more: within the 50 that the free plan allows a call. */
export async function diagnoseStitch(config: StitchConfig, connection: Connection): Promise<Check[]> {
  // A client of its own, because a cached token would hide a secret that has been withdrawn.
  const client = new StitchClient(config, connection);
  const documents = Object.values<unknown>(exported).filter(isDocument);
  const scopeChecks: Check[] = [];
  const granted = new Set<string>();
  for (const scope of new Set([...Object.values(SCOPES), ...documents.map((document) => document.scope)])) {
    const name = `scope ${scope}`;
    const token = await client.token(scope);
    if (token.ok) {
      granted.add(scope);
      scopeChecks.push({ name, outcome: "ok", detail: "Granted." });
    } else if (token.lacksScope) {
      const detail = "Stitch has not enabled this for the client, so the tools that need it will not work.";
      scopeChecks.push({ name, outcome: NEEDED_SCOPES.has(scope) ? "failed" : "warning", detail });
    } else if (granted.size > 0) scopeChecks.push({ name, outcome: "failed", detail: token.message });
    else return [{ name: "credentials", outcome: "failed", detail: token.message }];
  }
  if (granted.size === 0) return scopeChecks;

  const usable = documents.filter(({ scope }) => granted.has(scope));
  return [
    { name: "credentials", outcome: "ok", detail: "Stitch accepts the client id and secret." },
    ...scopeChecks,
    ...(await checkSchema(client, usable)),
    ...(granted.has(LIST_PAYMENTS.scope) ? [await checkReading(client)] : []),
    ...checkReturnAddress(config),
    config.webhookSecret === undefined
      ? { name: "webhook", outcome: "warning", detail: "No secret is set, so changes are noticed only by polling." }
      : { name: "webhook", outcome: "ok", detail: "A secret is set. Only a delivery shows that it is the right one." },
  ];
}

/** Stitch cannot be asked what is on its list, so setting the address is how an owner says that it is. */
function checkReturnAddress({ redirectUri }: StitchConfig): Check[] {
  if (redirectUri === undefined) return [];
  const name = "return address";
  if (!redirectUri.startsWith(OWN_ORIGIN)) {
    return [{ name, outcome: "ok", detail: `Links open only if ${redirectUri} is on Stitch's allow-list.` }];
  }
  const detail = `Links do not open until ${redirectUri} is on Stitch's allow-list. Ask Stitch to add it, then set REDIRECT_URI to it.`;
  return [{ name, outcome: "warning", detail }];
}

/** Stitch does the validating. Fetching its schema to do that here would cost far more than 10 ms of CPU. */
async function checkSchema(client: StitchClient, documents: Document<unknown>[]): Promise<Check[]> {
  const [first] = documents;
  if (!first) return [];
  const unchecked = (reason: string): Check => ({
    name: "schema",
    outcome: "failed",
    detail: `Not checked. ${reason}`,
  });

  // Acceptance means something only from a server that can be seen to reject.
  const control = await client.validate(first.scope, INVALID_OPERATION);
  if (!control.ok) return [unchecked(control.message)];
  if (control.value.valid) {
    return [{ ...unchecked("Stitch does not validate an operation that it is not asked to run."), outcome: "warning" }];
  }

  const rejections: Check[] = [];
  for (const { scope, query } of documents) {
    const verdict = await client.validate(scope, query);
    if (!verdict.ok) return [...rejections, unchecked(verdict.message)];
    const name = `schema of ${/\b(?:query|mutation) (\w+)/.exec(query)?.[1]}`;
    if (!verdict.value.valid) rejections.push({ name, outcome: "failed", detail: verdict.value.problem });
  }
  const detail = `Stitch accepts all ${documents.length} operations that these scopes allow.`;
  return rejections.length > 0 ? rejections : [{ name: "schema", outcome: "ok", detail }];
}

async function checkReading(client: StitchClient): Promise<Check> {
  const name = "reading";
  const page = await client.read(LIST_PAYMENTS, { first: 1 });
  if (!page.ok) return { name, outcome: "failed", detail: page.message };
  return page.value.unreadable > 0
    ? { name, outcome: "failed", detail: "The newest payment does not have the expected shape." }
    : { name, outcome: "ok", detail: "Payments can be listed." };
}
