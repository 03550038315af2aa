import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { newSubscriber } from "../subscriber.ts";
import { connect } from "./support/agent.ts";
import { CHROMIUM, launchBrowser, PHONE, phoneWithPasskey, press } from "./support/browser.ts";
import { serveOnLoopback } from "./support/loopback.ts";
import { startProduction } from "./support/production.ts";

test.skipIf(!CHROMIUM)("an owner turns push on at set-up, and a proposal is shown with its own link", async () => {
  const [browser, { origin, ownerLink }] = await Promise.all([launchBrowser(), startProduction()]);
  onTestFinished(() => browser.close());
  const pushes: Buffer[] = [];
  const service = await serveOnLoopback(async (request, response) => {
    pushes.push(await buffer(request));
    response.writeHead(201).end();
  });
  const subscriber = newSubscriber(`${service}/synthetic`);
  const { page, problems } = await phoneWithPasskey(browser, { permissions: ["notifications"] });
  // Only subscribing is stood in for, since it needs the vendor's service.
  await page.addInitScript(`{
    const { endpoint, ...keys } = ${JSON.stringify(subscriber.fields)};
    const subscription = { endpoint, toJSON: () => ({ endpoint, keys }) };
    PushManager.prototype.subscribe = async ({ applicationServerKey }) => (localStorage.setItem("key", applicationServerKey), subscription);
    PushManager.prototype.getSubscription = async () => (localStorage.getItem("key") ? subscription : null);
  }`);
  const devtools = await page.context().newCDPSession(page);
  const registrations: { registrationId: string; scopeURL: string }[] = [];
  devtools.on("ServiceWorker.workerRegistrationUpdated", (update) => registrations.push(...update.registrations));
  devtools.on("ServiceWorker.workerErrorReported", ({ errorMessage }) => problems.push(errorMessage.errorMessage));
  await devtools.send("ServiceWorker.enable");

  await page.goto(ownerLink);
  await page.getByLabel("Your name").fill("Naledi Khumalo");
  await press(page, "Create passkey", "What may agents do?");
  await press(page, "Turn on notifications", "They are on here.");
  expect(Buffer.from(await page.evaluate<string>("localStorage.getItem('key')"), "base64url")).toHaveLength(65);
  await page.getByLabel("Propose and execute").check();
  await press(page, "Save and connect an agent", "No agent is connected");
  await page.getByLabel("Name", { exact: true }).fill("Books");
  await page.getByLabel("Propose and execute").check();
  await press(page, "Create key", "Copy it now");
  const agentKey = await page.locator("code.copy").first().innerText();

  const agent = await connect({ mcpUrl: `${origin}/mcp/production`, agentKey });
  const { approval_url } = await agent.call("create_payment", {
    idempotency_key: "a",
    amount_zar: 450,
    reference: "Thandi",
  });
  await vi.waitUntil(() => pushes.length === 2, 30_000);
  const [{ registrationId, scopeURL }] = registrations as [(typeof registrations)[0]];
  expect(scopeURL).toBe(`${origin}/production`);
  const data = subscriber.decrypt(pushes[1] as Buffer);
  // Chromium forgets a notification if it is asked for the list while that one is still being shown.
  const [worker] = page.context().serviceWorkers();
  await worker?.evaluate(`{
    const show = registration.showNotification.bind(registration);
    self.hasShown = new Promise((done) => (registration.showNotification = (...given) => show(...given).then(done)));
  }; 0`);
  await devtools.send("ServiceWorker.deliverPushMessage", { origin, registrationId, data });
  await worker?.evaluate("hasShown");
  const shown = `navigator.serviceWorker.ready.then((worker) => worker.getNotifications())
    .then((all) => all.map(({ title, body, data }) => ({ title, body, data })))`;
  expect(await page.evaluate(shown)).toEqual([
    { title: "Randgate production", body: "Waiting for approval: Pay link R450.00", data: approval_url },
  ]);

  await page.goto(`${origin}/production/notifications`);
  await page.getByText("Naledi Khumalo: Chrome").first().waitFor();
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(PHONE.width);
  expect((await devtools.send("Page.getAppManifest")).errors).toEqual([]);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  // A test's window is a private one.
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
  const iconWidth = `new Promise((loaded, failed) => Object.assign(new Image(), {
    src: document.querySelector("[rel=apple-touch-icon]").href, onload() { loaded(this.width) }, onerror: failed }))`;
  expect(await page.evaluate(iconWidth)).toBe(192);
  expect(problems).toEqual([]);
});
