import { describe, expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { backend, bodies, HOOK, paidLink, subscribe } from "../events/support.ts";
import { api, newAgent } from "../support/actors.ts";
import { listen } from "../support/notifications.ts";
import { invite, openProduction, sandboxOperator } from "../support/production.ts";
import { advance, ledger, restart, sql, useFreshWorld, witness } from "../support/world.ts";
import { backUp, moveHouse, newRecoveryKey, read, restore } from "./backing-up.ts";
import { bookmark, isFrozen, levelAndUnfreeze } from "./support.ts";

useFreshWorld();

const RESTORED = "Randgate was restored to an earlier time, and is frozen. See what it forgot.";
const failing = async () =>
  (await (await sandboxOperator()).request("/sandbox")).text.match(/\w+(?= are not reaching)/g) ?? [];

describe("after a rollback", () => {
  test("a device hears of it, unless it had been removed", async () => {
    const owner = await sandboxOperator();
    const [lost, kept] = [await subscribe(owner), await subscribe(owner, "laptop")];
    const putBack = await bookmark();
    const [{ id }] = await sql("select id from devices order by rowid");
    await owner.post(`/sandbox/devices/${id}/remove`, {});
    expect(await sql("select id from devices")).toHaveLength(1);
    await putBack();
    await levelAndUnfreeze();
    expect([bodies(lost), bodies(kept)]).toEqual([[], [RESTORED]]);
  });

  test("a removed person's device hears nothing", async () => {
    const { owner } = await openProduction();
    const leaver = await invite(owner, "approver", "Sipho");
    const [theirs, owners] = [await subscribe(leaver, "a", "production"), await subscribe(owner, "b", "production")];
    const putBack = await bookmark("production");
    const [{ id }] = await sql("select id from operators where name = 'Sipho'", ledger("production"));
    await owner.submit(`/production/operators/${id}/remove`);
    await putBack();
    expect(await isFrozen("production")).toBe(true);
    await advance(MINUTE_MS);
    expect([bodies(theirs), bodies(owners)]).toEqual([[], [RESTORED]]);
  });

  test.each([{ url: "https://other.example/hook" }, {}])(
    "a webhook that had been set to %o is held, and loses nothing",
    async (change) => {
      const [agent, shop] = [await newAgent(), await backend()];
      const putBack = await bookmark();
      await api("PUT", "/webhook", change);
      await putBack();
      await levelAndUnfreeze();
      await paidLink(agent);
      expect(await api("POST", "/webhook/resend", {})).toMatchObject({ code: "WRONG_STATE" });
      await advance(2 * DAY_MS);
      expect([shop.tries, await failing()]).toEqual([[], ["Events"]]);

      shop.secret = (await api("PUT", "/webhook", { url: HOOK })).secret;
      await advance(MINUTE_MS);
      expect([shop.events.map(({ type }) => type), await failing()]).toEqual([["payment.paid"], []]);
    },
  );

  test("an address for notifications that had been turned off gets none", async () => {
    const { messages } = await listen();
    const putBack = await bookmark();
    await api("PUT", "/notifications", { style: "ntfy" });
    await putBack();
    await levelAndUnfreeze();
    expect([messages, await failing()]).toEqual([[], ["Notifications"]]);
  });

  test("a cursor from the lost time is refused, and both readers tell of what is found again", async () => {
    const [agent, shop] = [await newAgent({ toolsets: ["payments", "books"] }), await backend()];
    await paidLink(agent, "10");
    const kept = (await agent.call("list_events")).next_after;
    const putBack = await bookmark();
    const { intent_id } = await paidLink(agent, "20");
    const lost = (await agent.call("list_events")).next_after;
    shop.events.length = 0;
    await putBack();
    await levelAndUnfreeze();
    await advance(HOUR_MS);
    expect(await agent.call("list_events", { after: lost })).toMatchObject({ code: "NOT_FOUND" });
    const { items } = await agent.call("list_events", { after: kept });
    expect(items).toMatchObject([{ type: "payment.paid", data: { intent_id } }]);
    expect(shop.events).toMatchObject(items);
  });
});

describe("a backup in another deployment", () => {
  async function moved() {
    const [agent, shop] = [await newAgent(), await backend()];
    const phone = await subscribe(await sandboxOperator());
    const vapidKey = phone.headers.authorization.split("k=")[1];
    const { parts } = await backUp(await newRecoveryKey());
    await moveHouse();
    return { agent, shop, phone, vapidKey, parts };
  }

  test("at the same address keeps its devices, its key for them and the webhook's secret", async () => {
    const { agent, shop, phone, vapidKey, parts } = await moved();
    await restore(parts);
    await levelAndUnfreeze();
    expect([bodies(phone), phone.headers.authorization.split("k=")[1]]).toEqual([[RESTORED], vapidKey]);
    await paidLink(agent);
    expect(shop.events).toMatchObject([{ type: "payment.paid" }]);
  });

  test("at another address sends nobody to the old one", async () => {
    const { agent, phone, parts } = await moved();
    for (const part of parts)
      expect(await ledger().restore(part, "", "https://new.example")).toMatchObject({ next: read(part).next });
    await levelAndUnfreeze();
    await agent.link();
    await advance(HOUR_MS);
    expect([bodies(phone), await failing()]).toEqual([[], ["Notifications"]]);
  });
});

test("a dead webhook is not tried on the rows that are kept in reserve", async () => {
  const [agent, shop] = [await newAgent(), await backend()];
  shop.answer = () => new Response(null, { status: 500 });
  await paidLink(agent);
  await witness().countRows(61_000);
  await restart({ DAILY_ROW_WRITES: "100000" });
  await isFrozen();
  shop.tries.length = 0;
  await advance(6 * HOUR_MS);
  expect(shop.tries).toEqual([]);
  shop.answer = () => new Response();
  await advance(DAY_MS);
  expect(shop.events).toHaveLength(1);
});
