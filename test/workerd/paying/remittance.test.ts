import { expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { pageOf } from "../invoices/support.ts";
import { api, approved, chain } from "../support/actors.ts";
import { sandboxOperator } from "../support/production.ts";
import { advance, http, useFreshWorld } from "../support/world.ts";
import { download, OWN_ACCOUNT, statement, withPayees } from "./support.ts";

useFreshWorld();

const settles = [
  { number: "<b>INV-1", amount_zar: "130" },
  { number: "CN-2", amount_zar: "-30" },
];

async function paid() {
  const world = await withPayees();
  const { intent_id } = await world.agent.carryOut(world.agent.payout(world.karoo, "100", "March", { settles }));
  await advance(DAY_MS);
  return { ...world, intent_id, url: (await world.agent.get(intent_id)).remittance_url };
}

test("a paid payout's advice says what it settled and when, masks the account, and is not the bank's", async () => {
  const { url, intent_id } = await paid();
  const entries = (await chain()).length;
  const page = await pageOf({ url });
  for (const words of ["Karoo Packaging", "****0001", "13 Mar", "&lt;b&gt;INV-1", "R130.00", "CN-2", "R100.00"])
    expect(page).toContain(words);
  expect(page).toContain("not a bank");
  expect(page).not.toContain("62001110001");
  expect([(await http(url)).headers.get("x-robots-tag"), (await chain()).length]).toEqual(["noindex", entries]);
  expect((await (await sandboxOperator()).request(`/sandbox/intents/${intent_id}`)).html).toContain(url);
});

test("its address cannot be made from a request's id, or another's address", async () => {
  const { url, agent, protea, intent_id } = await paid();
  const other = await agent.carryOut(agent.payout(protea));
  await advance(DAY_MS);
  const guesses = [
    url.replace(/.$/, url.endsWith("a") ? "b" : "a"),
    url.replace(intent_id, other.intent_id),
    url.replace("sandbox", "production"),
    url.replace(/\/\w+$/, ""),
  ];
  for (const guess of guesses) expect((await http(guess)).status, guess).toBe(404);
});

test("it ends when its payee is erased", async () => {
  const { url, agent, karoo, intent_id } = await paid();
  expect(await api("DELETE", `/payees/${karoo}`)).toMatchObject({ status: "ok" });
  expect([(await http(url)).status, (await agent.get(intent_id)).remittance_url]).toEqual([404, undefined]);
});

async function filed() {
  const { agent, karoo } = await withPayees();
  await api("PUT", "/bank-account", OWN_ACCOUNT);
  const id = await approved(agent.payout(karoo, "100", "INV-1", { rail: "bank" }));
  await advance(MINUTE_MS);
  const { codes } = await download(id);
  return { id, code: codes[0], urlOf: async () => (await agent.get(id)).remittance_url };
}

test("a file is no payment: it exists once a statement shows it, and says so if it comes back", async () => {
  const { code, urlOf } = await filed();
  expect(await urlOf()).toBeUndefined();
  await statement([13, "-100.00", code]);
  const url = await urlOf();
  expect(await pageOf({ url })).toMatch(/INV-1.*bank statement/);
  await advance(DAY_MS);
  await statement([14, "100.00", `UNPAID ${code}`]);
  expect([await urlOf(), await pageOf({ url })]).toEqual([url, expect.stringContaining("came back")]);
});

test("it gives the sum that really left, and goes if the match is undone", async () => {
  const { id, code, urlOf } = await filed();
  await statement([13, "-10.00", code]);
  const [{ debits }] = (await api("GET", `/intents/${id}/files`)).files[0].open;
  const path = `/bank-lines/${debits[0].line_id}/payout`;
  await api("POST", path, { intent_id: id });
  const url = await urlOf();
  expect(await pageOf({ url })).toMatch(/Amount R10\.00/);
  await api("DELETE", path);
  expect((await http(url)).status).toBe(404);
});
