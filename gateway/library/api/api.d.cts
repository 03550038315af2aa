// The public types of `randgate/gateway`. They stand alone, so that a host's compiler never reads the source.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { McpServer } from "@modelcontextprotocol/server" with { "resolution-mode": "import" };

/** Reads OpenAPI 3.0 or 3.1, as JSON or YAML text or as an object. Every operation is either offered or excluded. */
export function buildCatalog(specification: string | object, options?: CatalogOptions): Catalog;
export function createServerFactory(options: GatewayOptions): ServerFactory;
export function createHttpHandler(options: HttpHandlerOptions): HttpHandler;
/** A `dispatch` that calls the API with fetch, and writes each request as the specification says. */
export function createDispatch(options: DispatchOptions): Dispatch;
/** The path and query string, encoded in the operation's `styles`. */
export function requestPath(route: Route & { styles?: Styles }, request: Omit<ApiRequest, "body">): string;

export type Tier = "read" | "create" | "update" | "destructive";
export type Override = Tier | "exclude";

export interface CatalogOptions {
  /** By an operation's name, or by "POST /path". A tier also lets in an operation that would be left out. */
  overrides?: Record<string, Override>;
}

export type JsonSchema = {
  type?: string | string[];
  properties?: Record<string, JsonSchema>;
  required?: string[];
  items?: JsonSchema;
  [keyword: string]: unknown;
};

export interface Route {
  /** The operationId or, where there is none, a name made from the method and the path. Unique in the catalog. */
  name: string;
  /** In capitals. */
  method: string;
  /** With its placeholders: `/customers/{id}`. */
  path: string;
}

/** OpenAPI's `style` and `explode`, or `json` for a value that goes as JSON text, or `file` for bytes given in base64. */
export interface FieldStyle {
  style: "simple" | "label" | "matrix" | "form" | "spaceDelimited" | "pipeDelimited" | "deepObject" | "json" | "file";
  explode?: boolean;
  /** For a path parameter, whose items, or names and values, reach `dispatch` joined by commas. */
  holds?: "list" | "object";
}

/** By field name. Those of `body` are for forms. */
export type Styles = Record<"pathParams" | "query" | "body", Record<string, FieldStyle>>;

export interface ApiOperation extends Route {
  title: string;
  description: string;
  toolset: string;
  tier: Tier;
  /** What decided the tier, for whoever reviews the catalog. */
  tierReason: string;
  /** JSON Schema 2020-12 of `{pathParams, query, body}`. */
  inputSchema: JsonSchema;
  /** The media type in which to send the body. */
  contentType?: string;
  /** The media type of a successful answer. */
  responseType?: string;
  styles?: Styles;
  /** Headers that the API requires. A caller cannot set any, so `dispatch` must. */
  requiredHeaders: string[];
  /** Fields that would carry a credential or set a destination. A call that has one is refused. */
  withheldFields: string[];
}

export type ExclusionReason =
  | "credentials"
  | "outbound_destination"
  | "hosted_session"
  | "bulk_export"
  | "unreadable"
  | "override";

export interface ExcludedOperation extends Route {
  reason: ExclusionReason;
  detail: string;
}

/** Plain JSON, so it can be built once and stored. */
export interface Catalog {
  title: string;
  version: string;
  toolsets: string[];
  operations: ApiOperation[];
  excluded: ExcludedOperation[];
}

/** A caller's validated input. Nothing in it is percent-encoded yet: `requestPath` does that. */
export interface ApiRequest {
  pathParams: Record<string, string>;
  query: Record<string, unknown>;
  body: unknown;
}

/** Who is calling, as the host's own authentication found. */
export interface Principal {
  /** Anything but `sandbox` or `test` counts as production. */
  environment: string;
  /** `write` adds the tiers create and update. Randgate's own levels also work, `propose` being never destructive. */
  access: "read" | "write" | "propose" | "execute";
  /** Null or absent for all of them. */
  toolsets?: readonly string[] | null;
  /** Adds the tier destructive to a principal that may write. */
  destructive_allowed?: boolean;
  key_id: string;
}

export type Awaitable<Value> = Value | Promise<Value>;

export interface ApiResponse {
  status: number;
  /** Parsed JSON, or text. */
  body?: unknown;
  /** In place of `body`, an answer that is not text. */
  file?: { contentType: string; bytes: Uint8Array };
}

/** Makes the call, with the host's own credentials. It is called once for each tool call and never retried. */
export type Dispatch = (
  operation: ApiOperation,
  request: ApiRequest,
  context: { principal: Principal },
) => Awaitable<ApiResponse>;

export interface DispatchOptions {
  /** What goes before each operation's path. It must be https, or http on loopback. */
  baseUrl: string;
  /** The host's credentials, and each operation's `requiredHeaders`. */
  headers?:
    | Record<string, string>
    | ((operation: ApiOperation, context: { principal: Principal }) => Awaitable<Record<string, string>>);
  /** 30 000 unless given. */
  timeoutMs?: number;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

export interface Call {
  operation: ApiOperation;
  request: ApiRequest;
  principal: Principal;
}

export interface CallResult {
  status: "ok" | "refused" | "not_available";
  code?: string;
  http_status?: number;
  body?: unknown;
  file?: { content_type: string; size_bytes: number };
}

export interface Denial {
  tool: string;
  /** Absent where the caller named nothing in the catalog. */
  operation?: ApiOperation;
  principal: Principal;
  code: string;
  message: string;
}

export interface Hooks {
  /** Runs once a call is permitted and valid. To stop it, return `{deny: reason}` or false, or throw. */
  beforeCall?(call: Call): Awaitable<{ deny: string } | boolean | void>;
  /** Runs after every dispatch, with the result as the caller gets it. A throw is logged and changes nothing. */
  afterCall?(call: Call & { result: CallResult }): unknown;
  /** Runs for each refusal that comes before dispatch. A throw is logged and changes nothing. */
  onDenied?(denial: Denial): unknown;
}

export interface GatewayOptions {
  catalog: Catalog;
  dispatch: Dispatch;
  /** The API's documentation, to which whoami and describe_operation point. */
  apiReferenceUrl?: string;
  hooks?: Hooks;
  /** Without it, a principal outside the sandbox can only read. */
  allowProductionWrites?: boolean;
  /** Fields of results that are named like secrets and are not. Their values are still checked by shape. */
  revealFields?: readonly string[];
}

/** Makes one principal's MCP server. It is cheap, so make one for each request or connection. */
export type ServerFactory = (principal: Principal) => McpServer;

export interface HttpHandlerOptions {
  factory: ServerFactory;
  /** Sites whose pages may call, such as `https://claude.ai`. Pages on loopback always may. */
  allowedOrigins?: readonly string[];
}

export interface RequestOptions {
  /** Who the host found the caller to be. Without one, the answer is 401. */
  principal: Principal | null | undefined;
}

/** Serves MCP at whatever path the host mounts it. Neither method rejects. */
export interface HttpHandler {
  fetch(this: void, request: Request, options: RequestOptions): Promise<Response>;
  handle(this: void, req: IncomingMessage, res: ServerResponse, options: RequestOptions): Promise<void>;
}
