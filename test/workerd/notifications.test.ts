import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/values/calendar.ts";
import { download, OWN_ACCOUNT, withPayees } from "./paying/support.ts";
import { api, approved, exportText, fault, newAgent, PAYER, setPolicy, shopPayment, times } from "./support/actors.ts";
import { ADDRESS, listen } from "./support/notifications.ts";
import { productionApi } from "./support/production.ts";
import { advance, sql, useFreshWorld } from "./support/world.ts";

useFreshWorld();

test("a proposal is announced with its amount and link, and nothing that anyone wrote", async () => {
  const [service, agent] = [await listen(), await newAgent({ name: "Planted name" })];
  const payment = await shopPayment("900", { reference: "Planted reference" });
  const { approval_url } = await agent.refund(payment, "250", { note: "Planted note" });
  await advance(MINUTE_MS);
  expect(service.messages).toMatchObject([
    { body: "Waiting for approval: Refund R250.00", headers: { click: approval_url } },
  ]);
  expect(JSON.stringify(service.messages)).not.toMatch(new RegExp(`Planted|${PAYER.name}|\\*4321`));
});

test("a burst of proposals makes one message, in Slack's form if asked", async () => {
  const [service, agent] = [await listen("slack"), await newAgent()];
  await times(20, (index) => agent.link(`${index + 1}`));
  await advance(5 * MINUTE_MS);
  expect(service.messages.map(({ body }) => JSON.parse(body).text)).toEqual([expect.stringContaining("and 15 more")]);
});

test("an outcome that stays unknown is announced, also when the service was down for hours", async () => {
  const [service, agent] = [await listen(), await newAgent()];
  const intentId = await approved(agent.refund(await shopPayment()));
  await fault("lose_request", 100);
  await agent.execute(intentId);
  service.status = 500;
  await advance(6 * HOUR_MS);
  service.status = 200;
  await advance(HOUR_MS);
  expect(service.messages.map(({ body }) => body)).toContain("Outcome unknown: Refund R100.00");
});

test("a day with entries ends in a checkpoint, and a quiet day does not", async () => {
  const service = await listen();
  await advance(3 * DAY_MS);
  const { status: _, httpStatus: __, ...checkpoint } = await api("GET", "/audit/checkpoint");
  expect(service.messages.map(({ body }) => JSON.parse(body.split("\n")[1] ?? ""))).toMatchObject([
    { seq: checkpoint.seq, hash: checkpoint.hash },
  ]);
});

test("the address is kept secret, must be https and must answer, and is not the token's to set in production", async () => {
  const service = await listen();
  const stored = JSON.stringify([await sql("select * from settings"), await api("GET", "/notifications")]);
  expect(stored + (await exportText())).not.toContain("private-topic");

  const plain = await api("PUT", "/notifications", { url: "http://notify.example/topic" });
  expect(plain.message).toContain("https");
  service.status = 404;
  expect((await api("PUT", "/notifications", { url: ADDRESS })).message).toContain("did not accept");
  expect(await productionApi("PUT", "/notifications", { url: ADDRESS })).toMatchObject({ httpStatus: 403 });
});

test("what lapses after its approval was withdrawn is not announced as approved", async () => {
  const service = await listen();
  const agent = await newAgent();
  await setPolicy({
    standing_approvals: [{ kind: "create_payment", max_amount_zar: "500", daily_budget_zar: "5000" }],
  });
  const { intent_id, state } = await agent.link();
  expect(state).toBe("approved");
  await setPolicy({ agent_access: "propose" });
  expect((await agent.get(intent_id)).state).toBe("pending_approval");
  await advance(73 * HOUR_MS);
  expect((await agent.get(intent_id)).state).toBe("expired");
  expect(service.messages.map((m) => m.body).filter((b) => b.includes("lapsed"))).toEqual([]);
});

test("a file is announced as ready only while it has not been downloaded", async () => {
  const { agent, karoo } = await withPayees();
  await api("PUT", "/bank-account", OWN_ACCOUNT);
  const service = await listen();
  const announced = () => service.messages.filter(({ body }) => body.includes("A file is ready")).length;
  const fetched = await approved(agent.payout(karoo, "10", "A", { rail: "bank" }));
  await advance(5000);
  await download(fetched);
  await advance(HOUR_MS);
  expect(announced()).toBe(0);
  await approved(agent.payout(karoo, "20", "B", { rail: "bank" }));
  await advance(HOUR_MS);
  expect(announced()).toBe(1);
});
