import { describe, expect, test } from "vitest";
import { DAY_MS } from "../../../core/values/calendar.ts";
import { upload } from "../invoices/support.ts";
import { api } from "../support/actors.ts";
import { answer, choose, confirm, send } from "../support/imports.ts";
import { advance, useFreshWorld } from "../support/world.ts";
import { sent, until, withPayees } from "./support.ts";

useFreshWorld();

const HEADINGS =
  "*ContactName,*InvoiceNumber,InvoiceDate,DueDate,Total,InvoiceAmountDue,Currency,Type,Status,LineAmount";
const bill = (number: string, owed: string, changes: object = {}) => {
  const usual = { name: "Karoo Packaging", number, date: "1/02/2080", due: "1/03/2080", total: owed, owed };
  return Object.values({ ...usual, currency: "ZAR", type: "Bill", status: "Awaiting Payment", ...changes }) + ",1.00";
};
const credit = (number: string, amount: string) => bill(number, amount, { due: "", type: "Bill credit note" });
const xero = (...rows: string[]) => upload("run", [HEADINGS, ...rows].join("\n"));
const shown = ({ rows }: any) => rows.map((row: any) => [row.reference, row.amount_zar, row.pay_on].join(" ").trim());
const because = (words: string) => ({ why: expect.stringContaining(words) });

const MONTH = [
  bill("K-1", "100.00"),
  bill("K-1", "100.0000", { name: "KAROO PACKAGING." }),
  bill("K-2", "40.00", { total: "90.00", due: "5/03/2080" }),
  bill("K-3", "70.00", { due: "2/04/2080" }),
  bill("88", "25.00", { name: "Protea Print (Pty) Ltd" }),
  credit("KC-1", "-15.00"),
];

test("Xero's bills become one payout for each supplier and day, less credit notes", async () => {
  const { agent, karoo } = await withPayees();
  const draft = await xero(...MONTH);
  expect(draft).toMatchObject({ ready: true, left_out: [], summary: expect.stringContaining("3 payouts") });
  expect(shown(draft)).toEqual(["K-1 100.00", "K-2 40.00", "K-3 70.00 2080-04-02", "88 25.00", "KC-1 -15.00"]);
  await send((await confirm(draft)).intent_id);
  expect((await sent()).toSorted()).toEqual(["125.00", "25.00"]);
  await until("2080-04-03");
  expect((await sent()).toSorted()).toEqual(["125.00", "25.00", "70.00"]);
  expect(await agent.payout(karoo, "40", "K2")).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
});

test("Zoho's bills do too, and an unclear order of day and month is asked about", async () => {
  await withPayees();
  const zoho = (date: string) =>
    upload(
      "run",
      [
        "Due Date,Vendor Name,Bill Number,Currency Code,Total,Balance,Bill Status",
        `${date},Karoo Packaging,K-1,ZAR,90,40,Partially Paid`,
        `${date},Karoo Packaging,K-1,ZAR,90,40,Partially Paid`,
        `${date},Karoo Packaging,K-2,ZAR,10,10,Draft`,
      ].join("\n"),
    );
  expect(shown(await zoho("2080-05-03"))).toEqual(["K-1 40.00 2080-05-03"]);
  expect(shown(await choose(await zoho("05/03/2080"), "month_first"))).toEqual(["K-1 40.00 2080-05-03"]);
});

test.each([
  [{ status: "Draft" }, "draft"],
  [{ status: "Awaiting Approval" }, "approved"],
  [{ status: "Voided" }, "voided"],
  [{ owed: "0.00" }, "paid"],
  [{ currency: "USD" }, "USD"],
  [{ type: "Sales invoice" }, "customer"],
  [{ type: "Sales credit note", total: "-5.00", owed: "-5.00" }, "customer"],
  [{ type: "Bill overpayment", total: "-5.00", owed: "-5.00" }, "overpayment"],
  [{ total: "-5.00", owed: "-5.00" }, "negative"],
  [{ type: "Bill credit note", total: "-100.00", owed: "-100.00" }, "larger"],
  [{ due: "14/06/2080" }, "3 months"],
  [{ name: "Veld Power" }, "Payees"],
])("a row with %o is left out, and says why", async (changes, words) => {
  await withPayees();
  const draft = await xero(bill("K-1", "100.00"), bill("K-2", "50.00", changes));
  expect([shown(draft), draft.left_out]).toMatchObject([["K-1 100.00"], [{ row: 3, ...because(words) }]]);
});

describe("a later export", () => {
  test.each([0, 200])("%i days on pays only what is new, and takes no credit twice", async (days) => {
    await withPayees();
    const { intent_id } = await confirm(await xero(...MONTH));
    if (days > 0) await send(intent_id, days * DAY_MS);
    const draft = await xero(...MONTH, bill("K-4", "60.00"));
    expect(draft).toMatchObject({ ready: true, left_out: { length: 5 } });
    expect([shown(draft), (await confirm(draft)).preview.amount_zar]).toEqual([["K-4 60.00"], "60.00"]);
    expect((await api("GET", `/intents/${intent_id}`)).state).not.toBe("cancelled");
  });

  test("asks about a number that was paid with another amount", async () => {
    const { agent, karoo } = await withPayees();
    await agent.carryOut(agent.payout(karoo, "80", "ACC 7710"));
    await advance(2 * DAY_MS);
    expect(await xero(bill("ACC 7710", "80.00"))).toMatchObject({ questions: [], left_out: [because("paid on")] });
    const draft = await xero(bill("ACC 7710", "95.00"));
    expect(draft).toMatchObject({ ready: false, rows: [] });
    await send((await confirm(await choose(draft, "pay"))).intent_id);
    expect((await sent()).toSorted()).toEqual(["80.00", "95.00"]);
  });

  test("is reviewed again if one of its bills is paid before it is confirmed", async () => {
    const { agent, karoo } = await withPayees();
    const draft = await xero(...MONTH);
    await agent.payout(karoo, "100", "K-1");
    expect(await confirm(draft)).toMatchObject({ code: "WRONG_STATE" });
  });
});

test("the owner can leave out one bill of several, and type a missing number", async () => {
  await withPayees();
  const draft = await xero(...MONTH, bill("", "8.00"), bill("", "8.00"));
  expect(draft.problems).toMatchObject([{ row: 8, field: "number" }]);
  const mended = await answer(draft, { "row.2": "leave_out", "cell.8.number": "K-9" });
  expect((await confirm(mended)).preview.amount_zar).toBe("128.00");
});

test("two unpaid bills of one number, and two payees of one name, are asked about", async () => {
  const { agent } = await withPayees();
  const twice = await xero(bill("ACC 1", "10.00"), bill("ACC 1", "10.00", { date: "2/02/2080" }));
  expect((await confirm(await choose(twice, "pay"))).preview.amount_zar).toBe("20.00");
  const second = await agent.payee("Protea Print", "62007770007");
  const draft = await choose(await xero(bill("88", "5.00", { name: "Protea Print" })), second);
  expect(draft.rows).toMatchObject([{ account_number: "62007770007" }]);
});

test("very many bills of one supplier are all paid, in several payouts", async () => {
  await withPayees();
  const run = await confirm(await xero(...Array.from({ length: 120 }, (_, index) => bill(`K-${index}`, "1.00"))));
  expect(run.preview).toMatchObject({ amount_zar: "120.00", batch: { payouts: 3 } });
});
