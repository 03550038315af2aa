// `randgate/gateway`: any HTTP API behind the seven tools. The Worker imports nothing from this folder.
import type * as Api from "./api/api.d.cts";
import { createDispatch } from "./api/dispatch.ts";
import { requestPath } from "./api/serialise.ts";
import { createServerFactory } from "./factory.ts";
import { createHttpHandler } from "./http-handler.ts";
import { buildCatalog } from "./openapi/build-catalog.ts";

// Fails to compile if the published types stop describing the code.
({ buildCatalog, createDispatch, createHttpHandler, createServerFactory, requestPath }) satisfies Omit<
  typeof Api,
  "default"
>;

export type * from "./api/api.d.cts";
export { buildCatalog, createDispatch, createHttpHandler, createServerFactory, requestPath };
