import { describe, expect, test } from "vitest";
import { DAY_MS, HOUR_MS } from "../../../core/values/calendar.ts";
import { newSecret } from "../../../core/values/credentials.ts";
import { download, inbox, notices, OWN_ACCOUNT, sent, statement, withPayees } from "../paying/support.ts";
import { api, approved, chain, exportText } from "../support/actors.ts";
import { deploy, newVisitor, openProduction, sandboxOperator } from "../support/production.ts";
import { problemInExport } from "../support/verification.ts";
import { advance, ledger, ORIGIN, restart, settings, useFreshWorld } from "../support/world.ts";
import { backUp, moveHouse, newRecoveryKey, restore } from "./backing-up.ts";
import { lastRestore, levelAndUnfreeze } from "./support.ts";

useFreshWorld();

/** Backs up, and gives what restores that two days later. */
async function backedUp() {
  const { parts } = await backUp(await newRecoveryKey());
  return async () => {
    await advance(2 * DAY_MS);
    await moveHouse();
    await restore(parts);
    await levelAndUnfreeze();
  };
}

const operate = (action: any, input: object): any =>
  ledger().operate({ via: "session", origin: ORIGIN }, action, input);
const warningsOf = async (proposal: Promise<any>) => (await proposal).preview.warnings.join();

describe("a run from the business's own bank that waited in a backup", () => {
  async function paidAndForgotten() {
    const { agent, karoo, protea } = await withPayees();
    await api("PUT", "/bank-account", OWN_ACCOUNT);
    const lines = [
      { payee_id: karoo, amount_zar: "100", reference: "K-1" },
      { payee_id: protea, amount_zar: "250", reference: "P-1" },
    ];
    const run = { idempotency_key: "wages", reference: "Wages", rail: "bank", lines };
    const runId = await approved(agent.call("create_payout_batch", run));
    const lose = await backedUp();
    const { text } = await download(runId);
    await lose();
    const [toKaroo] = text.match(/RG[A-Z]{6}[^,]*/g);
    const lineIds = (await agent.call("list_intents", { batch_id: runId })).items.map(
      ({ intent_id }: any) => intent_id,
    );
    /** Says that the first debit which could be Karoo's payout is that. */
    const match = async () => {
      const [{ intent_id, debits }] = (await operate("get_files", { intent_id: runId })).files[0].open;
      const line_id = debits.toSorted((a: any, b: any) => a.date.localeCompare(b.date))[0].line_id;
      const { text: page } = await (await sandboxOperator()).request(`/sandbox/bank/lines/${line_id}`);
      expect(page).toMatch(/compare the account before you say yes.*Account \*{4}0001/);
      expect(await api("POST", `/bank-lines/${line_id}/payout`, { intent_id })).toMatchObject({ status: "ok" });
    };
    return { agent, karoo, runId, toKaroo, lineIds, match };
  }

  test("is unknown, and can be neither approved, filed nor asked for again", async () => {
    const { agent, karoo, runId } = await paidAndForgotten();
    expect(await agent.get(runId)).toMatchObject({ outcome: "unknown" });
    expect([(await inbox()).pending, await notices()]).toMatchObject([[], [{ why: "file_lost", count: 2 }]]);
    expect(await download(runId)).toMatchObject({ message: expect.stringContaining("your bank may have this") });
    expect(await agent.payout(karoo, "100", "K-1")).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
    expect(await lastRestore()).toMatchObject({ perhaps_filed: { amount_zar: "350.00" }, filed: { count: 0 } });
    expect(await api("GET", "/month?month=2080-03")).toMatchObject({ books: { unsettled: { count: 2 } } });
    const { text } = await (await sandboxOperator()).request(`/sandbox/intents/${runId}/file`);
    expect([text.includes("It was never paid"), text.includes("Get it again")]).toEqual([true, false]);
  });

  test("is paid as far as a person finds it on a statement, and counted once", async () => {
    const { agent, runId, toKaroo, match } = await paidAndForgotten();
    await statement([14, "-100.00", toKaroo]);
    expect(await agent.get(runId)).toMatchObject({
      paid_zar: "0.00",
      next_step: expect.stringContaining("cannot know"),
    });
    expect(await notices()).toContainEqual(expect.objectContaining({ why: "debit_missing", amount_zar: "100.00" }));
    await match();
    expect(await agent.get(runId)).toMatchObject({ outcome: "unknown", paid_zar: "100.00" });
    expect(await notices()).toMatchObject([{ why: "file_lost", amount_zar: "250.00" }]);
    expect(
      await agent.call("summarise_money", { from: "2080-03-01", to: "2080-03-31", group_by: "party" }),
    ).toMatchObject({
      money_out_zar: "100.00",
      items: [{ name: "Karoo Packaging" }],
    });
    await statement([15, "100.00", `UNPAID ${toKaroo}`]);
    expect(await agent.get(runId)).toMatchObject({ paid_zar: "0.00" });
    expect(await problemInExport(await exportText())).toBeUndefined();
  });

  test("is shown by one debit for all of it, and only asked about for a debit in other words", async () => {
    const { agent, runId, toKaroo } = await paidAndForgotten();
    await statement([13, "-250.00", "RGBCDFGH Somebody"]);
    expect(await agent.get(runId)).toMatchObject({ paid_zar: "0.00" });
    expect(await notices()).toContainEqual(expect.objectContaining({ why: "debit_missing", amount_zar: "250.00" }));
    await statement([14, "-350.00", toKaroo]);
    expect(await agent.get(runId)).toMatchObject({ outcome: "paid" });
  });

  test.each([0, 1, 2])(
    "that the bank paid twice and took back once is paid, if matched before line %i of those two",
    async (at) => {
      const { agent, runId, toKaroo, match } = await paidAndForgotten();
      await statement([14, "-100.00", toKaroo]);
      const steps = [() => statement([15, "-100.00", toKaroo]), () => statement([15, "100.00", `REVERSAL ${toKaroo}`])];
      for (const step of steps.toSpliced(at, 0, match)) await step();
      expect(await chain("debit_doubled")).toHaveLength(1);
      expect(await agent.get(runId)).toMatchObject({ paid_zar: "100.00" });
    },
  );

  test("is unknown again when its match is undone, and its second debit is told of only once", async () => {
    const { agent, runId, toKaroo, match } = await paidAndForgotten();
    await statement([14, "-100.00", toKaroo], [15, "-100.00", toKaroo]);
    await match();
    const [{ line_id }] = await chain("bank_line_marked");
    expect(await operate("unmatch_payouts", { line_id })).toMatchObject({ status: "ok" });
    expect((await agent.get(runId)).progress).toMatchObject([{ outcome: "unknown", count: 2 }]);
    await match();
    expect(await chain("debit_doubled")).toHaveLength(1);
  });

  test("keeps the restore as its reason when no statement comes", async () => {
    await paidAndForgotten();
    await advance(8 * DAY_MS);
    expect([(await chain("debit_missing")).length, await notices()]).toMatchObject([2, [{ why: "file_lost" }]]);
  });

  test("is not said to have lapsed when its new payee's request does", async () => {
    const { agent } = await withPayees();
    await api("PUT", "/bank-account", OWN_ACCOUNT);
    const lines = [{ name: "Anna Smit", bank: "FNB", account_number: "62003330003", amount_zar: "9", reference: "W" }];
    await agent.call("create_payout_batch", { idempotency_key: "wages", reference: "Wages", rail: "bank", lines });
    await (
      await backedUp()
    )();
    await advance(3 * DAY_MS);
    const lapsed = (await inbox()).notices.filter(({ reasons }: any) =>
      reasons.some(({ why }: any) => why === "lapsed"),
    );
    expect(lapsed).toMatchObject([{ intent: { operation: "add_payee" } }]);
  });

  test("is asked about for one debit of some of it", async () => {
    const { agent, karoo, protea } = await withPayees();
    await api("PUT", "/bank-account", OWN_ACCOUNT);
    const lines = [karoo, protea, karoo].map((payee_id, at) => ({
      payee_id,
      amount_zar: `${at + 1}01`,
      reference: `R-${at}`,
    }));
    await approved(
      agent.call("create_payout_batch", { idempotency_key: "wages", reference: "Wages", rail: "bank", lines }),
    );
    await (
      await backedUp()
    )();
    await statement([14, "-302.00", "RGBCDFGH Karoo"]);
    expect(await notices()).toMatchObject([{ why: "debit_missing", detail: expect.stringContaining("R302.00") }]);
  });

  test("that is wrongly withdrawn and paid again is told of, once the statement shows it", async () => {
    const { agent, karoo, toKaroo, lineIds } = await paidAndForgotten();
    expect(await api("POST", "/payouts/withdraw", { intent_ids: lineIds })).toMatchObject({ status: "ok" });
    const again = await download(await approved(agent.payout(karoo, "100", "K-1", { rail: "bank" })));
    await statement([14, "-100.00", toKaroo], [15, "-100.00", again.codes[0]]);
    expect(await notices()).toMatchObject([{ why: "debit_odd", amount_zar: "100.00" }]);
  });
});

test("a forgotten file's debit is no second debit of a known file", async () => {
  const { agent, karoo } = await withPayees();
  await api("PUT", "/bank-account", OWN_ACCOUNT);
  const { codes } = await download(await approved(agent.payout(karoo, "700", "Week 1", { rail: "bank" })));
  await (
    await backedUp()
  )();
  await statement([13, "-700.00", `${codes[0]} Karoo Packaging`], [15, "-700.00", "RGBCDFGH Karoo Packaging"]);
  expect(await notices()).toEqual([]);
});

test("a key under which a provider paid after the backup is not proposed as if it were new", async () => {
  const { agent, karoo } = await withPayees();
  const keyed = () => agent.payout(karoo, "800", "K-1", { idempotency_key: "rent-week-2" });
  const lose = await backedUp();
  await agent.carryOut(keyed());
  await lose();
  expect(await keyed()).toMatchObject({ code: "IDEMPOTENCY_KEY_REUSED", message: expect.stringContaining("restore") });
});

test("a payout that a provider paid after the backup is never said to have expired", async () => {
  const { agent, karoo } = await withPayees();
  const intentId = await approved(agent.payout(karoo, "111", "K-1"));
  const lose = await backedUp();
  await agent.execute(intentId);
  await lose();
  expect([(await agent.get(intentId)).state, await chain("intent_expired")]).toEqual(["executed", []]);
});

test("nothing expires while a provider cannot be asked for days", async () => {
  const { agent, karoo } = await withPayees();
  await api("PUT", "/bank-account", OWN_ACCOUNT);
  const byFile = await approved(agent.payout(karoo, "111", "K-1", { rail: "bank" }));
  const intentId = await approved(agent.payout(karoo, "222", "K-2"));
  const { parts } = await backUp(await newRecoveryKey());
  const RANDGATE_SECRET = newSecret();
  await moveHouse(() => restart({ RANDGATE_SECRET, SANDBOX_PAYSTACK_SECRET_KEY: "mistyped" }));
  await restore(parts);
  await advance(1000);
  expect(await agent.get(byFile)).toMatchObject({ outcome: "unknown" });
  await advance(4 * DAY_MS);
  expect(await lastRestore()).toMatchObject({ unanswered_count: 1 });
  await restart({ RANDGATE_SECRET });
  await advance(HOUR_MS);
  expect(await agent.get(intentId)).toMatchObject({ state: "pending_approval" });
}, 120_000);

test("a request that was rejected after the backup, and paid under another key, does not wait again", async () => {
  const { agent, karoo } = await withPayees();
  const [{ intent_id }, other] = [await agent.payout(karoo, "111", "K-1"), await agent.payout(karoo, "40", "K-2")];
  const lose = await backedUp();
  await api("POST", `/intents/${intent_id}/reject`);
  await agent.carryOut(agent.payout(karoo, "111", "K-1"));
  await lose();
  expect(await agent.get(intent_id)).toMatchObject({ state: "cancelled" });
  expect([(await inbox()).pending, await sent()]).toMatchObject([[{ intent_id: other.intent_id }], ["111.00"]]);
  expect((await (await sandboxOperator()).request("/sandbox")).html).toMatch(
    /You may have rejected it since.*data-alone/s,
  );
});

test("what was paid after the backup draws a warning for as long as a known payout would be a duplicate", async () => {
  const { agent, karoo, protea } = await withPayees();
  await api("PUT", "/bank-account", OWN_ACCOUNT);
  const lose = await backedUp();
  await agent.carryOut(agent.payout(karoo, "1500", "SF-20"));
  const { codes } = await download(await approved(agent.payout(protea, "31", "P-1", { rail: "bank" })));
  await lose();
  await statement([13, "-31.00", codes[0]], [13, "-32.00", "Tea"]);
  await advance(89 * DAY_MS);
  expect(await warningsOf(agent.payout(karoo, "1500", "SF-20"))).toContain("This same amount was paid out then");
  expect(await warningsOf(agent.payout(protea, "31", "P-1"))).toContain("This same amount was paid out then");
  expect(await warningsOf(agent.payout(protea, "32", "P-2"))).not.toContain("restored");
}, 120_000);

test("production's chain verifies after a run with a new payee is left in doubt, and that payee is approved again", async () => {
  const { owner, agent } = await openProduction();
  await owner.submit("/production/business/account", OWN_ACCOUNT);
  const { copyable: key } = await owner.submit("/production/backups/recovery-key");
  const lines = [{ name: "Anna Smit", bank: "FNB", account_number: "62003330003", amount_zar: "100", reference: "W" }];
  const run = { idempotency_key: "wages", reference: "Wages", rail: "bank", lines };
  const { intent_id } = await agent.call("create_payout_batch", run);
  await owner.approve(intent_id);
  const { parts } = await backUp(key, { environment: "production" });

  const link = await moveHouse(deploy);
  await restore(parts, { environment: "production", code: settings.RANDGATE_SETUP_SECRET });
  const returning = newVisitor();
  await returning.enrol(link, "Naledi");
  await advance(HOUR_MS);
  await returning.submit("/production/unfreeze");
  const [payee] = (await agent.call("list_intents", { status: "pending_approval", batch_id: intent_id })).items;
  expect(await returning.approve(payee.intent_id)).toMatchObject({ status: 303 });
  await advance(HOUR_MS);
  expect(await agent.get(intent_id)).toMatchObject({ state: "executed", outcome: "unknown" });
  expect(await problemInExport(await exportText("production"))).toBeUndefined();
});
