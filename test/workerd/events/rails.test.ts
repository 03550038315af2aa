import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS } from "../../../core/values/calendar.ts";
import { deliverWebhooks, NAMES, serve, STAND_INS } from "../rails/stand-ins/index.ts";
import { newAgent, setPolicy } from "../support/actors.ts";
import { advance, ORIGIN, restart, standInForStitch, useFreshWorld } from "../support/world.ts";

useFreshWorld();

const return_url = "https://shop.example/thanks";

async function shopWith(variables: Record<string, string>) {
  await restart(variables);
  await setPolicy({ return_origins: ["https://shop.example"] });
  const agent = await newAgent({ toolsets: ["payments", "books"] });
  const told = async () =>
    (await agent.call("list_events")).items.map(({ type, data }: any) => `${type} ${data.amount_zar}`);
  return { agent, told };
}

test.each(NAMES)("%s: a link that is paid twice is told as paid, and then as paid again", async (name) => {
  const standIn = new STAND_INS[name]();
  const { agent, told } = await shopWith(serve(standIn));
  const { result } = await agent.carryOut(agent.link("70"));
  for (let payments = 0; payments < 2; payments++) {
    standIn.pay(result.payment_id);
    await deliverWebhooks(standIn);
    await advance(HOUR_MS);
  }
  expect(await told()).toEqual(["payment.paid 70.00", "payment.paid_again 140.00"]);
});

test("a link that is cancelled, and one that runs out, are told", async () => {
  const { agent, told } = await shopWith({});
  await agent.carryOut(agent.cancelLink((await agent.carryOut(agent.link("1"))).result.payment_id));
  await advance(HOUR_MS);
  await agent.carryOut(agent.link("2", { expires_in_days: 1 }));
  await advance(3 * DAY_MS);
  expect(await told()).toEqual(["payment.cancelled 1.00", "payment.expired 2.00"]);
});

test.each(["ozow", "yoco"] as const)("%s is given the return_url", async (name) => {
  const standIn = new STAND_INS[name]();
  const { agent } = await shopWith(serve(standIn));
  await agent.carryOut(agent.link("70", { return_url, metadata: { order: "planted" } }));
  expect(standIn.writes).toMatchObject([{ body: expect.stringContaining(return_url) }]);
  expect(standIn.writes[0].body).not.toContain("planted");
});

test("a return_url is refused where the payer would never reach it", async () => {
  const refused = { code: "RAIL_UNSUPPORTED", message: expect.stringContaining("Leave out return_url") };
  const { agent } = await shopWith(serve(new STAND_INS.peach()));
  expect(await agent.link("70", { return_url })).toMatchObject(refused);
  await restart({ ...standInForStitch("SANDBOX"), SANDBOX_STITCH_REDIRECT_URI: "https://shop.example/other" });
  expect(await agent.link("70", { return_url })).toMatchObject(refused);

  await restart(standInForStitch("SANDBOX"));
  const { result } = await agent.carryOut(agent.link("70", { return_url }));
  expect(new URL(result.url).searchParams.get("redirect_uri")).toBe(`${ORIGIN}/return/sandbox`);
});
