import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { isEnvironment } from "../../core/values/environment.ts";
import { type App, MAX_OPEN_BODY_BYTES } from "../http/context.ts";

const HTTP_STATUSES = { accepted: 200, ignored: 200, bad_signature: 401, no_such_rail: 404, try_later: 503 } as const;

// The Ledger must hash a body, and for some rails parse it, before it knows who sent it.
const smallBody = bodyLimit({
  maxSize: MAX_OPEN_BODY_BYTES,
  onError: (c) => c.json({ outcome: "too_large", max_bytes: MAX_OPEN_BODY_BYTES }, 413),
});

export const webhookRoutes = new Hono<App>().post("/webhooks/:environment/:rail", smallBody, async (c) => {
  const { environment, rail } = c.req.param();
  if (!isEnvironment(environment)) return c.notFound();
  // The signature covers the bytes as they came, so they are passed on unread.
  const body = new Uint8Array(await c.req.arrayBuffer());
  const headers = Object.fromEntries(c.req.raw.headers);
  const outcome = await c.env.LEDGER.getByName(environment).receiveWebhook(rail, headers, body);
  return c.json({ outcome }, HTTP_STATUSES[outcome]);
});
