import { describe, expect, onTestFinished, test, vi } from "vitest";
import { HOUR_MS, MINUTE_MS } from "../../core/values/calendar.ts";
import { api, newAgent, setPolicy } from "./support/actors.ts";
import {
  invite,
  newVisitor,
  openProduction,
  policyForm,
  productionApi,
  sandboxOperator,
} from "./support/production.ts";
import { advance, http, operatorToken, ORIGIN, useFreshWorld } from "./support/world.ts";

useFreshWorld();

async function saveSandboxPolicy(changes: Record<string, string>) {
  const operator = await sandboxOperator();
  return operator.post("/sandbox/policy", await policyForm(operator, changes, "sandbox"));
}

describe("a refused form", () => {
  test("names each field by its label, marks it, and gives a limit whole", async () => {
    const { status, text, html } = await saveSandboxPolicy({
      "money_out.daily_zar": "lots",
      "per_key.calls_per_minute": "0",
    });
    expect(status).toBe(400);
    expect(text).toContain("“Money out, a day” must be an amount in rands");
    expect(text).toContain("“Calls a minute, each key” must be a whole number from 1 to 1,000,000,000.");
    expect(html.match(/value="(?:lots|0)"[^>]*aria-invalid="true" aria-describedby/g)).toHaveLength(2);
  });

  test("is shown only on one of Randgate's own pages", async () => {
    const operator = await sandboxOperator();
    for (const _page of ["/api/sandbox/keys", "https://other.example/sandbox", "/sandbox/../mcp/sandbox"]) {
      expect((await operator.post("/sandbox/keys", { name: "", _page })).text).toContain("“Name” must not be empty");
    }
  });

  test("is not acted on by signing in again", async () => {
    const visitor = newVisitor();
    expect((await visitor.post("/sandbox/keys", { name: "Late" })).html).toContain('name="_kept.name" value="Late"');
    const kept = {
      token: operatorToken,
      "_kept.name": "Late",
      "_kept._form": "/sandbox/keys",
      "_kept._page": "/sandbox/keys",
    };
    expect(await visitor.post("/sandbox/sign-in", kept)).toMatchObject({ status: 307, location: "/sandbox/back" });
    expect((await visitor.post("/sandbox/back", kept)).html).toContain('name="name" value="Late"');
    expect((await api("GET", "/keys")).items).toEqual([]);
  });
});

test("a confirmation is said once, and cannot be planted", async () => {
  const operator = await sandboxOperator();
  await operator.post("/sandbox/rail/float", { amount_zar: "5" });
  const signed = operator.cookies.get("__Host-randgate_said") ?? operator.cookies.get("randgate_said") ?? "";
  expect((await operator.request("/sandbox/more")).text).toContain("Saved.");
  expect((await operator.request("/sandbox/more")).text).not.toContain("Saved.");
  expect(signed).toContain("Saved");
  for (const name of ["randgate_said", "__Host-randgate_said"])
    operator.cookies.set(name, signed.replace("Saved", "Phone-us"));
  expect((await operator.request("/sandbox/more")).text).not.toContain("Phone-us");
});

test("every failure at a dashboard address is a page", async () => {
  const operator = await sandboxOperator();
  const answers = [
    await operator.request("/sandbox/nothing"),
    await operator.request("/sandbox/keys", { method: "PUT" }),
    await operator.post("/sandbox/keys", { name: "x".repeat(30_000) }),
    await operator.post("/sandbox/keys", { name: "x".repeat(1_100_000) }),
    await http("/sandbox/keys", { method: "POST", headers: { origin: "https://other.example" } }),
  ];
  expect(answers.map(({ status }) => status)).toEqual([404, 405, 400, 413, 403]);
  expect(answers[1]?.headers.get("allow")).toBe("GET, POST");
  for (const { headers } of answers) {
    expect(headers.get("content-type")).toContain("text/html");
    expect(headers.get("content-security-policy")).toContain("default-src 'none'");
  }
});

test("a bug at a dashboard address is a page too", async () => {
  const operator = await sandboxOperator();
  const spies = [
    vi.spyOn(console, "error").mockImplementation(() => undefined),
    vi.spyOn(crypto.subtle, "sign").mockRejectedValue(new Error("A bug")),
  ];
  onTestFinished(() => spies.forEach((spy) => spy.mockRestore()));
  const { status, text } = await operator.post("/sandbox/rail/float", { amount_zar: "5" });
  expect([status, text]).toEqual([500, expect.stringContaining("Something went wrong inside Randgate")]);
});

test.each([
  ["/freeze", ""],
  ["/back", ""],
  ["/sign-out", ""],
  ["/rail/float", "/rail"],
  ["/invitations", "/operators"],
  ["/payees/pye_x/disable", "/payees/pye_x"],
])("opening %s, which takes a form, leads to a page", async (path, page) => {
  expect((await (await sandboxOperator()).request(`/sandbox${path}`)).location).toBe(`/sandbox${page}`);
});

test("signing out ends a sandbox session for whoever copied its cookie, and no other", async () => {
  const [operator, other, copier] = [await sandboxOperator(), await sandboxOperator(), newVisitor()];
  for (const cookie of operator.cookies) copier.cookies.set(...cookie);
  expect((await copier.request("/sandbox")).status).toBe(200);
  await operator.post("/production/sign-out");
  expect([(await copier.request("/sandbox")).status, (await other.request("/sandbox")).status]).toEqual([401, 200]);
});

test("sign-in offers a passkey only where one is enrolled", async () => {
  expect((await newVisitor().request("/sandbox")).ceremony).toBeUndefined();
  await openProduction();
  expect((await newVisitor().request(`${ORIGIN}/sandbox`)).ceremony).toBeDefined();
  expect((await newVisitor().request("https://second.example/production")).ceremony).toBeUndefined();
});

describe("the Policy page", () => {
  test("refuses a ticked payee that has no amounts, and keeps the tick", async () => {
    const payee_id = await (await newAgent()).payee();
    const box = `standing_payee.${payee_id}`;
    const { status, text, html } = await saveSandboxPolicy({ [box]: "yes" });
    expect([status, text.includes("“Payout up to, each” is required")]).toEqual([400, true]);
    expect(html).toMatch(new RegExp(`name="${box}" value="yes" checked`));
  });

  test("lists few payees, finds any, and leaves alone those that it does not list", async () => {
    const [agent, operator] = [await newAgent(), await sandboxOperator()];
    const payee_ids: string[] = [];
    for (let index = 0; index < 45; index++)
      payee_ids.push(await agent.payee(`Firm ${index}x`, `${62_005_110_001 + index * 7919}`));
    const rule = { kind: "create_payout", max_amount_zar: "10.00", daily_budget_zar: "20.00" };
    await setPolicy({ standing_approvals: [{ ...rule, payee_ids }] });
    const form = await policyForm(operator, {}, "sandbox");
    const unlisted = payee_ids.findIndex((payeeId) => !(`standing_payee.${payeeId}` in form));
    expect(Object.keys(form).filter((name) => name.startsWith("standing_payee.")).length).toBeLessThanOrEqual(40);

    const box = `standing_payee.${payee_ids[unlisted]}`;
    const found = await operator.post("/sandbox/policy", { ...form, find: `Firm ${unlisted}x`, step: "find" });
    expect(found.html).toMatch(new RegExp(`name="${box}" value="yes" checked`));
    await operator.post("/sandbox/policy", { ...form, [`was.${box}`]: "yes" });
    expect((await api("GET", "/policy")).standing_approvals).toEqual([
      { ...rule, payee_ids: payee_ids.toSpliced(unlisted, 1) },
    ]);
    expect((await operator.request("/sandbox/audit")).text).toContain(
      `Payees who need a person again: “Firm ${unlisted}x”`,
    );
  });

  test("warns of two approvers with one person, and of limits that contradict each other", async () => {
    const { owner } = await openProduction();
    const warnings = async () => (await owner.request("/production/policy")).text;
    expect(await warnings()).not.toMatch(/only one can approve|stops it at/);
    await productionApi("PATCH", "/policy", { two_approvers_above_zar: "500", money_out: { daily_zar: "900" } });
    await invite(owner, "auditor");
    expect(await warnings()).toMatch(
      /only one can approve.*“Money out, each” is R10 000.00, but “Money out, a day” stops it at R900.00/,
    );
    await invite(owner, "approver");
    expect(await warnings()).not.toContain("only one can approve");
  });
});

test("set-up does not save amounts away while their box is not ticked", async () => {
  const page = await (
    await sandboxOperator()
  ).post("/sandbox/set-up", { agent_access: "read", "create_payment.max_amount_zar": "77" });
  expect([page.status, page.text.includes("Tick the box")]).toEqual([400, true]);
});

test("revoking a key first says what it will cancel", async () => {
  const [agent, operator] = [await newAgent(), await sandboxOperator()];
  const { intent_id } = await agent.link("123.45");
  await api("POST", `/intents/${intent_id}/approve`);
  const [{ id }] = (await api("GET", "/keys")).items;
  expect((await operator.request(`/sandbox/keys/${id}/revoke`)).text).toMatch(
    /cancels 1 request.*R123.45 Pay link Approved, not sent/,
  );
  expect(await api("GET", `/intents/${intent_id}`)).toMatchObject({ state: "approved" });
  for (const _ of ["once", "again"]) expect((await operator.post(`/sandbox/keys/${id}/revoke`)).status).toBe(303);
  expect(await api("GET", `/intents/${intent_id}`)).toMatchObject({ state: "cancelled" });
});

test("removing a person first says which approvals go with them, and the log says whose passkey it was", async () => {
  const { owner, agent } = await openProduction();
  const approver = await invite(owner, "approver", "Anna Botha");
  await approver.approve((await agent.link("88")).intent_id);
  const path = `/production/operators/${(await productionApi("GET", "/operators")).items.find(({ role }: any) => role === "approver").id}/remove`;
  expect((await owner.request(path)).text).toMatch(/Remove Anna Botha\?.*taken off 1 request.*R88.00/);
  for (const _ of ["once", "again"]) expect((await owner.submit(path)).status).toBe(303);
  expect((await owner.request("/production/audit")).text).toContain("Passkey removed Anna Botha");
});

test("a key's last use is written at most once an hour", async () => {
  const agent = await newAgent();
  const lastUse = async () => Date.parse((await api("GET", "/keys")).items[0].last_used_at);
  await agent.call("whoami");
  const first = await lastUse();
  await advance(50 * MINUTE_MS);
  await agent.call("whoami");
  expect(await lastUse()).toBe(first);
  await advance(11 * MINUTE_MS);
  await agent.call("whoami");
  expect(await lastUse()).toBeGreaterThan(first + HOUR_MS);
});

test("the audit log says what a rule was before, also when that is on an older page", async () => {
  const operator = await sandboxOperator();
  for (let hours = 1; hours <= 52; hours++) await setPolicy({ cooling_off_hours: hours });
  const { text } = await operator.request("/sandbox/audit");
  // How many fit on a page depends on their size.
  const oldest = 53 - (text.split("Policy changed Hours").length - 1);
  expect(oldest).toBeGreaterThan(1);
  for (const hours of [52, oldest]) expect(text).toContain(`can be paid: ${hours} (was ${hours - 1})`);
});
