// A web shop's backend: it makes a pay link for each order, and ships when the webhook says that it was paid.
// docs/developer/events.md says how to run it.
import { randomUUID } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Webhook } from "standardwebhooks";

const { MCP_URL = "", AGENT_KEY = "", WEBHOOK_SECRET = "", PORT = "3000" } = process.env;
const ORIGIN = `http://127.0.0.1:${PORT}`;
const PRICE_ZAR = "249.00";

interface Intent {
  intent_id: string;
  result?: { url: string };
}

interface PaymentEvent {
  type: string;
  data: { intent_id?: string; amount_zar?: string; metadata?: { order?: string } };
}

/** A real shop keeps these in its database. */
const orders = new Map<string, { intentId: string; isPaid: boolean }>();

const webhook = new Webhook(WEBHOOK_SECRET);
const randgate = new Client({ name: "example-shop", version: "1" });
const requestInit = { headers: { authorization: `Bearer ${AGENT_KEY}` } };
await randgate.connect(new StreamableHTTPClientTransport(new URL(MCP_URL), { requestInit }));

async function call(name: string, input: Record<string, unknown>): Promise<Intent> {
  const { isError, content, structuredContent } = await randgate.callTool({ name, arguments: input });
  if (isError) throw new Error(JSON.stringify(content));
  return structuredContent as Intent;
}

/** A standing approval for pay links lets this go with no person. */
async function checkOut(response: ServerResponse): Promise<void> {
  const order = randomUUID();
  const { intent_id } = await call("create_payment", {
    idempotency_key: order,
    amount_zar: PRICE_ZAR,
    reference: `SHOP-${order.slice(0, 6)}`,
    metadata: { order },
    return_url: `${ORIGIN}/orders/${order}`,
  });
  orders.set(order, { intentId: intent_id, isPaid: false });
  const { result } = await call("execute_intent", { intent_id });
  if (!result) throw new Error(`No link yet: see get_intent for ${intent_id}`);
  response.writeHead(303, { location: result.url }).end();
}

function verified(body: string, request: IncomingMessage): PaymentEvent | undefined {
  try {
    return webhook.verify(body, request.headers as Record<string, string>) as PaymentEvent;
  } catch {
    return undefined;
  }
}

async function hear(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const event = verified(await text(request), request);
  const orderId = event?.data.metadata?.order ?? "";
  const order = orders.get(orderId);
  // Any agent can write any metadata, so the link and the amount are checked too. An event can come twice.
  const isOurs = order?.intentId === event?.data.intent_id && event?.data.amount_zar === PRICE_ZAR;
  if (event?.type === "payment.paid" && order && isOurs && !order.isPaid) {
    order.isPaid = true;
    console.log(`Ship order ${orderId}`);
  }
  response.writeHead(event ? 204 : 401).end();
}

async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const route = `${request.method} ${new URL(request.url ?? "", ORIGIN).pathname}`;
  if (route === "POST /checkout") return checkOut(response);
  if (route === "POST /webhook") return hear(request, response);
  // Coming back here proves nothing: only the webhook does.
  const order = orders.get(route.replace("GET /orders/", ""));
  if (order) response.end(order.isPaid ? "Paid. Thank you!" : "Waiting for your payment.");
  else response.writeHead(404).end();
}

createServer((request, response) => {
  answer(request, response).catch((error: unknown) => {
    console.error(error);
    response.writeHead(502).end();
  });
}).listen(Number(PORT), "127.0.0.1", () => console.log(`Listening at ${ORIGIN}`));
