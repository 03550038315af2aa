import { describe, expect, test } from "vitest";
import { DAY_MS, HOUR_MS } from "../../core/values/calendar.ts";
import { newOperatorToken } from "../../core/values/credentials.ts";
import { api, chain, newAgent, rail, shopPayment } from "./support/actors.ts";
import { advance, http, operatorToken, ORIGIN, restart, useFreshWorld } from "./support/world.ts";

useFreshWorld();

const cookieOf = (response: Response) => response.headers.get("set-cookie")?.split(";")[0] ?? "";
const signIn = async () => cookieOf(await http((await api("POST", "/sign-in-link")).url));
const get = (path: string, cookie: string) => http(path, { headers: { cookie } });
const post = (path: string, headers: Record<string, string>, fields: Record<string, string> = {}) =>
  http(path, { method: "POST", headers: { origin: ORIGIN, ...headers }, body: new URLSearchParams(fields) });

describe("the approval link", () => {
  test("shows nothing and approves nothing by itself, and survives signing in", async () => {
    const agent = await newAgent();
    const { approval_url, intent_id } = await agent.link("123.45");
    const stranger = await http(approval_url);
    expect([stranger.status, (await stranger.text()).includes("123.45")]).toEqual([401, false]);
    expect((await post(`${approval_url}/approve`, {})).status).toBe(401);

    const next = new URL(approval_url).pathname;
    const signedIn = await post("/sandbox/sign-in", {}, { token: ` ${operatorToken}\n`, next });
    expect(signedIn.headers.get("location")).toBe(next);
    expect(signedIn.headers.get("set-cookie")).toMatch(/HttpOnly.*SameSite=Lax/);
    expect((await get(`${approval_url}/approve`, cookieOf(signedIn))).headers.get("location")).toBe(next);
    expect(await agent.get(intent_id)).toMatchObject({ state: "pending_approval" });
    await post(`${approval_url}/approve`, { cookie: cookieOf(signedIn) });
    expect(await chain("intent_approved")).toMatchObject([{ intent_id, actor: "operator:session" }]);
  });

  test("cannot be posted to, or framed, from another site", async () => {
    const agent = await newAgent();
    const { approval_url, intent_id } = await agent.link();
    const cookie = await signIn();
    for (const origin of ["https://other.example", "http://localhost:3000", "null"]) {
      for (const type of ["application/x-www-form-urlencoded", "text/plain"]) {
        expect((await post(`${approval_url}/approve`, { cookie, origin, "content-type": type })).status).toBe(403);
      }
    }
    expect(await agent.get(intent_id)).toMatchObject({ state: "pending_approval" });
    const { headers } = await get(approval_url, cookie);
    expect(headers.get("content-security-policy")).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
    expect(headers.get("cache-control")).toBe("no-store");
  });

  test("shows the agent's text and a payer's as text", async () => {
    const markup = `"><script>alert(1)</script>`;
    const agent = await newAgent({ name: markup });
    const { approval_url } = await agent.refund(await shopPayment("100", { reference: markup }), "1", { note: markup });
    for (const path of [approval_url, "/sandbox"]) {
      const page = await (await get(path, await signIn())).text();
      expect([page.includes("&lt;script&gt;alert(1)"), page.includes("<script>alert")]).toEqual([true, false]);
    }
  });
});

describe("signing in", () => {
  test("leads only to Randgate's own pages", async () => {
    for (const next of ["https://other.example", "//other.example", "/\\other.example", "/sandbox/../api"]) {
      expect((await post("/sandbox/sign-in", {}, { token: operatorToken, next })).headers.get("location")).toBe(
        "/sandbox",
      );
    }
  });

  test("by link works for 12 hours, and a session for 7 days or until the token changes", async () => {
    const { url } = await api("POST", "/sign-in-link");
    const cookie = cookieOf(await http(url));
    await advance(12 * HOUR_MS);
    expect([(await http(url)).status, (await get("/sandbox", cookie)).status]).toEqual([401, 200]);
    await restart({ RANDGATE_OPERATOR_TOKEN: newOperatorToken() });
    expect((await get("/sandbox", cookie)).status).toBe(401);
    await restart();
    await advance(7 * DAY_MS);
    expect((await get("/sandbox", cookie)).status).toBe(401);
  });
});

test("no form that works without a session can be posted from another site", async () => {
  const agent = await newAgent();
  const links = [await agent.carryOut(agent.link()), await agent.carryOut(agent.mandate())];
  const paths = ["/sandbox/sign-in", "/production/sign-in", "/production/sign-out", "/production/enrol"];
  const fields = { token: operatorToken, name: "Anna Botha", answer: "authorise" };
  for (const path of [...paths, ...links.map(({ result }) => result.url)]) {
    const response = await post(path, { origin: "https://other.example" }, fields);
    expect([path, response.status, cookieOf(response)]).toEqual([path, 403, ""]);
  }
  expect(await rail()).toMatchObject({ payments: [{ state: "pending" }], mandates: [{ state: "pending" }] });
});

test("the pay page takes one payment, and names a bad account number", async () => {
  const agent = await newAgent();
  const { url } = (await agent.carryOut(agent.link("1234.5"))).result;
  expect(await (await http(url)).text()).toContain("R1\u00a0234.50");
  expect(await (await post(url, {}, { account_number: "12" })).text()).toContain("7 to 16 digits");
  await post(url, {}, { name: "Anna Botha", account_number: "4000 111 222" });
  await post(url, {}, { name: "Second Payer" });
  expect((await rail()).payments).toMatchObject([{ payer: { name: "A. B.", account_number: "****1222" } }]);
  expect((await http(`${url}0`)).status).toBe(404);
});

test("the Rail page's own buttons pay a link and authorise a mandate", async () => {
  const [agent, cookie] = [await newAgent(), await signIn()];
  await agent.carryOut(agent.link());
  await agent.carryOut(agent.mandate());
  const html = await (await get("/sandbox/rail", cookie)).text();
  for (const [, path = ""] of html.matchAll(/action="(\/sandbox\/rail\/(?:pay|mandates)\?[^"&]*)"/g)) {
    expect((await post(path, { cookie })).status).toBe(303);
  }
  expect(await rail()).toMatchObject({ payments: [{ state: "completed" }], mandates: [{ state: "granted" }] });
});
