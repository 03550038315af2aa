// Takes the manual's pictures, by doing an owner's first hour in production, with no payment provider.
import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Browser, Locator, Page } from "playwright-core";
import * as z from "zod";
import { jsonIn } from "../cli/client/operator-client.ts";
import { Agent } from "../cli/demo/agent.ts";
import * as bakery from "../cli/demo/bakery.ts";
import { leaveRequestsWaiting } from "../cli/demo/inbox.ts";
import { withScratchServer } from "../cli/dev/scratch-server.ts";
import { PACKAGE_ROOT } from "../cli/local/node-runtime.ts";
import { Failure, reportFailures } from "../cli/process/failure.ts";
import { enrolLink, newSetupSecret } from "../core/deployment/deployment.ts";
import { systemClock } from "../core/values/calendar.ts";
import { newSecret } from "../core/values/credentials.ts";
import { CHROMIUM, launchBrowser, PHONE, phoneWithPasskey, untilNextPage } from "../test/node/support/browser.ts";

// A folder may be named, to leave the manual as it is.
const FOLDER = path.resolve(process.argv[2] ?? path.join(PACKAGE_ROOT, "docs", "pictures"));
const { ACCOUNT, INVOICES, MILL } = bakery;
const BILL = { amount_zar: "4310.50", reference: "SFM-8812" };

const OVERVIEW_STYLE = `
  main { display: flex; gap: 32px; width: max-content; padding: 24px 32px 32px; background: #e4ebe6 }
  figure { margin: 0 }
  figcaption { margin-bottom: 16px; font: 600 24px system-ui; color: #16241c; text-align: center }
  img { display: block; border: 6px solid #16241c; border-radius: 28px }`;

async function save(name: string, picture: Buffer): Promise<void> {
  await writeFile(path.join(FOLDER, `${name}.png`), picture);
  console.log(`${name}.png, ${Math.round(picture.length / 1000)} kB`);
}

/** The owner's phone. It goes only by the words on buttons and links, as the manual does. */
class Phone {
  constructor(
    readonly page: Page,
    readonly origin: string,
  ) {}

  /** Each in turn, through any passkey prompt. */
  async tap(...names: (string | RegExp)[]): Promise<void> {
    for (const name of names) {
      await untilNextPage(this.page, () => this.#control(name).click());
      await this.page.locator("body:not(:has([data-prompt])) main").waitFor();
      await this.page.waitForLoadState();
    }
  }

  async fill(fields: Record<string, string>): Promise<void> {
    for (const [label, text] of Object.entries(fields)) await this.page.getByLabel(label).first().fill(text);
  }

  async giveAccount({ name, bank, account_number }: typeof ACCOUNT): Promise<void> {
    await this.fill({ "Account holder": name, "Account number": account_number });
    await this.page.getByLabel("Bank", { exact: true }).selectOption({ label: bank });
  }

  async see(words: string | RegExp): Promise<void> {
    await this.page.getByRole("main").getByText(words).first().waitFor();
  }

  /** The top of the page, on a screen as high as it takes to show what matters. */
  async screenshot(heightPx: number): Promise<Buffer> {
    await this.page.setViewportSize({ ...PHONE, height: heightPx });
    await this.page.evaluate("document.activeElement.blur(); scrollTo(0, 0)");
    await this.page.mouse.move(0, 0);
    return this.page.screenshot();
  }

  async photograph(name: string, heightPx: number): Promise<void> {
    await save(name, await this.screenshot(heightPx));
  }

  #control(name: string | RegExp): Locator {
    const named = { name, exact: true };
    return this.page.getByRole("button", named).or(this.page.getByRole("link", named)).first();
  }
}

async function becomeOwner(phone: Phone, setupSecret: string): Promise<void> {
  await phone.page.goto(enrolLink(phone.origin, setupSecret));
  await phone.fill({ "Your name": "Naledi Khumalo" });
  await phone.photograph("passkey", 380);
  await phone.tap("Create passkey");
  await phone.page.getByRole("radio", { name: /^Propose It/ }).check();
  await phone.tap("Save and connect an agent");
}

/** Connects as Claude does, by OAuth, but is sent back to this machine. */
async function connectAgent(phone: Phone): Promise<Agent> {
  const { origin, page } = phone;
  const resource = `${origin}/mcp/production`;
  const [ownCallback, claudeCallback] = [`${origin}/production/keys`, "https://claude.ai/api/mcp/auth_callback"];
  const registered = await fetch(`${origin}/oauth/register`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({
      client_name: "Claude",
      redirect_uris: [ownCallback, claudeCallback],
      token_endpoint_auth_method: "none",
    }),
  });
  const { client_id } = await jsonIn(registered, z.object({ client_id: z.string() }));
  const code_verifier = newSecret();
  const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");
  const openConsent = async (redirect_uri: string): Promise<void> => {
    // As on a computer where the owner has not yet signed in.
    await page.context().clearCookies();
    const asked = { client_id, resource, redirect_uri, code_challenge, code_challenge_method: "S256" };
    await page.goto(`${origin}/authorize?response_type=code&${new URLSearchParams(asked).toString()}`);
    await phone.tap("Use a passkey");
    await page.getByRole("radio", { name: /^Propose It/ }).check();
  };

  // Only looked at: allowing it would lead the browser to claude.ai.
  await openConsent(claudeCallback);
  await phone.photograph("connect", 708);

  await openConsent(ownCallback);
  await page.getByRole("button", { name: "Allow" }).click();
  await page.waitForURL((url) => url.searchParams.has("code"));
  const code = new URL(page.url()).searchParams.get("code") ?? "";
  const grant = { grant_type: "authorization_code", client_id, redirect_uri: ownCallback, code, code_verifier };
  const token = await fetch(`${origin}/oauth/token`, { method: "POST", body: new URLSearchParams(grant) });
  return Agent.connect(resource, (await jsonIn(token, z.object({ access_token: z.string() }))).access_token);
}

async function billCustomer(phone: Phone, agent: Agent): Promise<void> {
  await phone.tap("More", /^Your business/, "Give your bank account");
  await phone.giveAccount(ACCOUNT);
  await phone.tap("Save the account");

  await agent.propose("create_invoices", { invoices: [bakery.invoiceToBill(INVOICES.byLink)] });
  await phone.tap(/^Home/, "Review the invoices");
  await phone.photograph("approve-invoice", 575);
  await phone.tap("Approve and bill", /3.450/, "See what the customer sees");
  await phone.see("Pay by EFT");
  await phone.photograph("invoice", 792);
  await phone.page.goBack();
}

async function setCoolingOff(phone: Phone, hours: string): Promise<void> {
  await phone.tap("More", /^Policy/);
  await phone.fill({ "Hours before a new payee": hours });
  await phone.tap("Save policy");
}

async function paySupplier(phone: Phone, agent: Agent): Promise<string> {
  await phone.tap("Pay", /^Payees/, "Add a payee");
  await phone.giveAccount(MILL);
  await phone.tap("Continue", "Approve");
  await setCoolingOff(phone, "0");

  const [mill] = (await agent.call("list_payees")).items;
  await agent.propose("create_payout", { ...BILL, payee_id: mill?.payee_id });
  await phone.tap(/^Home/, /Payout/);
  await phone.photograph("approve-payment", 630);
  await phone.tap("Approve", "Pay at your bank", "Make the file");
  await phone.photograph("payment-file", 400);
  const [download] = await Promise.all([
    phone.page.waitForEvent("download"),
    phone.page.getByRole("link", { name: "Save the file" }).click(),
  ]);
  await phone.tap("Done");
  await setCoolingOff(phone, "24");
  return readFile(await download.path(), "utf8");
}

async function addStatement(phone: Phone, lines: bakery.StatementLine[]): Promise<void> {
  await phone.tap("More", /^Bank statements/, "Add a statement");
  const buffer = Buffer.from(bakery.statementFile(lines));
  await phone.page.locator("input[type=file]").setInputFiles({ name: "statement.csv", mimeType: "text/csv", buffer });
  await phone.tap("Preview");
}

/** The README's picture: the same business, some weeks on. */
async function showADay(browser: Browser, phone: Phone, agent: Agent): Promise<void> {
  const { inPart, late } = INVOICES;
  await setCoolingOff(phone, "0");
  await agent.propose("create_invoices", { invoices: [inPart, late].map(bakery.invoiceToBill) });
  await phone.tap(/^Home/, "Review the invoices", "Approve and bill");
  await leaveRequestsWaiting(agent);

  const screens: [caption: string, way: (string | RegExp)[]][] = [
    ["Your agent asks", [/^Home/]],
    ["You check and approve", [/Payout/]],
    ["See who owes you", ["Get paid", /^Invoices/]],
  ];
  const figures: string[] = [];
  for (const [caption, way] of screens) {
    await phone.tap(...way);
    const picture = (await phone.screenshot(PHONE.height)).toString("base64");
    figures.push(`<figure><figcaption>${caption}</figcaption><img src="data:image/png;base64,${picture}"></figure>`);
  }
  const sheet = await browser.newPage();
  await sheet.setContent(`<style>${OVERVIEW_STYLE}</style><main>${figures.join("")}</main>`);
  await save("overview", await sheet.locator("main").screenshot());
}

async function takePictures(browser: Browser, origin: string, setupSecret: string): Promise<void> {
  const { page } = await phoneWithPasskey(browser);
  const phone = new Phone(page, origin);
  await becomeOwner(phone, setupSecret);
  const agent = await connectAgent(phone);
  await billCustomer(phone, agent);
  const paymentFile = await paySupplier(phone, agent);
  const { number, amount_zar } = INVOICES.byLink;
  await addStatement(phone, [
    [bakery.dayFromToday(0), `EFT TAFELBERG DELI ${number}`, amount_zar],
    ...bakery.debitsFor(paymentFile),
  ]);
  await phone.photograph("statement", 640);
  await phone.tap("Add 2 new lines");
  await phone.see("of which 1 paid an invoice");
  await phone.tap("Activity", /Payout/);
  await phone.see(/^Paid$/);
  await showADay(browser, phone, agent);
  await agent.close();
}

await reportFailures(async () => {
  if (!CHROMIUM) throw new Failure("This needs Chromium: put it on the PATH, or name it in RANDGATE_TEST_CHROMIUM.");
  const setupSecret = newSetupSecret(systemClock());
  const variables = { RANDGATE_SETUP_SECRET: setupSecret, MARKET_SOURCES: "none" };
  await withScratchServer({ port: 0, variables }, async ({ url }) => {
    const browser = await launchBrowser();
    // Passkeys need a host name.
    await takePictures(browser, url.replace("127.0.0.1", "localhost"), setupSecret).finally(() => browser.close());
  });
});
