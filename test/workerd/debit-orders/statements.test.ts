import { describe, expect, test } from "vitest";
import { bill, invoiceFor, upload } from "../invoices/support.ts";
import { inbox, statement, until } from "../paying/support.ts";
import { api, newAgent } from "../support/actors.ts";
import { sandboxOperator } from "../support/production.ts";
import { useFreshWorld } from "../support/world.ts";
import { addResults, filed, gym, output, run } from "./support.ts";

useFreshWorld();

type Row = Parameters<typeof statement>[0];

/** Two members' R450 of the 25th. */
async function collectedTwo() {
  const { agent } = await gym(2);
  const { lines } = await filed(run(agent));
  await until("2080-03-31");
  const paid = output(...lines.map((line): [any, string, string, string] => [line, "SUCCESS", "", "SETL-4471"]));
  const books = async () => {
    const { money_in_zar, money_out_zar } = await agent.call("summarise_money", {
      from: "2080-03-01",
      to: "2080-12-31",
    });
    return [money_in_zar, money_out_zar];
  };
  return { agent, paid, unpaid: output([lines[0], "UNPAID", "INSUFFICIENT_FUNDS"]), books };
}

describe.each(["results", "statement"])("with the %s added first", (first) => {
  const add = async (results: string[], rows: Row[]) => {
    if (first === "results") await addResults(...results);
    await statement(...rows);
    await addResults(...results);
  };

  test.each<[string, Row[], string]>([
    [
      "a settlement that names Stitch counts once",
      [
        [26, "880.00", "STITCH SETTLEMENT"],
        [26, "850.00", "CASH"],
      ],
      "1750.00",
    ],
    [
      "one with its reference counts once",
      [
        [26, "880.00", "DEPOSIT SETL-4471"],
        [26, "77.00", "CASH"],
      ],
      "977.00",
    ],
    [
      "one of the day's sum counts once",
      [
        [26, "900.00", "DEPOSIT"],
        [26, "77.00", "CASH"],
      ],
      "977.00",
    ],
    [
      "a second credit of that sum is other money",
      [
        [26, "900.00", "DEPOSIT"],
        [27, "900.00", "CASH"],
      ],
      "1800.00",
    ],
    [
      "each member's own credit counts once",
      [
        [26, "450.00", "GYM-1"],
        [26, "450.00", "GYM-2"],
        [27, "900.00", "CASH"],
      ],
      "1800.00",
    ],
  ])("%s", async (_, rows, moneyIn) => {
    const { paid, books } = await collectedTwo();
    await add([paid], rows);
    expect([await books(), (await inbox()).suggestion_count]).toEqual([[moneyIn, "0.00"], 0]);
  });

  test("a net settlement with no reference, and a member's EFT, are both asked about", async () => {
    const { paid, books } = await collectedTwo();
    await add(
      [paid],
      [
        [26, "450.00", "EFT GYM-1"],
        [27, "880.00", "DEPOSIT"],
        [27, "77.00", "CASH"],
      ],
    );
    const { items } = await api("GET", "/bank-lines/suggested");
    expect(items).toMatchObject([
      { amount_zar: "450.00", may_be_debit_orders: true },
      { amount_zar: "880.00", may_be_debit_orders: true },
    ]);
    expect((await (await sandboxOperator()).request("/sandbox/bank")).text).toContain("It is other money");
    await api("POST", `/bank-lines/${items[0].source_id}/mark`, { as: "ordinary" });
    await api("POST", `/bank-lines/${items[1].source_id}/mark`, { as: "transfer" });
    await statement([29, "450.00", "EFT GYM-2"]);
    expect([await books(), (await inbox()).suggestion_count]).toEqual([["1877.00", "0.00"], 0]);
  });

  test("a net settlement is asked about, and Month end says so", async () => {
    const { paid } = await collectedTwo();
    await add([paid], [[27, "880.00", "DEPOSIT"]]);
    const { books } = await api("GET", "/month?month=2080-03");
    expect(books.gaps.join()).toContain("1 line of your bank statement may be debit orders");
  });

  test.each(["UNPAID GYM-1", "STITCH"])(
    "a debit shown as %s comes off once, and the member's EFT counts",
    async (words) => {
      const { paid, unpaid, books } = await collectedTwo();
      await add(
        [paid, unpaid],
        [
          [26, "900.00", "DEPOSIT"],
          [28, "-450.00", words],
          [29, "450.00", "EFT GYM-1"],
          [30, "-2000.00", "STITCH SUBSCRIPTION"],
        ],
      );
      expect(await books()).toEqual(["900.00", "2000.00"]);
    },
  );
});

test("a day that one statement has settled is not settled again by the next", async () => {
  const { paid, books } = await collectedTwo();
  await addResults(paid);
  await statement([26, "900.00", "DEPOSIT"]);
  await statement([27, "900.00", "CASH"], [28, "450.00", "EFT GYM-1"]);
  expect(await books()).toEqual(["2250.00", "0.00"]);
});

test("a debit is known for a reversal whose result was added weeks later", async () => {
  const { paid, unpaid, books } = await collectedTwo();
  await until("2080-04-20");
  await addResults(paid, unpaid);
  await statement([26, "900.00", "DEPOSIT"], [28, "-450.00", "UNPAID GYM-1"]);
  expect(await books()).toEqual(["450.00", "0.00"]);
});

test("results that are added again do not undo what the owner has marked", async () => {
  const { agent, paid, books } = await collectedTwo();
  await addResults(paid);
  await statement([26, "900.00", "SOLD A TREADMILL"]);
  const { items } = await agent.call("list_movements", { from: "2080-03-26", to: "2080-03-26" });
  expect(await api("POST", `/bank-lines/${items[0].source_id}/mark`, { as: "ordinary" })).toMatchObject({
    status: "ok",
  });
  await addResults(paid);
  expect(await books()).toEqual(["1800.00", "0.00"]);
});

test("a collection can still be settled once the member's own EFT has been told from it", async () => {
  const { paid, books } = await collectedTwo();
  await addResults(paid);
  await statement([26, "450.00", "EFT GYM-1"]);
  const { items } = await api("GET", "/bank-lines/suggested");
  await api("POST", `/bank-lines/${items[0].source_id}/mark`, { as: "ordinary" });
  await statement([27, "450.00", "GYM-1"], [27, "450.00", "GYM-2"]);
  expect([await books(), (await inbox()).suggestion_count]).toEqual([["1350.00", "0.00"], 0]);
});

test("a credit that was said to pay no invoice is still asked about when results come", async () => {
  const { paid } = await collectedTwo();
  await bill(await newAgent(), invoiceFor("INV-1", "880"));
  await statement([27, "880.00", "DEPOSIT"]);
  const suggested = async () => (await api("GET", "/bank-lines/suggested")).items;
  await api("POST", `/bank-lines/${(await suggested())[0].source_id}/mark`, { as: "ordinary" });
  await addResults(paid);
  expect(await suggested()).toMatchObject([{ may_be_debit_orders: true }]);
});

test("one net credit for two days of collections is asked about", async () => {
  const { agent } = await gym(2);
  const { lines } = await filed(run(agent));
  await until("2080-03-26");
  await addResults(output([lines[0], "SUCCESS"], [lines[1], "FAILED", "INSUFFICIENT_FUNDS"]));
  const retry = await filed(
    run(agent, "2080-03-29", { retry_of: (await agent.call("list_collections")).items[0].run_id }),
  );
  await until("2080-03-31");
  await addResults(output([retry.lines[0], "SUCCESS"]));
  await statement([30, "880.00", "DEPOSIT"]);
  expect((await api("GET", "/bank-lines/suggested")).items).toMatchObject([{ may_be_debit_orders: true }]);
});

test("a namesake's debit is not taken for a debit order going back unasked", async () => {
  const { paid, unpaid } = await collectedTwo();
  await addResults(paid, unpaid);
  const draft = await upload("statement", "Date,Description,Money in,Money out\n2080-03-29,STITCH AND SEW,,150.00");
  expect(draft).toMatchObject({ ready: false, questions: [{ text: expect.stringContaining("STITCH AND SEW") }] });
});

test("a namesake's credit is asked about when results come, and so is the next in those words", async () => {
  const { paid } = await collectedTwo();
  await statement([27, "300.00", "STITCH AND SEW"]);
  await addResults(paid);
  expect((await api("GET", "/bank-lines/suggested")).items).toMatchObject([{ may_be_debit_orders: true }]);
  const draft = await upload("statement", "Date,Description,Money in,Money out\n2080-03-29,STITCH AND SEW,200.00,");
  expect(draft).toMatchObject({ ready: false, questions: [{ text: expect.stringContaining("STITCH AND SEW") }] });
});
