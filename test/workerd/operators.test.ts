import { describe, expect, test } from "vitest";
import { enrolLink } from "../../core/deployment/deployment.ts";
import { DAY_MS, HOUR_MS } from "../../core/values/calendar.ts";
import { approved, exportText, fault, newAgent, rail, shopPayment, times } from "./support/actors.ts";
import { deploy, invite, newVisitor, openProduction, productionApi, productionChain } from "./support/production.ts";
import { holdWire } from "./support/wire.ts";
import { advance, ledger, ORIGIN, sql, useFreshWorld } from "./support/world.ts";

useFreshWorld();

const people = async (): Promise<any[]> => (await productionApi("GET", "/operators")).items;
const statusFor = async (person: any) => (await person.request("/production")).status;

test("a person of production can settle an unknown outcome in the sandbox, which keeps no people", async () => {
  const { owner } = await openProduction();
  const agent = await newAgent();
  const intent_id = await approved(agent.refund(await shopPayment()));
  await fault("lose_request");
  await agent.execute(intent_id);
  await owner.post(`/sandbox/intents/${intent_id}/settle`, { outcome: "failed" });
  expect(await agent.get(intent_id)).toMatchObject({ state: "failed" });
});

test("a customer's page does not speak of production", async () => {
  await openProduction();
  expect((await newVisitor().request("/return/production")).text).not.toContain("real money");
  expect((await newVisitor().request("/return/sandbox")).text).toContain("Sandbox: no real money moves");
});

describe("the owner link", () => {
  test("enrols one owner, however many race for it, and opening it uses nothing up", async () => {
    const link = await deploy();
    await newVisitor().request(link);
    const pages = await times(4, (index) => newVisitor().enrol(link, `Owner ${index}`));
    expect(pages.filter(({ status }) => status === 303)).toHaveLength(1);
    expect(await newVisitor().enrol(link, "Late")).toMatchObject({ status: 403 });
    expect(await people()).toMatchObject([{ role: "owner" }]);
    expect(await exportText("production")).not.toContain(new URL(link).searchParams.get("code"));
  });

  test("lasts a day, and wrong guesses write nothing", async () => {
    const link = await deploy();
    const before = await exportText("production");
    expect(await newVisitor().enrol(`${link}x`, "Guess")).toMatchObject({ status: 403 });
    await advance(DAY_MS);
    expect(await newVisitor().enrol(link, "Late")).toMatchObject({ status: 403 });
    expect(await exportText("production")).toBe(before);
  });

  test("needs a name and a verified user, and survives a failed try", async () => {
    const [link, owner] = [await deploy(), newVisitor()];
    expect((await owner.enrol(link, " ")).text).toContain("name");
    owner.passkey.verifiesUser = false;
    expect((await owner.enrol(link, "Naledi")).text).toContain("needs a PIN");
    owner.passkey.verifiesUser = true;
    expect(await owner.enrol(link, "Naledi")).toMatchObject({ location: "/production/set-up" });
  });

  test.each([
    ["hunter2", 503],
    ["a".repeat(40), 503],
    ["a set-up secret of the owner's own, 2 & more", 303],
  ])("can be a secret of the owner's own: %s", async (secret, status) => {
    await deploy({ RANDGATE_SETUP_SECRET: secret });
    expect(await newVisitor().enrol(enrolLink(ORIGIN, secret), "Naledi")).toMatchObject({ status });
  });

  test("is a recovery once there is an owner: audited, frozen, with everyone signed out", async () => {
    const { owner, agent } = await openProduction();
    const { copyable: invitation } = await owner.submit("/production/invitations", { name: "Pending", role: "owner" });
    const [link, recovering] = [await deploy(), newVisitor()];
    expect((await recovering.request(link)).text).toContain("freezes production");
    const { location } = await recovering.enrol(link, "Naledi, new phone");
    expect((await recovering.request(location ?? "")).text).toContain("A lost passkey can still sign in");

    expect(await productionChain("owner_recovered")).toHaveLength(1);
    expect(await agent.link()).toMatchObject({ code: "FROZEN" });
    expect([await statusFor(owner), await statusFor(recovering)]).toEqual([401, 200]);
    expect(await newVisitor().enrol(invitation)).toMatchObject({ status: 403 });
  });
});

test("the set-up page shows the standing approval that is in force, and unticking ends it", async () => {
  const { owner } = await openProduction();
  const amounts = { "create_payment.max_amount_zar": "500", "create_payment.daily_budget_zar": "2000" };
  await owner.submit("/production/set-up", { agent_access: "execute", standing: "yes", ...amounts });
  const { html } = await owner.request("/production/set-up");
  expect(html).toMatch(/name="standing" value="yes" checked.*value="500\.00".*value="2000\.00"/);
  await owner.submit("/production/set-up", { agent_access: "execute", ...amounts });
  expect(await productionApi("GET", "/policy")).toMatchObject({ standing_approvals: [] });
});

test("the audit page says what was signed, which key was revoked, and who froze", async () => {
  const { owner, agent } = await openProduction();
  await owner.approve((await agent.refund(await shopPayment(), "45")).intent_id);
  const [{ id }] = (await productionApi("GET", "/keys")).items;
  await owner.post(`/production/keys/${id}/revoke`);
  await owner.post("/production/freeze");
  expect((await owner.request("/production/audit")).text).toMatch(
    /Policy changed Frozen: yes \(was no\) Naledi.*Agent revoked Agent “Books”.*Approve · R45\.00 to .*\*4321/,
  );
});

test("reloading a new key's page says that it was done, also with an authenticator that counts", async () => {
  const { owner } = await openProduction();
  const form = { name: "Second", access: "read" };
  const signed = { ...form, proof: owner.passkey.sign((await owner.post("/production/keys", form)).ceremony) };
  await owner.post("/production/keys", signed);
  await sql("update passkeys set counter = 1", ledger("production"));
  expect((await owner.post("/production/keys", signed)).text).toContain("nothing was done again");
  expect((await productionApi("GET", "/keys")).items).toHaveLength(2);
});

describe("an invitation", () => {
  test("gives its own name and role, once", async () => {
    const { owner } = await openProduction();
    const { copyable: link } = await owner.submit("/production/invitations", { name: "Pieter", role: "approver" });
    await newVisitor().enrol(link, "Somebody else");
    expect(await newVisitor().enrol(link)).toMatchObject({ status: 403 });
    expect((await people()).map(({ name, role }) => [name, role])).toContainEqual(["Pieter", "approver"]);
  });

  test("lapses after 72 hours, and can be withdrawn with the token", async () => {
    const { owner } = await openProduction();
    const newLink = async () => (await owner.submit("/production/invitations", { name: "P", role: "owner" })).copyable;
    const lapsing = await newLink();
    await advance(72 * HOUR_MS);
    const withdrawn = await newLink();
    const [{ id }] = (await productionApi("GET", "/operators")).invitations;
    await productionApi("DELETE", `/invitations/${id}`);
    for (const link of [lapsing, withdrawn]) expect(await newVisitor().enrol(link)).toMatchObject({ status: 403 });
  });

  test("is made only by an owner, as are keys and the notification address", async () => {
    const { owner } = await openProduction();
    const approver = await invite(owner, "approver");
    const forms = {
      invitations: { name: "Friend", role: "owner" },
      keys: { name: "Mine", access: "execute" },
      notifications: { url: "https://notify.example/topic" },
    };
    for (const [page, fields] of Object.entries(forms)) {
      expect(await approver.submit(`/production/${page}`, fields)).toMatchObject({ status: 403 });
    }
  });
});

describe("a second passkey", () => {
  test("is the same person, and takes over when the first is removed", async () => {
    const { owner } = await openProduction();
    const tablet = newVisitor();
    await tablet.enrol((await owner.submit("/production/passkeys")).copyable);
    expect(await people()).toMatchObject([{ passkeys: [{ id: owner.passkey.id }, { id: tablet.passkey.id }] }]);

    await tablet.submit("/production/passkeys/remove", { passkey_id: owner.passkey.id });
    expect(await statusFor(owner)).toBe(401);
    expect((await owner.signIn()).text).toContain("not enrolled");
    const last = await tablet.submit("/production/passkeys/remove", { passkey_id: tablet.passkey.id });
    expect(last.text).toContain("your only passkey");
  });

  test("cannot confirm its own removal, which could leave only a lost one", async () => {
    const { owner } = await openProduction();
    const lost = newVisitor();
    await lost.enrol((await owner.submit("/production/passkeys")).copyable);
    const removal = { passkey_id: owner.passkey.id };
    expect(await owner.post("/production/passkeys/remove", removal)).toMatchObject({
      text: expect.stringContaining("Remove your passkey added 2080-03-12 10:00 SAST"),
      ceremony: { passkeyIds: [lost.passkey.id] },
    });
    expect(await owner.submit("/production/passkeys/remove", removal)).toMatchObject({ status: 403 });
    expect(await owner.signIn()).toMatchObject({ status: 303 });
  });

  test("is not added by a session alone", async () => {
    const { owner } = await openProduction();
    expect(await owner.post("/production/passkeys", { proof: "" })).toMatchObject({ status: 403, copyable: "" });
  });
});

describe("removing a person", () => {
  test("ends their session and their unused approvals", async () => {
    const { owner, agent } = await openProduction();
    const approver = await invite(owner, "approver");
    const { intent_id } = await agent.refund(await shopPayment());
    await approver.approve(intent_id);
    const { id } = (await people()).find(({ role }) => role === "approver");
    await owner.submit(`/production/operators/${id}/remove`);

    expect(await statusFor(approver)).toBe(401);
    expect(await agent.execute(intent_id)).toMatchObject({ code: "APPROVAL_REQUIRED" });
    expect((await rail()).refunds).toEqual([]);
  });

  test("stops a settlement of theirs that is still waiting for the rail", async () => {
    const { owner, agent } = await openProduction();
    const approver = await invite(owner, "approver");
    const { intent_id } = await agent.refund(await shopPayment());
    await owner.approve(intent_id);
    await fault("lose_request");
    await agent.execute(intent_id);
    const wire = holdWire("query", "before");
    const settling = approver.submit(`/production/intents/${intent_id}/settle`, { outcome: "failed" });
    await wire.reached();
    const { id } = (await people()).find(({ role }) => role === "approver");
    await owner.submit(`/production/operators/${id}/remove`);
    wire.release();
    await settling;
    expect(await agent.get(intent_id)).toMatchObject({ state: "unknown" });
  });

  test("spares the last owner", async () => {
    const { owner } = await openProduction();
    const [{ id }] = await people();
    expect((await owner.submit(`/production/operators/${id}/remove`)).text).toContain("last owner");
  });
});

describe("a session", () => {
  test("opens both environments, until signing out or for 30 days", async () => {
    const { owner } = await openProduction();
    expect((await owner.request("/sandbox")).status).toBe(200);
    const copy = newVisitor();
    for (const cookie of owner.cookies) copy.cookies.set(...cookie);
    await owner.post("/production/sign-out");
    expect(await statusFor(copy)).toBe(401);

    await owner.signIn();
    await advance(30 * DAY_MS - 1);
    expect(await statusFor(owner)).toBe(200);
    await advance(1);
    expect(await statusFor(owner)).toBe(401);
  });

  test("is not begun twice by one assertion, and an approval link survives it", async () => {
    const { owner, agent } = await openProduction();
    const next = new URL((await agent.link()).approval_url).pathname;
    const { ceremony, html } = await newVisitor().request(next);
    expect(html).toContain(`name="next" value="${next}"`);
    const fields = { next, proof: owner.passkey.sign(ceremony) };
    expect(await newVisitor().post("/production/sign-in", fields)).toMatchObject({ location: next });
    expect(await newVisitor().post("/production/sign-in", fields)).toMatchObject({ status: 401 });
  });
});
