import { runInDurableObject } from "cloudflare:test";
import { expect, test, vi } from "vitest";
import { TOOLSETS } from "../../core/values/access.ts";
import { DAY_MS, MINUTE_MS } from "../../core/values/calendar.ts";
import { addResults, filed, gym, output, run } from "./debit-orders/support.ts";
import { bill, detailOf, invoiceFor, record } from "./invoices/support.ts";
import { download, OWN_ACCOUNT, statement, until, withPayees } from "./paying/support.ts";
import { api, approve, approved, fault, newAgent, pay, setPolicy, times } from "./support/actors.ts";
import { sandboxOperator } from "./support/production.ts";
import { advance, ledger, restart, sql, useFreshWorld } from "./support/world.ts";

useFreshWorld();

const SLOW = { timeout: 120_000 };
const ROOMY = { per_key: { calls_per_minute: 10_000, writes_per_day: 10_000, open_intents: 1000 } };

async function opener() {
  const owner = await sandboxOperator();
  return async (path: string) => {
    const page = await owner.request(`/sandbox${path}`);
    expect(page.status, path).toBe(200);
    return page;
  };
}

/** Gives a check that these pages say what they would with nothing kept. It leaves their figures kept for the next. */
async function watch(...paths: string[]) {
  const read = async () => {
    const open = await opener();
    await restart();
    const texts = [];
    for (const path of paths) texts.push((await open(path)).text);
    return texts;
  };
  await read();
  return async () => {
    const asKept = await read();
    expect(await sql("delete from kept_figures returning topic")).not.toEqual([]);
    expect(asKept).toEqual(await read());
    return asKept.join("\n");
  };
}

test("a page reads no more rows when more requests wait, and more is owed", SLOW, async () => {
  await setPolicy(ROOMY);
  const { agent, karoo } = await withPayees({ toolsets: TOOLSETS });
  const open = await opener();
  let count = 0;
  const grow = async (by: number) => {
    await times(by, () => agent.link(String(++count), { reference: `L${count}` }));
    await bill(agent, ...Array.from({ length: 100 }, () => invoiceFor(`I-${++count}`)));
    await agent.run(Array.from({ length: 60 }, () => ({ payee_id: karoo, amount_zar: "1", reference: `R${++count}` })));
  };
  const rowsRead = async (path: string) => {
    await open(path);
    await restart();
    const exec = await runInDurableObject(ledger(), (_, { storage }) => vi.spyOn(storage.sql, "exec"));
    exec.mockClear();
    await open(path);
    return runInDurableObject(ledger(), () => exec.mock.results.reduce((rows, { value }) => rows + value.rowsRead, 0));
  };
  const paths = ["", "/policy", "/invoices", "/upcoming", "/runs"];
  await grow(100);
  const before = [];
  for (const path of paths) before.push(await rowsRead(path));
  await grow(50);
  // A second run is one more item on some of them.
  for (const [index, path] of paths.entries()) expect(await rowsRead(path), path).toBeLessThan(before[index] + 10);

  const home = await open("");
  expect(home.text).toContain("Waiting for approval (99+)");
  expect(home.text).toContain("These are the oldest 40.");
  expect(home.html.match(/type="checkbox" name="intent_ids"/g)).toHaveLength(40);
});

test("what is kept of a run follows its lines, its payees and the clock", SLOW, async () => {
  const { agent, karoo, protea } = await withPayees();
  const lines = [karoo, protea, karoo].map((payee_id, index) => ({
    payee_id,
    amount_zar: 100 + index,
    reference: `R${index}`,
  }));
  const { intent_id } = await agent.run(lines, { pay_on: "2080-03-15" });
  const check = await watch("", `/intents/${intent_id}`, "/upcoming", "/runs", "/payees?name=r");
  await agent.payout(karoo, "50", "ALONE");
  expect(await check()).toContain("R50.00 in 1 payment");
  await api("DELETE", `/payees/${protea}`);
  expect(await check()).toContain("R202.00 in 2 payments");
  await approve(intent_id);
  await agent.execute(intent_id);
  await agent.payee("Rooibos Traders", "62003330003");
  expect(await check()).toContain("Rooibos Traders");
  await setPolicy({ frozen: true });
  await until("2080-03-15");
  expect(await check()).toContain("Did not go as planned");
  await setPolicy({ frozen: false });
  await fault("fail_payout");
  await agent.execute(intent_id);
  await check();
  await advance(10 * MINUTE_MS);
  expect(await check()).toContain("1 of 3 paid");
});

test("what is kept of files, days and debts follows statements, payments and erasure", SLOW, async () => {
  const { agent, karoo } = await withPayees({ toolsets: TOOLSETS });
  await api("PUT", "/bank-account", OWN_ACCOUNT);
  const [first] = await bill(agent, invoiceFor("A-1"), invoiceFor("A-2", "700"));
  const id = await approved(agent.run([{ payee_id: karoo, amount_zar: "100", reference: "R" }], { rail: "bank" }));
  const check = await watch("", "/invoices", "/bank", `/intents/${id}`, `/intents/${id}/file`);
  const { codes } = await download(id);
  await advance(2 * DAY_MS);
  expect(await check()).toContain("Not yet seen on a statement: 1");
  await statement([13, "-100.00", "A SHOP"], [13, "700.00", "DEPOSIT"]);
  expect(await check()).toContain("Is it the R100.00");
  await statement([14, "-100.00", codes[0]]);
  await agent.carryOut(record(agent, first, "400"));
  expect(await check()).toMatch(/Money out R200\.00[^]*Owed on 2 invoices R1.300\.00/);
  await api("DELETE", `/customers/${(await detailOf(first)).customer_id}`);
  expect((await (await opener())("/invoices?search=fynbos")).text).toContain("Nothing is owed");
});

test("what is kept of members follows their names, runs and results", SLOW, async () => {
  const { agent, ids } = await gym(2);
  const check = await watch("/debit-orders?search=renamed", "/debit-orders/collect", "/debit-orders/collections");
  await api("PUT", `/mandates/${encodeURIComponent(ids[0] ?? "")}/label`, { label: "Renamed Member" });
  expect(await check()).toContain("Renamed Member");
  const { lines } = await filed(run(agent));
  expect(await check()).toContain("No authorised debit order is left");
  await until("2080-03-26");
  await check();
  await addResults(output([lines[0], "SUCCESS"]));
  expect(await check()).toContain("1 Paid R450.00");
});

test("a whole reference or invoice number is found further back than a search looks", SLOW, async () => {
  await setPolicy(ROOMY);
  const { agent, karoo } = await withPayees({ toolsets: TOOLSETS });
  const open = await opener();
  await agent.link("77", { reference: "OLD-LINK" });
  await agent.run(Array.from({ length: 340 }, (_, n) => ({ payee_id: karoo, amount_zar: "1", reference: `R${n}` })));
  await bill(agent, invoiceFor("OLD-1", "88"));
  for (const batch of "ABCD") await bill(agent, ...Array.from({ length: 90 }, (_, n) => invoiceFor(`${batch}-${n}`)));
  expect((await open("/activity?search=old-li")).text).toContain("Nothing found yet: look further back");
  expect((await open("/activity?search=old-link")).text).toContain("R77.00");
  expect((await open("/invoices/all?search=old-1")).text).toContain("R88.00");
});

test("Activity finds a link by its payer's initials, and once by its reference", async () => {
  const [agent, open] = [await newAgent({ toolsets: TOOLSETS }), await opener()];
  await pay((await agent.carryOut(agent.link("123"))).result.payment_id);
  await advance(MINUTE_MS);
  const [{ party }] = (await agent.call("list_movements")).items;
  for (const search of [party, "INV-1"])
    expect((await open(`/activity?search=${encodeURIComponent(search)}`)).text.match(/R123\.00/g), search).toHaveLength(
      1,
    );
});

test("a change of bank details is not listed as a new payee", async () => {
  const [agent, open] = [await newAgent(), await opener()];
  await agent.addPayee("Karoo Packaging", "62005550005", { replaces: await agent.payee() });
  expect((await open("")).text).not.toContain("New payee");
  expect((await open("/activity")).html.match(/(?<=<strong>)(?:New payee|Change of bank details)/g)).toEqual([
    "Change of bank details",
    "New payee",
  ]);
});

test("a long list to pay by hand shows its first lines, and says that the saved list has them all", SLOW, async () => {
  await setPolicy(ROOMY);
  const { agent, karoo } = await withPayees();
  await api("PUT", "/bank-account", { ...OWN_ACCOUNT, bank: "Nedbank" });
  const lines = Array.from({ length: 60 }, (_, n) => ({ payee_id: karoo, amount_zar: 1 + n, reference: `R${n}` }));
  const id = await approved(agent.run(lines, { rail: "bank" }));
  const { text, html } = await (await sandboxOperator()).post(`/sandbox/intents/${id}/file`, {});
  expect(text).toContain("Only the first 50 are shown here. Save the list, and pay from that: it has all 60.");
  expect(html.match(/<dt>My reference/g)).toHaveLength(50);
  expect(new Set(html.match(/RG[B-Z]{6}/g)).size).toBe(60);
});
