import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { PACKAGE_ROOT } from "../../cli/local/node-runtime.ts";
import { Visitor } from "../visitor.ts";
import { Script } from "./support/command.ts";
import { startServer } from "./support/server.ts";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return String(port);
}

test("the example shop ships an order once, when the webhook says that it was paid", async () => {
  const [{ operator, mcpUrl, agentKey, url }, PORT] = [await startServer(), await freePort()];
  const origin = `http://127.0.0.1:${PORT}`;
  await operator.send("PATCH", "/policy", {
    return_origins: [origin],
    standing_approvals: [{ kind: "create_payment", max_amount_zar: "500", daily_budget_zar: "5000" }],
  });
  const { secret }: any = await operator.send("PUT", "/webhook", { url: `${origin}/webhook` });
  const env = { MCP_URL: mcpUrl, AGENT_KEY: agentKey, WEBHOOK_SECRET: secret, PORT };
  const shop = new Script("--import=tsx", [path.join("examples", "shop.ts")], { cwd: PACKAGE_ROOT, env });
  await shop.printed(/Listening/);

  const payer = new Visitor(url);
  const link = (await payer.post(`${origin}/checkout`)).location ?? "";
  const orderPage = /href="([^"]*\/orders\/[^"]*)"/.exec((await payer.request(link)).html)?.[1] ?? "";
  expect((await payer.request(orderPage)).text).toContain("Waiting");
  expect((await fetch(`${origin}/webhook`, { method: "POST", body: "{}" })).status).toBe(401);

  await payer.post(link, { name: "Sipho Dlamini" });
  await shop.printed(/Ship order/);
  expect((await payer.request(orderPage)).text).toContain("Paid");

  const deliveries = async () => ((await operator.send("GET", "/webhook")) as any).items;
  await vi.waitFor(async () => expect(await deliveries()).toMatchObject([{ state: "delivered" }]), 30_000);
  await operator.send("POST", "/webhook/resend", { event_id: (await deliveries())[0].event_id });
  await vi.waitFor(async () => expect(await deliveries()).toMatchObject([{ state: "delivered" }]), 30_000);
  expect(shop.stdout.match(/Ship order/g)).toHaveLength(1);
});
