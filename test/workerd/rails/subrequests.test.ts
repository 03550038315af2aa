import { expect, test, vi } from "vitest";
import { HOUR_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { Ledger } from "../../../durable-objects/ledger/ledger.ts";
import { approved, chain, newAgent, setPolicy, times } from "../support/actors.ts";
import { until } from "../support/wire.ts";
import { advance, restart, sql, standInForStitch, useFreshWorld } from "../support/world.ts";
import { NAMES, serve, STAND_INS } from "./stand-ins/index.ts";
import { OzowStandIn } from "./stand-ins/ozow.ts";

useFreshWorld();

async function businessOn(standIn: InstanceType<(typeof STAND_INS)[keyof typeof STAND_INS]>) {
  await restart(serve(standIn));
  await setPolicy({ default_rail: standIn.name });
  return newAgent();
}

test("polls that need more than 50 requests together all end, without waiting for their next turn", async () => {
  const ozow = new OzowStandIn();
  const agent = await businessOn(ozow);
  for (let count = 0; count < 8; count++) {
    const { result } = await agent.carryOut(agent.link("10", { reference: `INV-${count}` }));
    for (const attempt of [...Array(4).fill("Error"), ...Array(4).fill("Successful")]) {
      ozow.pay(result.payment_id, attempt);
    }
  }
  vi.mocked(fetch).mockClear();
  await advance(15 * MINUTE_MS);
  expect(vi.mocked(fetch).mock.calls).toHaveLength(72);
  expect((await chain("payment_updated")).map(({ rail_status }) => rail_status)).toEqual(Array(8).fill("paid"));
});

test("a write that finds the requests spent waits before it is committed, and is then sent once", async () => {
  const ozow = new OzowStandIn();
  const agent = await businessOn(ozow);
  const ids = [];
  for (let count = 0; count < 55; count++) ids.push(await approved(agent.link("10", { reference: `INV-${count}` })));
  await restart(serve(ozow));
  let hasToken = false;
  vi.mocked(fetch).mockImplementation(async (url: any, init) => {
    await until(() => hasToken);
    return ozow.fetch(url, init);
  });
  const calls = vi.spyOn(Ledger.prototype, "call");
  const answers = times(55, (index) => agent.execute(ids[index]));
  await until(() => calls.mock.calls.length === 55);
  hasToken = true;
  await until(() => ozow.writes.length >= 49);
  expect(await sql("select id from intents where state = 'approved'")).toHaveLength(6);
  await advance(0);
  expect((await answers).map(({ state }) => state)).toEqual(Array(55).fill("executed"));
  expect([ozow.writes.length, await chain("intent_unknown")]).toEqual([55, []]);
});

const refuseWrites = (isWrite: (url: string, init: any) => boolean) => {
  const send = vi.mocked(fetch).getMockImplementation();
  vi.mocked(fetch).mockImplementation((url: any, init) =>
    isWrite(url, init)
      ? Promise.reject(new Error("Too many subrequests by single Worker invocation."))
      : send(url, init),
  );
};
const NOT_SENT = { state: "failed", detail: expect.stringContaining("was not sent") };

test.each(NAMES)("%s: a write that Cloudflare did not let out is not unknown", async (name) => {
  const standIn = new STAND_INS[name]();
  const agent = await businessOn(standIn);
  await agent.carryOut(agent.link("5"));
  refuseWrites((_, { method }) => method === "POST");
  expect(await agent.carryOut(agent.link("10"))).toMatchObject(NOT_SENT);
  await advance(HOUR_MS);
  expect([standIn.held().payments, await chain("intent_unknown")]).toEqual([[500], []]);
});

test("peach: nor is a refund, which could never be resent", async () => {
  const peach = new STAND_INS.peach();
  const agent = await businessOn(peach);
  const { payment_id } = (await agent.carryOut(agent.link("10"))).result;
  peach.pay(payment_id);
  refuseWrites((url) => url.endsWith("/refund"));
  expect(await agent.carryOut(agent.refund(payment_id, "4"))).toMatchObject(NOT_SENT);
});

test("stitch: nor is a link", async () => {
  await restart(standInForStitch("SANDBOX"));
  const agent = await newAgent();
  refuseWrites((_, { body }) => body.includes("mutation"));
  expect(await agent.carryOut(agent.link("10"))).toMatchObject(NOT_SENT);
  expect(await chain("intent_unknown")).toEqual([]);
});

test("a second try that is not let out says nothing of the first", async () => {
  const ozow = new OzowStandIn();
  const agent = await businessOn(ozow);
  vi.mocked(fetch).mockImplementation(async (url: any, init) => {
    if (url.endsWith("/token")) return ozow.fetch(url, init);
    if (ozow.writes.length > 0) throw new Error("Too many subrequests.");
    await ozow.fetch(url, init);
    return new Response("", { status: 401 });
  });
  expect(await agent.carryOut(agent.link("10"))).toMatchObject({ state: "unknown" });
});
