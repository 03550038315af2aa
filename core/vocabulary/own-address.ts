import type { Environment } from "../values/environment.ts";

/** Stands for the deployment's origin, which only a request can tell. It resolves nowhere. */
export const OWN_ORIGIN = "https://randgate-itself.invalid";

/** Where a rail sends a customer afterwards. */
export function returnPath(environment: Environment): string {
  return `/return/${environment}`;
}

/** Puts the real origin in, also where it is part of a URL's query. */
export function withOrigin(text: string, origin: string): string {
  return text.replaceAll(OWN_ORIGIN, origin).replaceAll(encodeURIComponent(OWN_ORIGIN), encodeURIComponent(origin));
}
