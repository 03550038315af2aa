import { runInDurableObject } from "cloudflare:test";
import { describe, expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { bill, detailOf, invoiceFor, payByLink } from "../invoices/support.ts";
import { download, OWN_ACCOUNT, sent, statement, withPayees } from "../paying/support.ts";
import { serve } from "../rails/stand-ins/index.ts";
import { PaystackStandIn } from "../rails/stand-ins/paystack.ts";
import { api, approved, chain, exportText, fault, newAgent, rail, setPolicy, shopPayment } from "../support/actors.ts";
import { confirm, csv, propose, send, startImport } from "../support/imports.ts";
import { listen } from "../support/notifications.ts";
import {
  deploy,
  invite,
  newVisitor,
  openProduction,
  productionApi,
  productionChain,
  sandboxOperator,
} from "../support/production.ts";
import { recordedAgent, upgradeFromRelease } from "../support/released.ts";
import { judge, problemInExport } from "../support/verification.ts";
import { advance, ledger, restart, useFreshWorld, witness } from "../support/world.ts";
import { bookmark, isFrozen, lastRestore, levelAndUnfreeze, silenceWitness, statusOfKey, unfreeze } from "./support.ts";

useFreshWorld();

const SALARIES = csv("Karoo Packaging,FNB,62001110001,100.00,INV-1", "Protea Print,FNB,62002220002,250.50,INV-2");

describe("a Ledger that is put back to before a run", () => {
  test("freezes, tells the owner, and does not pay the same upload again", async () => {
    const { agent } = await withPayees();
    const receiver = await listen();
    const putBack = await bookmark();
    const runId = await propose(SALARIES);
    await send(runId);
    const remaining = await agent.dailyRemaining();
    await putBack();

    expect(await agent.link()).toMatchObject({ code: "FROZEN" });
    expect(await unfreeze()).toMatchObject({ code: "WRONG_STATE" });
    await advance(MINUTE_MS);
    expect(receiver.messages.map(({ body }) => body).join()).toContain("restored to an earlier time");
    const owner = await sandboxOperator();
    expect((await owner.request("/sandbox")).text).toContain("Frozen, because Randgate was restored");
    expect((await owner.request("/sandbox/restore")).text).toMatch(
      /Sent through a provider: 2, for R350.50.*Karoo Packaging/,
    );
    expect(await owner.submit("/sandbox/unfreeze")).toMatchObject({ status: 303 });

    expect(await agent.get(runId)).toMatchObject({ outcome: "paid", paid_zar: "350.50" });
    expect(await agent.dailyRemaining()).toBe(remaining);
    const again = await startImport(SALARIES);
    expect(again).toMatchObject({ ready: false });
    expect(await confirm(again)).toMatchObject({ status: "refused" });
    await advance(DAY_MS);
    expect(await sent()).toHaveLength(2);
    expect(await lastRestore()).toMatchObject({ is_open: false, is_witnessed: true, sent: { count: 2 } });
  });

  test("knows its payouts even when their payees are forgotten too", async () => {
    await newAgent();
    const putBack = await bookmark();
    const runId = await propose(SALARIES);
    await send(runId);
    await putBack();
    await levelAndUnfreeze();
    const owner = await sandboxOperator();
    const { sent: recalled, unsent } = await lastRestore();
    for (const { intent_id } of [{ intent_id: runId }, ...recalled.items, ...unsent.items])
      expect(await owner.request(`/sandbox/intents/${intent_id}`)).toMatchObject({ status: 200 });
    expect(await confirm(await startImport(SALARIES))).toMatchObject({ status: "refused" });
    expect(await api("GET", "/money?from=2080-03-01&to=2080-03-31")).toMatchObject({ money_out_zar: "350.50" });
  });

  test("does not send again what it has as approved, and asks again for what was not sent", async () => {
    const { agent, karoo, protea } = await withPayees();
    const [paid, kept] = [
      await approved(agent.payout(karoo)),
      await approved(agent.payout(protea, "7", "LATER", { pay_on: "2080-03-20" })),
    ];
    const putBack = await bookmark();
    await agent.execute(paid);
    await putBack();
    await levelAndUnfreeze();
    expect(await agent.execute(paid)).toMatchObject({ state: "executed", replayed: true });
    await advance(8 * DAY_MS);
    expect(await agent.get(kept)).toMatchObject({ state: "pending_approval" });
    expect(await sent()).toEqual(["100.00"]);
  });

  test("replays its idempotency keys, and charges each send to its own day", async () => {
    const { agent, karoo } = await withPayees();
    const payment = await shopPayment();
    const putBack = await bookmark();
    const asks = [
      () => agent.payout(karoo, "100", "INV-1", { idempotency_key: "payout" }),
      () => agent.refund(payment, "50", { idempotency_key: "refund" }),
      () => agent.mandate({ idempotency_key: "mandate" }),
      () => agent.link("70", { idempotency_key: "link" }),
    ];
    const before = [];
    for (const ask of asks) before.push(await agent.carryOut(ask()));
    await advance(DAY_MS);
    const spending = await api("GET", "/spending");
    await putBack();
    await levelAndUnfreeze();
    for (const [index, ask] of asks.entries())
      expect(await ask()).toMatchObject({
        replayed: true,
        state: "executed",
        intent_id: before[index].intent_id,
        result: before[index].result,
      });
    expect(await agent.refund(payment, "50")).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
    expect(await api("GET", "/spending")).toEqual(spending);
  });

  test.each(["alone", "in a run"])("knows the invoices that a payout settled %s", async (how) => {
    const { agent, karoo, protea } = await withPayees();
    const putBack = await bookmark();
    const settles = [
      { number: "INV1041", amount_zar: "100" },
      { number: "INV1042", amount_zar: "200" },
    ];
    const lines = [
      { payee_id: protea, amount_zar: "5", reference: "Other" },
      { payee_id: karoo, amount_zar: "300", reference: "March", settles },
    ];
    await agent.carryOut(how === "alone" ? agent.payout(karoo, "300", "March", { settles }) : agent.run(lines));
    await advance(MINUTE_MS);
    await putBack();
    await levelAndUnfreeze();
    expect(await agent.payout(karoo, "200", "INV1042")).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
  });

  test("finds a payout at Paystack, and pays that recipient again only for another bill", async () => {
    const paystack = new PaystackStandIn();
    await restart({ ...serve(paystack), ...paystack.payoutVariables });
    const { agent, karoo } = await withPayees();
    const putBack = await bookmark();
    const { intent_id, result } = await agent.carryOut(agent.payout(karoo));
    await putBack();
    await levelAndUnfreeze();
    expect(await agent.get(intent_id)).toMatchObject({ state: "executed", result, preview: { rail: "paystack" } });
    expect(await agent.payout(karoo)).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
    expect(await agent.carryOut(agent.payout(karoo, "7", "INV-2"))).toMatchObject({ state: "executed" });
    expect(paystack.transfers).toHaveLength(2);
  });

  test("stays frozen while the rail cannot be asked", async () => {
    const { agent, karoo } = await withPayees();
    const putBack = await bookmark();
    await agent.carryOut(agent.payout(karoo));
    await putBack();
    await fault("fail_read", 20);
    expect(await isFrozen()).toBe(true);
    await advance(20_000);
    expect(await unfreeze()).toMatchObject({ code: "WRONG_STATE", message: expect.stringContaining("1 question") });
    await advance(HOUR_MS);
    expect(await unfreeze()).toMatchObject({ frozen: false });
  });

  test("tells of payouts by file, which a statement can still confirm", async () => {
    const { agent, karoo, protea } = await withPayees();
    await api("PUT", "/bank-account", OWN_ACCOUNT);
    const putBack = await bookmark();
    const lines = [karoo, protea].map((payee_id) => ({ payee_id, amount_zar: "100", reference: "INV-1" }));
    const id = await approved(agent.run(lines, { rail: "bank" }));
    const { codes } = await download(id);
    await putBack();

    const page = await (await sandboxOperator()).request("/sandbox/restore");
    expect(page.text).toMatch(/In payment and collection files: 2, for R200.00 .*do not import those files again/);
    await levelAndUnfreeze();
    expect(await agent.run(lines, { rail: "bank" })).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
    expect(await download(id)).toMatchObject({ codes, warning: expect.stringContaining("downloaded before") });
    await statement([13, "-100.00", codes[0]], [13, "-100.00", codes[1]]);
    expect(await agent.get(id)).toMatchObject({ outcome: "paid", paid_zar: "200.00" });
  });

  test("takes a forgotten link's payment off its invoice, if it still has that", async () => {
    const agent = await newAgent();
    const [kept] = await bill(agent, invoiceFor("INV-1"));
    const putBack = await bookmark();
    const [lost] = await bill(agent, invoiceFor("INV-2"));
    for (const invoice of [kept, lost]) await payByLink(invoice);
    await putBack();
    await levelAndUnfreeze();
    await advance(HOUR_MS);
    expect(await detailOf(kept)).toMatchObject({ balance_zar: "0.00" });
    expect(
      (await agent.call("list_intents")).items.filter(({ operation }: any) => operation === "create_payment"),
    ).toMatchObject([{ outcome: "paid" }, { outcome: "paid" }]);
  });
});

describe("what was taken away since", () => {
  test("does not come back: keys, payees, limits, requests and repeats", async () => {
    const { agent, karoo, protea } = await withPayees();
    const [revoked, replaced] = [await newAgent(), await agent.payee("Baobab Books", "62003330003")];
    const rejected = await approved(agent.payout(karoo, "9", "NO"));
    const { intent_id } = await agent.carryOut(agent.payout(karoo, "5", "RENT"));
    const { repeat_id } = await api("POST", `/intents/${intent_id}/repeat`, { every: "month", first_on: "2080-04-15" });
    const putBack = await bookmark();
    await api("DELETE", `/keys/${revoked.id}`);
    await api("POST", `/intents/${rejected}/reject`);
    await api("POST", `/payees/${karoo}/disable`);
    await api("DELETE", `/payees/${protea}`);
    await api("DELETE", `/repeats/${repeat_id}`);
    await agent.payee("Baobab Books", "62004440004", { replaces: replaced });
    await setPolicy({ money_out: { daily_zar: "500", monthly_zar: "999999" } });
    await putBack();

    expect(await statusOfKey(revoked)).toBe(401);
    expect(await agent.get(rejected)).toMatchObject({ state: "rejected" });
    const statuses = (await api("GET", "/payees")).items.map(({ payee_id, payee_status }: any) => [
      payee_id,
      payee_status,
    ]);
    expect(Object.fromEntries(statuses)).toEqual({ [karoo]: "disabled", [protea]: "erased", [replaced]: "disabled" });
    expect(await api("GET", "/upcoming")).toMatchObject({ repeats: [] });
    expect(await api("GET", "/policy")).toMatchObject({ money_out: { daily_zar: "500.00", monthly_zar: "100000.00" } });
  });

  test("does not come back: people, passkeys, sessions and invitations. The chain still verifies", async () => {
    const { owner, agent } = await openProduction();
    const [approver, tablet] = [await invite(owner, "approver"), newVisitor()];
    await tablet.enrol((await owner.submit("/production/passkeys")).copyable);
    const { copyable: invitation } = await owner.submit("/production/invitations", { name: "Late", role: "owner" });
    const { intent_id: waiting } = await agent.link("10");
    const putBack = await bookmark("production");
    const { intent_id: forgotten } = await agent.link("20");
    await owner.approve([waiting, forgotten]);
    for (const id of [waiting, forgotten]) await agent.execute(id);
    const { operator_id } = (await productionChain("passkey_added"))[1];
    await owner.submit(`/production/operators/${operator_id}/remove`);
    await owner.submit("/production/passkeys/remove", { passkey_id: tablet.passkey.id });
    await putBack();

    for (const person of [owner, approver, tablet])
      expect(await person.request("/production")).toMatchObject({ status: 401 });
    for (const person of [approver, tablet]) expect(await person.signIn()).toMatchObject({ status: 401 });
    expect(await newVisitor().enrol(invitation)).toMatchObject({ status: 403 });
    expect(await owner.signIn()).toMatchObject({ status: 303 });
    expect((await owner.submit("/production/unfreeze")).text).toContain("stays frozen");
    await advance(MINUTE_MS);
    expect(await owner.submit("/production/unfreeze")).toMatchObject({ status: 303 });
    expect(await agent.get(forgotten)).toMatchObject({ outcome: "unpaid" });
    expect(await problemInExport(await exportText("production"))).toBeUndefined();

    const withoutRestore = (await productionChain()).filter(({ type }) => type !== "ledger_restored");
    expect(await judge(withoutRestore)).toMatchObject({ problem: expect.stringContaining("no restore") });
  });

  test("does not come back: an owner link that was used", async () => {
    const link = await deploy();
    await productionApi("GET", "/status");
    const putBack = await bookmark("production");
    await newVisitor().enrol(link, "Naledi");
    await putBack();
    expect(await newVisitor().enrol(link, "Somebody else")).toMatchObject({ status: 403 });
  });
});

describe("the witness", () => {
  test("sees a fork that has grown past it, and a restore that is undone", async () => {
    const { agent, karoo, protea } = await withPayees();
    const putBack = await bookmark();
    await agent.carryOut(agent.payout(karoo, "1"));
    const undo = await bookmark();
    await putBack();
    await levelAndUnfreeze();
    await agent.carryOut(agent.payout(protea, "2"));
    await undo();
    const outage = silenceWitness();
    for (const name of "abcdefghijklmnopqrstuvwxyz") await api("DELETE", `/keys/${name}`);
    outage.mockRestore();
    await levelAndUnfreeze();
    for (const [payee, amount] of [
      [karoo, "1"],
      [protea, "2"],
    ])
      expect(await agent.payout(payee, amount)).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
  });

  test("lets no request come back with an undone restore, if it could have been paid meanwhile", async () => {
    const { agent, karoo } = await withPayees();
    const putBack = await bookmark();
    await advance(MINUTE_MS);
    const lost = await approved(agent.payout(karoo));
    await ledger().wake();
    const undo = await bookmark();
    await putBack();
    await levelAndUnfreeze();
    await agent.carryOut(agent.payout(karoo));
    await undo();
    expect(await agent.get(lost)).toMatchObject({ state: "cancelled" });
  });

  test("finds nothing wrong with a restart, or with losing its own storage", async () => {
    const { agent, karoo } = await withPayees();
    await agent.carryOut(agent.payout(karoo));
    await restart();
    await runInDurableObject(witness(), (_, { storage }) => storage.deleteAll());
    await restart();
    expect(await agent.carryOut(agent.payout(karoo, "2", "INV-2"))).toMatchObject({ state: "executed" });
    expect(await chain("ledger_restored")).toEqual([]);
  });

  test("hears of a released Ledger when that first wakes", async () => {
    await upgradeFromRelease();
    const putBack = await bookmark();
    expect(await isFrozen()).toBe(false);
    expect(await recordedAgent("sandbox").carryOut(recordedAgent("sandbox").link("12.34"))).toMatchObject({
      state: "executed",
    });
    await putBack();
    expect(await lastRestore()).toMatchObject({ is_open: true, sent: { count: 1 } });
  });

  test("hears each hour of a chain that has only grown", async () => {
    const agent = await newAgent();
    const putBack = await bookmark();
    await agent.link();
    await ledger().wake();
    await putBack();
    expect(await isFrozen()).toBe(true);
  });

  test("forgets what no restore can reach, and says so if one does", async () => {
    const { agent, karoo } = await withPayees();
    const putBack = await bookmark();
    await agent.carryOut(agent.payout(karoo, "1", "OLD"));
    await advance(40 * DAY_MS);
    await agent.carryOut(agent.payout(karoo, "2", "NEW"));
    await putBack();
    expect(await lastRestore()).toMatchObject({ is_witnessed: false, sent: { count: 1 } });
  });

  test("is told of a long run in many pages", async () => {
    const { agent, karoo } = await withPayees();
    const putBack = await bookmark();
    const lines = Array.from({ length: 60 }, (_, index) => ({
      payee_id: karoo,
      amount_zar: index + 1,
      reference: `N${index}`,
    }));
    await send((await agent.run(lines)).intent_id);
    await putBack();
    expect(await lastRestore()).toMatchObject({ is_witnessed: true, sent: { count: 60 }, unsent: { count: 0 } });
  });
});

describe("while the witness cannot be asked", () => {
  test("nothing is sent, by rail or by file, and a run goes on by itself afterwards", async () => {
    const { agent, karoo, protea } = await withPayees();
    await api("PUT", "/bank-account", OWN_ACCOUNT);
    const [single, filed] = [
      await approved(agent.payout(karoo, "1", "A")),
      await approved(agent.payout(protea, "2", "B", { rail: "bank" })),
    ];
    const runId = await propose(SALARIES);
    const outage = silenceWitness();
    expect(await agent.execute(single)).toMatchObject({ code: "WITNESS_UNAVAILABLE" });
    expect(await download(filed)).toMatchObject({ code: "WITNESS_UNAVAILABLE" });
    await send(runId);
    expect([await sent(), await chain("file_downloaded")]).toEqual([[], []]);
    outage.mockRestore();
    await advance(HOUR_MS);
    expect(await agent.execute(single)).toMatchObject({ state: "executed" });
    expect(await sent()).toHaveLength(3);
  });

  test("a send that it fails to hear of does not leave until it has", async () => {
    const { agent, karoo, protea } = await withPayees();
    await api("PUT", "/bank-account", OWN_ACCOUNT);
    const [id, filed] = [
      await approved(agent.payout(karoo)),
      await approved(agent.payout(protea, "2", "B", { rail: "bank" })),
    ];
    let outage = silenceWitness((note) => note !== undefined);
    expect(await agent.execute(id)).toMatchObject({ state: "unknown" });
    await advance(MINUTE_MS);
    expect(await sent()).toEqual([]);
    outage.mockRestore();
    await advance(5 * MINUTE_MS);
    expect(await sent()).toEqual(["100.00"]);

    outage = silenceWitness((note) => note !== undefined);
    expect(await download(filed)).toMatchObject({
      code: "WITNESS_UNAVAILABLE",
      message: expect.stringContaining("not handed over"),
    });
  });

  test("a Ledger that wakes serves only the freeze and revocation, and tells of them later", async () => {
    const [agent, other] = [await newAgent(), await newAgent()];
    const { intent_id } = await agent.link();
    const putBack = await bookmark();
    await restart();
    const outage = silenceWitness();
    expect(await agent.call("whoami")).toMatchObject({ code: "WITNESS_UNAVAILABLE" });
    expect(await api("POST", `/intents/${intent_id}/approve`)).toMatchObject({ code: "WITNESS_UNAVAILABLE" });
    expect(await api("DELETE", `/keys/${other.id}`)).toMatchObject({ status: "ok" });
    await advance(10 * MINUTE_MS);
    outage.mockRestore();
    await advance(HOUR_MS);
    await putBack();
    expect(await statusOfKey(other)).toBe(401);
    expect((await rail()).payments).toEqual([]);
  });
});
