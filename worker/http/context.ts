import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Clock } from "../../core/values/calendar.ts";
import type { Environment } from "../../core/values/environment.ts";
import { isLoopback } from "../../core/values/loopback.ts";
import { shortName } from "../../core/vocabulary/inputs.ts";
import { REASONS } from "../../core/vocabulary/reason-codes.ts";
import type { Result } from "../../core/vocabulary/refusal.ts";
import type { Bindings } from "../../durable-objects/bindings.ts";
import type { Operator } from "../../durable-objects/ledger/rpc.ts";

/** A signed-in operator, in one environment's pages. */
export interface Visit {
  environment: Environment;
  operator: Operator;
}

export interface App {
  Bindings: Bindings;
  Variables: {
    clock: Clock;
    operatorToken: string;
    /** Set only behind the dashboard's sign-in. */
    visit: Visit;
    /** Set where an object was asked for something that it did not have, and the status does not show it. */
    isMiss: boolean;
    /** Answers another request from within this one. */
    dispatch: (request: Request) => Response | Promise<Response>;
  };
}
export type RequestContext = Context<App>;

/** For OAuth and webhooks, which anyone can reach and which need a few kB. */
export const MAX_OPEN_BODY_BYTES = 64 * 1024;
// The longest is a passkey's proof.
const MAX_FORM_FIELD_LENGTH = 20_000;

export const JSON_LINES = { "content-type": "application/x-ndjson; charset=utf-8" };

/** People paste the MCP URL by hand, with stray slashes and capitals. Ids in other paths keep their case. */
export function tidyPath(typed: string): string {
  const path = typed.replaceAll(/\/+/g, "/").replace(/(?<=.)\/$/, "");
  return /^\/mcp\//i.test(path) ? path.toLowerCase() : path;
}

export function originOf(c: RequestContext): string {
  return new URL(c.req.url).origin;
}

export function bearerToken(c: RequestContext): string {
  return /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? "";
}

export function httpStatusOf(result: Result): ContentfulStatusCode {
  return result.status === "ok" ? 200 : REASONS[result.code].httpStatus;
}

export function sendResult(c: RequestContext, result: Result, status = httpStatusOf(result)): Response {
  return c.json(result, status);
}

export function sendUnauthorized(c: RequestContext, result: Result, challenge = 'Bearer realm="randgate"'): Response {
  c.header("www-authenticate", challenge);
  return sendResult(c, result, 401);
}

/** The fields of a form or a query string, or what is too large about it. */
export function parseFields(encoded: string, mostFields: number): URLSearchParams | string {
  if (encoded.split("&", mostFields + 1).length > mostFields) return `There may be at most ${mostFields} fields.`;
  const fields = new URLSearchParams(encoded);
  const [name] = [...fields].find((field) => field.some((part) => part.length > MAX_FORM_FIELD_LENGTH)) ?? [];
  if (name === undefined) return fields;
  return `${shortName(name)} is over ${MAX_FORM_FIELD_LENGTH} characters, which no field may be.`;
}

/** Browsers refuse passkeys at 127.0.0.1. This is the same server under a name, if the request came by number. */
export function namedOrigin(c: RequestContext): string | undefined {
  const url = new URL(c.req.url);
  if (!isLoopback(url) || url.hostname === "localhost") return undefined;
  url.hostname = "localhost";
  return url.origin;
}

export interface FileResult {
  file: string;
  file_name: string;
  warning?: string;
}

export function sendFile(c: RequestContext, { file, file_name, warning }: FileResult): Response {
  if (warning) c.header("randgate-warning", warning);
  return c.body(file, 200, {
    "content-type": "text/csv; charset=utf-8",
    "content-disposition": `attachment; filename="${file_name}"`,
  });
}
