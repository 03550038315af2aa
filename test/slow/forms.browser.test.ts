import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type Agent, connect } from "../node/support/agent.ts";
import { CHROMIUM, launchBrowser, PHONE, phoneWithPasskey, untilNextPage } from "../node/support/browser.ts";
import { type Production, startProduction } from "../node/support/production.ts";
import { expectNone, expectUsable, tap, typing, walk, watchForFailures } from "../node/support/walk.ts";

const IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Version/18.0 Safari/604.1";

// The ID number is synthetic.
const CUSTOMER = { name: "Lerato Molefe", id_number: "8001015009087", bank: "Capitec", account_number: "1234509876" };

// One owner's first day, so the tests follow on from each other.
describe.skipIf(!CHROMIUM)("on a phone", () => {
  let [browser, deployment, page, agent] = [] as unknown as [Browser, Production, Page, Agent];
  let failures: string[];
  const heard: string[] = [];
  const listener = createServer((request, response) => {
    heard.push(request.url ?? "");
    response.setHeader("content-type", "text/html").end("<main>Heard.</main>");
  });

  beforeAll(async () => {
    [browser, deployment] = await Promise.all([launchBrowser(), startProduction()]);
    ({ page } = await phoneWithPasskey(browser, {
      userAgent: IPHONE,
      permissions: ["clipboard-read", "clipboard-write"],
    }));
    page.setDefaultTimeout(15_000);
    failures = watchForFailures(page);
    agent = await connect(deployment.server);
    await once(listener.listen(0, "127.0.0.1"), "listening");
  });
  afterEach(() => expectNone(failures));
  afterAll(async () => {
    await browser.close();
    listener.close();
  });

  const at = (path: string) => deployment.origin + path;
  const listening = (path: string) => `http://127.0.0.1:${(listener.address() as AddressInfo).port}${path}`;
  const shown = async (on = page) => (await on.getByRole("main").innerText()).replaceAll("\u00a0", " ");
  const field = (label: string, on = page) => on.getByLabel(label, { exact: true });
  const link = (name: string | RegExp, on = page) => on.getByRole("main").getByRole("link", { name });
  const sandbox = (method: string, path: string, body?: object): Promise<any> =>
    deployment.server.operator.send(method, path, body);

  async function carryOut(tool: string, input: object) {
    const { intent_id, ...proposal } = await agent.call(tool, { idempotency_key: crypto.randomUUID(), ...input });
    expect(proposal.message).toBeUndefined();
    await deployment.server.approve(intent_id);
    return (await agent.call("execute_intent", { intent_id })).result;
  }

  /** The next prompt is closed, as by a person who thinks again. */
  async function pressAndClosePrompt(name: string) {
    await page.evaluate(`void (navigator.credentials.get = async () => {
      delete navigator.credentials.get;
      throw new DOMException("", "NotAllowedError");
    })`);
    await page.getByRole("button", { name, exact: true }).click();
    await page.getByText("The passkey prompt was closed").waitFor();
  }

  async function signOutElsewhere() {
    await page.request.post(at("/production/sign-out"), { headers: { origin: deployment.origin } });
  }

  test("the owner enrols, wrongly and then rightly, and sets up", async () => {
    await page.goto(at("/production"));
    await expectUsable(page);
    expect(await page.getByRole("button").count()).toBe(0);
    await tap(page, link("enter the set-up secret"));
    await field("Set-up secret").fill("wrong");
    await tap(page, "Continue");
    await expectUsable(page);
    await field("Set-up secret").fill(new URL(deployment.ownerLink).searchParams.get("code") ?? "");
    await tap(page, "Continue");
    await field("Your name").fill("N".repeat(61));
    await tap(page, "Create passkey");
    expect(await shown()).toContain("“Your name” must be at most 60 characters");
    expect(await field("Your name").inputValue()).toHaveLength(61);
    await expectUsable(page);
    await field("Your name").fill("Naledi Khumalo");
    await tap(page, "Create passkey");
    expect(await walk(page, page.url())).toEqual(["Save and connect an agent"]);
  });

  test("every button of the production pages works, after a wrong try that loses nothing", async () => {
    const answers = { Name: "Sipho", Address: listening("/topic"), "Money out, a day": "30 000" };
    const press = (path: string) => walk(page, at(`/production${path}`), { answers, takesAnything: /Find/ });
    expect(await press("/policy")).toEqual(["Find", "Save policy"]);
    expect(await shown()).toContain("Saved.");
    expect(await press("/keys")).toEqual(["Create key"]);
    await page.getByRole("button", { name: "Copy the key" }).click();
    expect(await page.evaluate("navigator.clipboard.readText()")).toMatch(/^rg_agent_production_/);
    await tap(page, link("Done"));
    await tap(page, link("Revoke Sipho"));
    expect(await walk(page, page.url())).toEqual(["Revoke"]);

    expect(await press("/operators")).toEqual(["Add a passkey", "Create invitation"]);
    expect(await press("/operators")).toEqual(["Withdraw", "Add a passkey", "Create invitation"]);
    expect(await press("/notifications")).toEqual(["Send a first message and save"]);
    expect(await press("/notifications")).toEqual(["Send a test", "Turn off", "Send a first message and save"]);
    expect(heard).toContain("/topic");
    expect(await press("/webhook")).toEqual(["Save and show the secret"]);
    expect(await press("/backups")).toEqual(["Make a recovery key"]);
    expect(await shown()).toContain("AGE-SECRET-KEY-1");
    expect(await press("/backups/recovery-key")).toEqual(["Replace it"]);
    expect(await press("/audit")).toEqual(["Show"]);
    expect(await shown()).toContain("Money out, a day: R30 000.00 (was R25 000.00)");
    await tap(page, link("Verify"));
    await expectUsable(page);
    for (const path of ["/production/nothing", "/nothing"]) expect(await walk(page, at(path))).toEqual([]);
  });

  test("a person and a passkey are removed, each after a question", async () => {
    for (const button of ["Create invitation", "Add a passkey"]) {
      await page.goto(at("/production/operators"));
      await field("Name").fill("Anna Botha");
      await tap(page, button);
      const { page: other } = await phoneWithPasskey(browser, { userAgent: "Windows NT 10.0 Firefox/140.0" });
      await other.goto(await page.locator(".copy").innerText());
      await expectUsable(other);
      await tap(other, "Create passkey");
      await other.close();
    }
    for (const name of ["Remove Anna Botha", "Remove Firefox on Windows"]) {
      await page.goto(at("/production/operators"));
      await tap(page, link(name));
      expect(await walk(page, page.url())).toEqual(["Remove"]);
    }
    expect(await shown()).toMatch(/Removed\.[^]*Safari on iPhone/);
    expect(await shown()).not.toMatch(/Anna|Firefox/);
  });

  test("every button of the sandbox's own pages works", async () => {
    const payLink = (reference: string) => carryOut("create_payment", { amount_zar: "120", reference });
    const mandate = (reference: string) =>
      carryOut("create_debicheck_mandate", {
        ...CUSTOMER,
        reference,
        instalment_zar: `40${reference.at(-1)}`,
        collection_day: 25,
      });
    const [{ url }] = [await payLink("INV-1"), await payLink("INV-2")];
    expect(await walk(page, url)).toHaveLength(1);
    expect(await walk(page, (await mandate("GYM-1")).url, { except: /Decline/ })).toEqual(["Authorise"]);
    expect(await walk(page, (await mandate("GYM-2")).url, { except: /Authorise/ })).toEqual(["Decline"]);
    await mandate("GYM-3");
    await sandbox("POST", "/rail/faults", { fault: "forge_webhook", times: 500 });
    expect(
      await walk(page, at("/sandbox/rail"), {
        answers: { Rands: "50", Reference: "SHOP-1" },
        // A file chooser is a button with no text.
        except: /Decline|Stop paying|Answer it|^$/,
      }),
    ).toEqual(["Pay it", "Authorise it", "Set", "Add", "Stop it", "Make it happen", "Save"]);
    await sandbox("POST", "/rail/faults", { fault: "lose_request", times: 0 });
    const { payments, mandates } = await deployment.server.rail();
    expect(payments.map(({ state }) => state)).toEqual(["completed", "completed", "completed"]);
    expect(mandates.filter(({ state }) => state === "granted")).toHaveLength(2);
    expect(await walk(page, at("/sandbox/markets"), { takesAnything: /Search/, except: /Compare/ })).toEqual([
      "Search",
    ]);
    for (const path of ["/sandbox/audit", "/sandbox/pay/none"]) await walk(page, at(path));
  });

  test("Cancel, Back and an ended session each return to the form with its values", async () => {
    await page.goto(at("/production/more"));
    await tap(page, link("Agents"));
    await field("Name").fill("Bookkeeper");
    await page.getByLabel("Market data").uncheck();
    const typed = await typing(page);

    await pressAndClosePrompt("Create key");
    await expectUsable(page);
    await tap(page, "Cancel");
    expect(await typing(page)).toEqual(typed);
    await pressAndClosePrompt("Create key");
    await page.goBack();
    await field("Name").waitFor();
    expect(await typing(page)).toEqual(typed);
    await tap(page, link("allow more"));
    await page.goBack();
    await expect.poll(() => typing(page)).toEqual(typed);

    await signOutElsewhere();
    await tap(page, "Create key");
    await expectUsable(page);
    await tap(page, "Use a passkey");
    expect([await typing(page), page.url()]).toEqual([typed, at("/production/keys")]);
    expect(await shown()).toContain("Nothing has been changed yet.");

    await tap(page, "Create key");
    expect(await shown()).toContain("The key for Bookkeeper");
    await page.reload();
    expect((await shown()).match(/Bookkeeper\s+Key/g)).toHaveLength(1);
  });

  test("a problem takes the focus and leads to its field, and a lost connection or a double tap costs nothing", async () => {
    await page.goto(at("/sandbox/rail"));
    await field("Rands").fill("lots");
    await field("Reference").fill("SHOP-2");
    await tap(page, "Add");
    expect(await page.locator(":focus").innerText()).toContain("“Rands” must be an amount");
    await link(/must be an amount/).click();
    await page.locator(":focus").fill("75");

    await page.context().setOffline(true);
    await page.getByRole("button", { name: "Add" }).click();
    await page.getByText("No answer came").waitFor();
    await page.context().setOffline(false);
    await untilNextPage(page, () =>
      page.evaluate(`for (const _ of [1, 2]) document.querySelector("[action$=payments] button").click()`),
    );
    expect((await deployment.server.rail()).payments.filter(({ reference }) => reference === "SHOP-2")).toMatchObject([
      { amount_zar: "75.00" },
    ]);
  });

  test("Deny, and Cancel at the passkey, both tell the app", async () => {
    const redirect_uri = listening("/callback");
    const data = { client_name: "Books", redirect_uris: [redirect_uri], token_endpoint_auth_method: "none" };
    const { client_id }: any = await (
      await fetch(at("/oauth/register"), {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(data),
      })
    ).json();
    const query = {
      client_id,
      redirect_uri,
      response_type: "code",
      code_challenge: "c".repeat(43),
      code_challenge_method: "S256",
      resource: at("/mcp/production"),
    };
    for (const button of ["Deny", "Cancel", "Allow"]) {
      await page.goto(at(`/authorize?${new URLSearchParams(query).toString()}`));
      await expectUsable(page);
      if (button === "Cancel") await pressAndClosePrompt("Allow");
      await page.getByRole("button", { name: button }).click();
      await page.getByText("Heard.").waitFor();
      expect(page.url()).toContain(button === "Allow" ? "code=" : "error=access_denied");
    }
    expect(await walk(page, at("/authorize?client_id=nobody"))).toEqual([]);
  });

  test("Freeze is one tap, and signing in again takes a fresh challenge and keeps the link", async () => {
    await page.goto(at("/production/policy"));
    await tap(page, "Freeze");
    expect(await walk(page, at("/production/more"))).toEqual(["Unfreeze", "Sign out"]);

    await page.goto(`${deployment.server.url}/production/audit`);
    expect(await page.getByRole("button").count()).toBe(0);
    await tap(page, link("Open this page at localhost"));
    // As if the page had been open for long.
    await page.evaluate(`const form = document.querySelector("[data-ceremony]");
      form.dataset.options = form.dataset.options.replace(/"expires_at":"\\d{4}/, '"expires_at":"2001')`);
    await tap(page, "Use a passkey");
    expect(await shown()).toContain("Audit log");
  });

  test("without scripts, a refusal and an ended session keep the typing too", async () => {
    const plain = await browser.newPage({ viewport: PHONE, javaScriptEnabled: false });
    onTestFinished(() => plain.close());
    const press = (name: string) => plain.getByRole("button", { name, exact: true }).click();
    const signIn = async () => {
      await field("Operator token", plain).fill(deployment.server.operator.token);
      await press("Sign in");
    };
    await plain.goto(at("/sandbox/policy"));
    await signIn();
    await field("Money out, each", plain).fill("lots");
    await press("Save policy");
    await plain.locator("[aria-invalid][value=lots]").waitFor();
    await field("Money out, each", plain).fill("900");
    await plain.context().clearCookies();
    await press("Save policy");
    await signIn();
    expect(await field("Money out, each", plain).inputValue()).toBe("900");
    await press("Save policy");
    await plain.getByText("Saved.").waitFor();
    expect((await sandbox("GET", "/policy")).money_out.per_payment_zar).toBe("900.00");
  });

  test("a page that waits is brought up to date, and keeps its ticks, typing, focus and scroll", async () => {
    const { payment_id } = await carryOut("create_payment", { amount_zar: "77", reference: "INV-3" });
    await page.goto(at("/sandbox/rail"));
    await link("Check now").waitFor();
    await page.getByText("For developers").click();
    await page.getByLabel("A refused refund uses up").check();
    await field("Reference").fill("SHOP");
    const before = [await typing(page), await page.evaluate("scrollY")];
    await sandbox("POST", `/rail/payments/${payment_id}/pay`);
    await link("Check now").waitFor({ state: "detached", timeout: 30_000 });
    expect([await typing(page), await page.evaluate("scrollY")]).toEqual(before);
    await page.keyboard.type("-3");
    expect([await field("Reference").inputValue(), await page.locator("details[open]").count()]).toEqual(["SHOP-3", 1]);
  });
});
