import { expect, test, vi } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { api, exportText, newAgent, setPolicy } from "../support/actors.ts";
import { ADDRESS, listen } from "../support/notifications.ts";
import { invite, openProduction, productionChain, sandboxOperator } from "../support/production.ts";
import { problemInExport } from "../support/verification.ts";
import { advance, ledger, restart, sql, useFreshWorld } from "../support/world.ts";
import { bodies, newDevice, rowsWritten, subscribe } from "./support.ts";

useFreshWorld();

const deviceIds = async (environment = "sandbox") =>
  (await sql("select id from devices order by rowid", ledger(environment))).map(({ id }) => id);

test("a proposal reaches each device encrypted and signed, with its own link and no names", async () => {
  const [operator, agent] = [await sandboxOperator(), await newAgent({ name: "Planted name" })];
  const [phone, laptop] = [await subscribe(operator), await subscribe(operator, "laptop")];
  await restart();
  const { approval_url } = await agent.link("250", { reference: "Planted reference", note: "Planted note" });
  await advance(2 * DAY_MS);
  const notification = {
    title: "Randgate sandbox",
    body: "Waiting for approval: Pay link R250.00",
    navigate: approval_url,
  };
  for (const { shown } of [phone, laptop]) expect(shown).toEqual([{ web_push: 8030, notification }]);

  expect(phone.headers).toMatchObject({ ttl: "259200", "content-encoding": "aes128gcm" });
  const [, header, claims, signature, key] =
    /^vapid t=(.*)\.(.*)\.(.*), k=(.*)$/.exec(phone.headers.authorization) ?? [];
  expect((await operator.request("/sandbox/set-up")).html).toContain(`data-push-key="${key}"`);
  const [bytes, ecdsa] = [
    (text: string) => Buffer.from(text, "base64url"),
    { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" },
  ];
  const publicKey = await crypto.subtle.importKey("raw", bytes(key), ecdsa, false, ["verify"]);
  expect(await crypto.subtle.verify(ecdsa, publicKey, bytes(signature), Buffer.from(`${header}.${claims}`))).toBe(true);
  expect(JSON.parse(bytes(claims).toString()).aud).toBe("https://phone.push.apple.com");

  const kept = [
    await sql("select * from devices"),
    await exportText(),
    await operator.request("/sandbox/notifications"),
  ];
  expect(JSON.stringify(kept)).not.toMatch(new RegExp(`a-private-endpoint|${phone.fields.auth}`));
});

test("a channel that fails repeats nothing on another, is in the inbox after a while, and leaves it when it works", async () => {
  const [chat, operator, agent] = [await listen(), await sandboxOperator(), await newAgent()];
  const [phone, laptop] = [await subscribe(operator), await subscribe(operator, "laptop")];
  const home = async () => (await operator.request("/sandbox")).text;
  phone.status = chat.status = 429;
  await agent.link();
  await advance(2 * MINUTE_MS);
  expect(await home()).not.toContain("not reaching");
  await advance(HOUR_MS);
  expect(await home()).toMatch(/Needs you \(3\).*not reaching A browser.*It answered 429.*not reaching notify.example/);

  chat.status = 200;
  await operator.post("/sandbox/notifications/test");
  expect(await home()).toContain("Needs you (2)");
  phone.status = 201;
  await advance(HOUR_MS);
  expect(await home()).not.toContain("not reaching");
  for (const device of [phone, laptop]) expect(bodies(device)).toEqual(["Waiting for approval: Pay link R100.00"]);
});

test("a subscription that has ended is not tried again, and stays in the inbox until its browser comes back", async () => {
  const [operator, agent] = [await sandboxOperator(), await newAgent()];
  const phone = await subscribe(operator);
  phone.status = 410;
  for (const amount of ["1", "2"]) await agent.link(amount).then(() => advance(HOUR_MS));
  expect(phone.tries).toBe(2);
  expect((await operator.request("/sandbox")).text).toContain("has stopped taking notifications");
  await subscribe(operator, "again");
  expect((await operator.request("/sandbox")).text).not.toContain("not reaching");
  expect(await deviceIds()).toHaveLength(1);
});

test("a subscription that is no browser's is refused before any request, and one that takes no push is not kept", async () => {
  const [operator, device] = [await sandboxOperator(), newDevice()];
  const add = async (changes: object) =>
    (await operator.post("/sandbox/devices", { ...device.fields, ...changes })).status;
  const endpoints = [
    "https://other.example/x",
    "http://phone.push.apple.com/x",
    "https://fcm.googleapis.com.example/x",
    "x",
  ];
  const offCurve = Buffer.from([4, ...Array(64).fill(1)]).toString("base64url");
  for (const changes of [...endpoints.map((endpoint) => ({ endpoint })), { p256dh: offCurve }, { auth: "short" }])
    expect(await add(changes)).toBe(400);
  expect(fetch).not.toHaveBeenCalled();
  device.status = 403;
  expect(await add({})).toBe(400);
  expect(await deviceIds()).toEqual([]);

  for (const name of ["a", "b", "c", "d", "e", "a"]) await subscribe(operator, name);
  expect((await operator.post("/sandbox/devices", newDevice("f").fields)).text).toContain("can have 5 devices");
});

test("a device is its person's or an owner's to remove, and goes with the person in both environments", async () => {
  const { owner, agent } = await openProduction();
  const approver = await invite(owner, "approver");
  expect((await approver.request("/production")).text).toContain("Turn on notifications");
  const owners = await subscribe(owner, "owner", "production");
  const theirs = [await subscribe(approver, "one", "production"), await subscribe(approver, "two")];
  expect((await approver.request("/production")).text).not.toContain("Turn on notifications");
  const [ownersId] = await deviceIds("production");
  for (const act of ["remove", "test"])
    expect(await approver.post(`/production/devices/${ownersId}/${act}`)).toMatchObject({ status: 403 });

  await agent.link();
  await (await newAgent()).link();
  await owner.submit(`/production/operators/${(await productionChain("passkey_added")).at(-1).operator_id}/remove`);
  await advance(HOUR_MS);
  expect([owners, ...theirs].map(({ shown }) => shown.length)).toEqual([1, 0, 0]);
  expect([await deviceIds("production"), await deviceIds()]).toEqual([[ownersId], []]);
  await owner.post(`/production/devices/${ownersId}/remove`);
  expect(await deviceIds("production")).toEqual([]);
  expect(await problemInExport(await exportText("production"))).toBeUndefined();
});

test("a message costs few rows however many devices get it, and what a standing approval covers costs none", async () => {
  const [operator, agent] = [await sandboxOperator(), await newAgent()];
  await setPolicy({ standing_approvals: [{ kind: "create_payment", max_amount_zar: "50", daily_budget_zar: "5000" }] });
  const proposal = (amount: number) => rowsWritten(() => agent.link(amount).then(() => advance(2 * MINUTE_MS)));
  for (const amount of [1, 101]) await proposal(amount);
  const [covered, waiting] = [await proposal(2), await proposal(102)];
  for (const name of ["a", "b", "c", "d", "e"]) await subscribe(operator, name);
  await proposal(103);
  expect(await proposal(3)).toBe(covered);
  expect((await proposal(104)) - waiting).toBeLessThanOrEqual(12);
});

test("proposals that keep coming make about one message a minute, also across restarts", async () => {
  const [operator, agent] = [await sandboxOperator(), await newAgent()];
  const phone = await subscribe(operator);
  for (let amount = 1; amount <= 9; amount++) {
    await agent.link(amount);
    await advance(20_000);
    await restart();
  }
  await advance(HOUR_MS);
  expect(phone.shown).toHaveLength(4);
  expect(
    bodies(phone)
      .join()
      .match(/Pay link/g),
  ).toHaveLength(9);
});

test("an ntfy token is sent with each message, is kept secret, and is not for Slack", async () => {
  const [chat, token] = [await listen(), "tk_synthetictoken"];
  await api("PUT", "/notifications", { url: ADDRESS, token });
  await (await newAgent()).link();
  await advance(MINUTE_MS);
  expect(chat.messages.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill(`Bearer ${token}`));
  expect(JSON.stringify([await sql("select * from settings"), await api("GET", "/notifications")])).not.toContain(
    token,
  );
  vi.mocked(fetch).mockClear();
  expect(await api("PUT", "/notifications", { url: ADDRESS, token, style: "slack" })).toMatchObject({ field: "token" });
  expect(fetch).not.toHaveBeenCalled();
});
