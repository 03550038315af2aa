import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { type Agent, api, approved, chain, exportText, newAgent, setPolicy, times } from "../support/actors.ts";
import { problemInExport } from "../support/verification.ts";
import { advance, useFreshWorld } from "../support/world.ts";
import { download, notices, OWN_ACCOUNT, sent, statement, until, withPayees } from "./support.ts";

useFreshWorld();

const BANK = { rail: "bank" };
const moneyOut = async (agent: Agent) =>
  (await agent.call("summarise_money", { from: "2080-03-01", to: "2080-03-31" })).money_out_zar;
const lineIds = async (id: string) =>
  (await api("GET", `/intents/${id}/files`)).files[0].open.map(({ intent_id }: any) => intent_id);

async function approvedRun(more: object = {}, own: object = {}) {
  const world = await withPayees();
  await api("PUT", "/bank-account", { ...OWN_ACCOUNT, ...own });
  const lines = [
    { payee_id: world.karoo, amount_zar: "100", reference: "INV-1" },
    { payee_id: world.protea, amount_zar: "250.50", reference: '=SUM(A1),"x"' },
  ];
  const id = await approved(world.agent.run(lines, { ...BANK, ...more }));
  await advance(MINUTE_MS);
  return { ...world, id };
}

async function downloadedRun() {
  const world = await approvedRun();
  return { ...world, ...(await download(world.id)) };
}

describe("a payment file", () => {
  test("has FNB's layout, with nothing that could run or break a row, and the chain has its digest", async () => {
    const { agent, id } = await approvedRun();
    expect(await notices()).toMatchObject([{ why: "file_due", count: 2 }]);
    const { text, codes, warning } = await download(id);
    const rows = text
      .trimEnd()
      .split("\r\n")
      .map((row: string) => row.split(","));
    expect(new Set(rows.map((row: string[]) => row.length))).toEqual(new Set([36]));
    expect(rows.map((row: string[]) => row.slice(0, 7).join().replace(/,+$/, "")).toSpliced(3, 1)).toEqual([
      "BInSol - U ver 1.00",
      "13-03-2080",
      "62009990009,186013320012",
      `Karoo Packaging,62001110001,1,250655,100.00,${codes[0]} Karoo,INV-1`,
      expect.stringMatching(/^Protea Print,62002220002,1,250655,250.50,RG\w{6} Protea,SUM[\w ]+$/),
    ]);
    expect(await chain("file_downloaded")).toMatchObject([
      { file_digest: createHash("sha256").update(text).digest("hex") },
    ]);
    expect([warning, await notices(), await sent(), await moneyOut(agent)]).toEqual([null, [], [], "0.00"]);
    expect(await agent.get(id)).toMatchObject({ outcome: "on_its_way", paid_zar: "0.00" });
    expect(await exportText()).not.toContain("62001110001");
    expect(await problemInExport(await exportText())).toBeUndefined();
  });

  test("follows Absa's layout, or the owner's own", async () => {
    const { id } = await approvedRun({}, { bank: "Absa", account_number: "4051234567" });
    expect((await download(id)).text).toMatch(/^62001110001,Karoo Packaging,250655,100.00,INV-1\r\n/);
    expect(await api("PUT", "/file-layout", { format: "template", columns: ["name"] })).toMatchObject({
      code: "INVALID_ARGUMENT",
    });
    await api("PUT", "/file-layout", {
      format: "template",
      columns: ["cents", "empty", "account_number"],
      headings: "Sum,X,To",
    });
    expect((await download(id)).text).toBe("Sum,X,To\r\n10000,,62001110001\r\n25050,,62002220002\r\n");
  });

  test("is the same the second time, which warns and is recorded", async () => {
    const { id, agent } = await approvedRun();
    const before = await agent.dailyRemaining();
    const [first, second] = await times(2, () => download(id));
    expect([second.text, [first.warning, second.warning].filter(Boolean)]).toEqual([
      first.text,
      [expect.stringContaining("twice")],
    ]);
    expect([(await chain("file_downloaded")).length, await agent.dailyRemaining()]).toEqual([2, before]);
  });

  test("is not made unapproved, frozen, over a limit or for a disabled payee, and never for an agent", async () => {
    const { agent, id, karoo } = await approvedRun();
    const waiting = await agent.payout(karoo, "7", "INV-9", BANK);
    expect(await download(waiting.intent_id)).toMatchObject({ code: "APPROVAL_REQUIRED" });
    expect(await agent.carryOut(Promise.resolve(waiting))).toMatchObject({ code: "FILE_NEEDED" });
    await setPolicy({ frozen: true });
    expect(await download(id)).toMatchObject({ code: "FROZEN" });
    await setPolicy({ frozen: false });
    await setPolicy({ money_out: { per_payment_zar: "300", daily_zar: "300" } });
    expect(await download(id)).toMatchObject({ code: "LIMIT_DAILY" });
    expect(await api("GET", `/intents/${id}/files`)).toMatchObject({ files: [], next: { count: 2 } });
    await api("POST", `/payees/${karoo}/disable`);
    expect((await download(id)).text).not.toContain("Karoo");
  });

  test("waits for a new payee's cooling-off", async () => {
    await setPolicy({ cooling_off_hours: 24 });
    await api("PUT", "/bank-account", OWN_ACCOUNT);
    const line = {
      name: "Thandi Nkosi",
      bank: "Capitec",
      account_number: "1234509876",
      amount_zar: "90",
      reference: "PAY",
    };
    const id = await approved((await newAgent()).run([line], BANK));
    expect(await download(id)).toMatchObject({ code: "PAYEE_COOLING_OFF" });
    await advance(DAY_MS + MINUTE_MS);
    expect([await notices(), (await download(id)).codes]).toMatchObject([[{ why: "file_due" }], [expect.any(String)]]);
  });

  test("for a later day is dated, or else waits for that day", async () => {
    const { id } = await approvedRun({ pay_on: "2080-03-25" });
    await api("PUT", "/file-layout", { format: "absa" });
    expect([await download(id), await notices()]).toMatchObject([{ code: "WRONG_STATE" }, []]);
    await api("PUT", "/file-layout", { format: "fnb" });
    expect((await download(id)).text).toContain("25-03-2080");
  });

  test("shares duplicates and limits with the other rails", async () => {
    const { agent, karoo } = await downloadedRun();
    expect(await agent.payout(karoo, "100", "INV-1")).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
    await setPolicy({ money_out: { per_payment_zar: "400", daily_zar: "400" } });
    expect(await agent.payout(karoo, "60", "INV-2")).toMatchObject({ code: "LIMIT_DAILY" });
  });
});

describe("a statement", () => {
  test("shows each line as paid by its reference, and counts it once", async () => {
    const { agent, id, codes } = await downloadedRun();
    await statement([13, "-100.00", `FNB OB PMT ${codes[0]} KAROO`]);
    expect(await agent.get(id)).toMatchObject({ outcome: "on_its_way", paid_zar: "100.00" });
    expect((await download(id)).codes).toEqual([codes[1]]);
    await statement([13, "-100.00", `FNB OB PMT ${codes[0]} KAROO`], [14, "-250.50", codes[1]], [14, "-5.00", "FEE"]);
    expect([await agent.get(id), await moneyOut(agent), await notices()]).toMatchObject([
      { outcome: "paid" },
      "355.50",
      [],
    ]);
    expect(await download(id)).toMatchObject({ code: "WRONG_STATE" });
    expect((await api("GET", "/month?month=2080-03&format=xero")).books.file).toContain("-250.50,Protea Print,");
  });

  test("shows a run by its one debit, and a second is told", async () => {
    const { agent, id } = await downloadedRun();
    await statement([13, "-350.50", "BULK PAYMENT"]);
    expect(await agent.get(id)).toMatchObject({ outcome: "paid", paid_zar: "350.50" });
    await statement([14, "-350.50", "BULK PAYMENT"]);
    expect([await notices(), await moneyOut(agent)]).toMatchObject([[{ why: "debit_doubled" }], "701.00"]);
  });

  test("that has another sum, a return or nothing needs the owner", async () => {
    const { agent, id, codes } = await downloadedRun();
    await statement([13, "-100.00", codes[0]], [14, "100.00", `UNPAID ${codes[0]}`], [14, "-2505.00", codes[1]]);
    expect((await notices()).map(({ why }: any) => why).toSorted()).toEqual(["debit_differs", "returned"]);
    expect([await agent.get(id), await moneyOut(agent)]).toMatchObject([{ paid_zar: "0.00" }, "2505.00"]);
    const [{ intent_id, debits }] = (await api("GET", `/intents/${id}/files`)).files[0].open;
    await api("POST", `/bank-lines/${debits[0].line_id}/payout`, { intent_id });
    expect([await agent.get(id), await moneyOut(agent), await notices()]).toMatchObject([
      { paid_zar: "2505.00" },
      "2505.00",
      [{ why: "returned" }],
    ]);
  });

  test("is asked for after a week, and a debit without its reference can be matched by hand", async () => {
    const { agent, id } = await downloadedRun();
    await until("2080-03-21");
    expect(await notices()).toMatchObject([{ why: "debit_missing", count: 2 }]);
    await statement([13, "-100.00", "INTERNET PMT"]);
    const [{ intent_id, debits }] = (await api("GET", `/intents/${id}/files`)).files[0].open;
    const path = `/bank-lines/${debits[0].line_id}/payout`;
    expect(await api("POST", path, { intent_id })).toMatchObject({ outcome: "paid" });
    expect([await notices(), await moneyOut(agent)]).toMatchObject([[{ count: 1 }], "100.00"]);
    await api("DELETE", path);
    expect([await agent.get(intent_id), await moneyOut(agent)]).toMatchObject([{ outcome: "on_its_way" }, "100.00"]);
    expect(await notices()).toMatchObject([{ why: "debit_missing", count: 2 }]);
  });

  test("overrules a withdrawal, and stops what was asked for again", async () => {
    const { agent, id, karoo, codes } = await downloadedRun();
    const intent_ids = await lineIds(id);
    await api("POST", "/payouts/withdraw", { intent_ids });
    expect(await agent.get(id)).toMatchObject({ outcome: "failed" });
    const again = await agent.payout(karoo, "100", "INV-1");
    await statement([14, "-100.00", codes[0]]);
    expect(await agent.get(id)).toMatchObject({ outcome: "part_paid" });
    expect([await notices(), await agent.get(again.intent_id)]).toMatchObject([
      [{ why: "overruled" }, { why: "dropped" }],
      { outcome: "cancelled" },
    ]);
    expect(await api("POST", "/payouts/withdraw", { intent_ids })).toMatchObject({ code: "WRONG_STATE" });
    expect(await problemInExport(await exportText())).toBeUndefined();
  });
});
