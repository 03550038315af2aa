import { Hono } from "hono";
import { type Environment, ENVIRONMENTS } from "../../../core/values/environment.ts";
import { drawIcon } from "./icon.ts";
import serviceWorker from "./service-worker.browser.js";

// What lets a phone install the dashboard. Each environment is an app of its own, in its banner's colours.

const APPS = {
  production: { name: "Randgate", paper: "#0a3d5c", ink: "#ffffff" },
  sandbox: { name: "Randgate sandbox", paper: "#f6c445", ink: "#241b00" },
};
const ICON_SIZES = [192, 512] as const;
const KEEP_FOR_A_DAY = { "cache-control": "public, max-age=86400" };

/** At the root, since a service worker serves nothing above its own address. */
export const SERVICE_WORKER_PATH = "/service-worker.js";

export function manifestPath(environment: Environment): string {
  return `/assets/${environment}.webmanifest`;
}

export function iconPath(environment: Environment, size: (typeof ICON_SIZES)[number]): string {
  return `/assets/icon-${environment}-${size}.png`;
}

function manifestOf(environment: Environment): object {
  return {
    id: `/${environment}`,
    name: APPS[environment].name,
    start_url: `/${environment}`,
    scope: `/${environment}`,
    display: "standalone",
    theme_color: APPS[environment].paper,
    background_color: APPS[environment].paper,
    icons: ICON_SIZES.map((size) => ({
      src: iconPath(environment, size),
      sizes: `${size}x${size}`,
      type: "image/png",
      purpose: "any maskable",
    })),
  };
}

export const installRoutes = new Hono().get(SERVICE_WORKER_PATH, (c) =>
  c.body(serviceWorker, 200, { "content-type": "text/javascript; charset=utf-8", "cache-control": "no-cache" }),
);
for (const environment of ENVIRONMENTS) {
  installRoutes.get(manifestPath(environment), (c) =>
    c.json(manifestOf(environment), 200, { "content-type": "application/manifest+json", ...KEEP_FOR_A_DAY }),
  );
  for (const size of ICON_SIZES) {
    installRoutes.get(iconPath(environment, size), (c) =>
      c.body(new Uint8Array(drawIcon(size, APPS[environment])), 200, {
        "content-type": "image/png",
        ...KEEP_FOR_A_DAY,
      }),
    );
  }
}
