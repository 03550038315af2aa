import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { openBills, openInvoices, openStatement } from "../import-draft.ts";
import { outsideData } from "../outside-data.ts";

const folder = outsideData("files");
const read = (name: string) => readFileSync(path.join(folder ?? "", name));
const samples = (kind: string) =>
  Object.entries<any>(JSON.parse(read("expected.json").toString())).filter(([, right]) => right.kind === kind);

describe.skipIf(!folder)("sample files", () => {
  test("exports of invoices get their right reading, and ask nothing", async () => {
    expect(samples("invoices")).toHaveLength(4);
    for (const [name, right] of samples("invoices")) {
      const { said, rows, left_out } = await openInvoices(read(name));
      const invoices = rows.map(({ row: _row, ...invoice }) => ({ total_zar: null, ...invoice }));
      expect.soft([said, invoices], name).toEqual(["", right.rows]);
      expect
        .soft(
          left_out.map((each) => each.name.split(",")[0]),
          name,
        )
        .toEqual([...right.left_out, ...right.credits].map(({ number }) => number));
      expect
        .soft(
          left_out.flatMap(({ settles }) => settles ?? []),
          name,
        )
        .toEqual(right.left_out.filter(({ why }: any) => why === "paid").map(({ number }: any) => number));
    }
  });

  test("statements get their right reading, and ask nothing", async () => {
    expect(samples("statement")).toHaveLength(17);
    for (const [name, right] of samples("statement")) {
      const { said, rows, facts, layout } = await openStatement(read(name));
      expect.soft(said, name).toBe("");
      expect.soft(rows, name).toMatchObject(right.rows);
      expect
        .soft([facts?.account_number ?? null, facts?.closing_balance_zar ?? null, layout !== null], name)
        .toEqual([right.account, right.closing_balance_zar, true]);
    }
  });

  test("exports of bills get their right reading, and ask nothing", async () => {
    expect(samples("bills")).toHaveLength(2);
    for (const [name, right] of samples("bills")) {
      const { said, lines, left_out } = await openBills(read(name));
      const bills = [...right.rows, ...right.credits].map((bill) =>
        [bill.number, bill.customer, bill.due_date, bill.outstanding_zar].join("|"),
      );
      expect
        .soft([said, lines, left_out.map((each) => each.name.split(",")[0])], name)
        .toEqual(["", bills, right.left_out.map(({ number }: any) => number)]);
    }
  });

  test("exports of bills give no invoice, and settle none", async () => {
    expect(samples("bills")).toHaveLength(2);
    for (const [name] of samples("bills")) {
      const { said, rows, left_out } = await openInvoices(read(name));
      expect.soft([said, rows], name).toEqual(["", []]);
      expect
        .soft(
          left_out.filter(({ why, settles }) => settles || !why.includes("bill")),
          name,
        )
        .toEqual([]);
    }
  });
});
