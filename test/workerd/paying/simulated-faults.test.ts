import { describe, expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { api, approve, approved, chain, setPolicy } from "../support/actors.ts";
import { holdWire } from "../support/wire.ts";
import { advance, useFreshWorld } from "../support/world.ts";
import { download, inbox, notices, OWN_ACCOUNT, statement, until, withPayees } from "./support.ts";

useFreshWorld();

const whys = async () => (await notices()).map(({ why }: any) => why);
const openLines = async (id: string) => (await api("GET", `/intents/${id}/files`)).files[0].open;

async function withFiles() {
  const { agent, karoo, protea } = await withPayees();
  await api("PUT", "/bank-account", OWN_ACCOUNT);
  const file = async (...amounts: string[]) => {
    const lines = amounts.map((amount_zar, index) => ({
      payee_id: [karoo, protea][index],
      amount_zar,
      reference: `INV-${amount_zar}`,
    }));
    const id = await approved(agent.run(lines, { rail: "bank" }));
    await advance(MINUTE_MS);
    return { id, ...(await download(id)) };
  };
  return { agent, file };
}

describe("a line that names a payout before its debit is seen", () => {
  test("is its return, once an earlier statement shows the debit", async () => {
    const { agent, file } = await withFiles();
    const { id, codes } = await file("100");
    await until("2080-03-18");
    await statement([15, "100.00", `UNPAID ${codes[0]}`]);
    await statement([13, "-100.00", codes[0]]);
    expect([await agent.get(id), await whys()]).toMatchObject([
      { outcome: "returned", paid_zar: "0.00" },
      ["returned"],
    ]);
    expect(await agent.call("summarise_money", { from: "2080-03-01", to: "2080-03-31" })).toMatchObject({
      money_in_zar: "0.00",
      money_out_zar: "0.00",
    });
  });

  test("is its return, once a person has matched the debit", async () => {
    const { file } = await withFiles();
    const { id, codes } = await file("100");
    await statement([13, "-100.00", "INTERNET PMT"], [14, "100.00", `UNPAID ${codes[0]}`]);
    const [{ intent_id, debits }] = await openLines(id);
    expect(await api("POST", `/bank-lines/${debits[0].line_id}/payout`, { intent_id })).toMatchObject({
      outcome: "returned",
    });
  });

  test("is counted beside a second return that comes with the debit", async () => {
    const { agent, file } = await withFiles();
    const { codes } = await file("100");
    await statement([15, "100.00", codes[0]]);
    await statement([13, "-100.00", codes[0]], [14, "100.00", codes[0]]);
    expect([await agent.call("summarise_money", { from: "2080-03-01", to: "2080-03-31" }), await whys()]).toMatchObject(
      [{ money_in_zar: "100.00", money_out_zar: "0.00" }, ["debit_odd"]],
    );
  });

  test("stays in the inbox if it is for another sum", async () => {
    const { agent, file } = await withFiles();
    const { id, codes } = await file("100");
    await statement([13, "-1000.00", codes[0]]);
    await statement([14, "-100.00", codes[0]]);
    expect([(await agent.get(id)).outcome, await whys()]).toEqual(["paid", ["debit_odd"]]);
  });
});

test("one debit with the total of two files pays neither, until a person says which", async () => {
  const { agent, file } = await withFiles();
  const [first, second] = [await file("100", "200"), await file("120", "180")];
  const outcomes = async () => [(await agent.get(first.id)).outcome, (await agent.get(second.id)).outcome];
  await statement([14, "-300.00", "BULK PAYMENT"]);
  expect([await outcomes(), await whys()]).toEqual([
    ["on_its_way", "on_its_way"],
    ["debit_missing", "debit_missing"],
  ]);
  const [{ intent_id, debits }] = await openLines(second.id);
  await api("POST", `/bank-lines/${debits[0].line_id}/payout`, { intent_id });
  expect([await outcomes(), await whys()]).toEqual([["on_its_way", "paid"], ["debit_missing"]]);
});

describe("a debit that names nothing, and has the total of a file", () => {
  const withdraw = async (id: string) => {
    const intent_ids = (await openLines(id)).map(({ intent_id }: any) => intent_id);
    await api("POST", "/payouts/withdraw", { intent_ids });
  };

  test.each<[string, string[], (id: string) => Promise<unknown>]>([
    ["was withdrawn", ["100", "200"], withdraw],
    ["is paid already", ["100", "200"], () => statement([13, "-300.00", "BULK"]).then(() => until("2080-03-14"))],
    ["went in part", ["300", "77"], async () => {}],
    ["went late", ["100", "200"], () => until("2080-03-25")],
  ])("does not pay it, if it could be of another that %s", async (_, amounts, meanwhile) => {
    const { agent, file } = await withFiles();
    await meanwhile((await file(...amounts)).id);
    const { id } = await file("120", "180");
    await statement([new Date().getUTCDate(), "-300.00", "PAYMENTS"]);
    expect((await agent.get(id)).outcome).toBe("on_its_way");
    expect((await inbox()).notices.find(({ intent }: any) => intent.intent_id === id).reasons).toMatchObject([
      { why: "debit_missing", detail: expect.stringContaining("R300.00") },
    ]);
    const [{ intent_id, debits }] = await openLines(id);
    await api("POST", `/bank-lines/${debits[0].line_id}/payout`, { intent_id });
    expect((await agent.get(id)).outcome).toBe("paid");
  });

  test("pays it if no lines of another add up to that, or if it has a line's reference", async () => {
    const { agent, file } = await withFiles();
    await file("250", "400");
    const [first, second] = [await file("120", "180"), await file("150", "500")];
    await statement([13, "-300.00", "PAYMENTS"], [13, "-650.00", `BULK ${second.codes[0]}`]);
    expect([(await agent.get(first.id)).outcome, (await agent.get(second.id)).outcome]).toEqual(["paid", "paid"]);
  });

  test("is still told once another debit has paid that file", async () => {
    const { file } = await withFiles();
    await statement([13, "-300.00", (await file("100", "200")).codes[0]]);
    const { codes } = await file("120", "180");
    await statement([14, "-300.00", "PAYMENTS"], [15, "-300.00", codes[0]]);
    expect(await whys()).toEqual(["debit_odd"]);
  });

  test("is told if each file that it fits is paid", async () => {
    const { file } = await withFiles();
    const [first, second] = [await file("100", "200"), await file("120", "180")];
    await statement([13, "-300.00", first.codes[0]], [13, "-300.00", second.codes[0]], [14, "-300.00", "PAYMENTS"]);
    expect(await whys()).toEqual(["debit_odd", "debit_odd"]);
  });
});

test("a date that a repeat missed stays in the inbox when the next is asked for", async () => {
  const { agent, karoo } = await withPayees();
  const { intent_id } = await agent.carryOut(agent.payout(karoo, "100", "RENT"));
  await api("POST", `/intents/${intent_id}/repeat`, { every: "week", first_on: "2080-03-20" });
  await setPolicy({ frozen: true });
  await until("2080-03-24");
  await setPolicy({ frozen: false });
  await advance(DAY_MS);
  expect(await inbox()).toMatchObject({ refused_repeat_count: 1, pending: [{ preview: { pay_on: "2080-03-27" } }] });
  const [{ problem }] = (await api("GET", "/upcoming")).repeats;
  expect([problem.includes("20 March"), problem.includes("27 March")]).toEqual([true, false]);
});

test("a repeat that is stopped while the float is read proposes nothing", async () => {
  const { agent, karoo } = await withPayees();
  const { intent_id } = await agent.carryOut(agent.payout(karoo, "100", "RENT"));
  const { repeat_id } = await api("POST", `/intents/${intent_id}/repeat`, { every: "week", first_on: "2080-03-20" });
  await until("2080-03-16");
  const wire = holdWire("query", "after");
  const ringing = until("2080-03-16", 9);
  await wire.reached();
  await api("DELETE", `/repeats/${repeat_id}`);
  wire.release();
  await ringing;
  await advance(MINUTE_MS);
  expect((await chain("intent_proposed")).filter(({ actor }) => actor === "repeat")).toEqual([]);
});

test("a payout that was debited twice and returned once is still paid", async () => {
  const { agent, file } = await withFiles();
  const { id, codes } = await file("100");
  await statement([13, "-100.00", codes[0]], [13, "-100.00", codes[0]]);
  await statement([14, "100.00", `UNPAID ${codes[0]}`]);
  expect([await agent.get(id), await whys()]).toMatchObject([{ outcome: "paid" }, ["debit_odd"]]);
  expect(await agent.call("summarise_money", { from: "2080-03-01", to: "2080-03-31" })).toMatchObject({
    net_zar: "-100.00",
  });
});

test("so is one whose second debit is seen last, until that comes back too", async () => {
  const { agent, file } = await withFiles();
  const { id, codes } = await file("100");
  await statement([13, "-100.00", codes[0]], [15, "100.00", `UNPAID ${codes[0]}`]);
  await statement([14, "-100.00", codes[0]]);
  expect(await agent.get(id)).toMatchObject({ outcome: "paid" });
  await statement([16, "100.00", `UNPAID ${codes[0]}`]);
  expect([await agent.get(id), await whys()]).toMatchObject([{ outcome: "returned" }, ["returned"]]);
});

test("one statement with two debits and two returns leaves it returned", async () => {
  const { agent, file } = await withFiles();
  const { id, codes } = await file("100");
  const back = `UNPAID ${codes[0]}`;
  await statement([13, "-100.00", codes[0]], [14, "100.00", back], [15, "100.00", back], [16, "-100.00", codes[0]]);
  expect(await agent.get(id)).toMatchObject({ outcome: "returned" });
});

test("next week's rent does not take this week's, which came back, out of the inbox", async () => {
  const { agent, file } = await withFiles();
  const { id, codes } = await file("100");
  await api("POST", `/intents/${id}/repeat`, { every: "week", first_on: "2080-03-20" });
  await statement([13, "-100.00", codes[0]], [14, "100.00", `UNPAID ${codes[0]}`]);
  await until("2080-03-18");
  const [{ intent_id: next }] = (await inbox()).pending;
  await approve(next);
  await download(next);
  expect([await agent.get(next), await whys()]).toMatchObject([{ outcome: "on_its_way" }, ["returned"]]);
});
