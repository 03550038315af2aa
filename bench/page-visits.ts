import * as z from "zod";
import { jsonIn } from "../cli/client/operator-client.ts";
import { MAX_BATCH_LINES } from "../core/contract/tools/payouts.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS, sastDay, systemClock } from "../core/values/calendar.ts";
import { addDays } from "../core/values/days.ts";
import type { Deployment } from "./deployment.ts";
import { newPayment } from "./measure.ts";
import { CLEANER, keyed, newInvoices, newStatement, RETRIED_LINK } from "./stories.ts";

// Every page of the dashboard, at its largest, on the large Ledger.

export interface Visit {
  name: string;
  address: string;
  /** Where its job is to go through more rows than a page is allowed. */
  mostRows?: number;
}

const LINES = MAX_BATCH_LINES;

const MOST_ROWS = {
  /** It adds up a month, which here has 14,000 movements. */
  report: 35_000,
  /** It checks each of 500 lines against the Ledger as it is now, and a new name against every payee. */
  review: 10_000,
  /** It looks for the other side of each transfer in two months of movements. */
  statement: 35_000,
  /** It hashes 5,000 entries. */
  verification: 5500,
};

const fields = z.record(z.string(), z.unknown());

export async function visitsIn(deployment: Deployment): Promise<Visit[]> {
  const ids = await addLargest(deployment);
  const { waiting, scheduled, approved, filed, file, ended, invoice, line, mandate, collection, payee, cleaner } = ids;
  const day = sastDay(systemClock() - 700 * DAY_MS);
  const month = `from=${day}&to=${addDays(day, 30)}`;
  const pages = [
    ["", "/more", "/set-up", "/policy", "/keys", `/keys/${ids.key}/revoke`, "/notifications"],
    ["/webhook", "/webhook/off", "/backups", "/backups/recovery-key", "/rail", "/markets"],
    [
      "/business",
      "/business/account",
      "/business/file-layout",
      "/audit",
      "/audit?type=change_signed",
      "/audit/checkpoint",
    ],
    ["/activity", "/activity?outcome=failed", "/activity?outcome=returned", "/activity?outcome=scheduled"],
    ["/activity?search=nobody", `/activity?search=${RETRIED_LINK.reference}`, `/activity?from=${day}&to=${day}`],
    ["/activity?operation=initiate_refund", "/money/movements", "/money/movements?search=nobody"],
    [waiting, scheduled, approved, filed, ended, collection, ids.billing, ids.billed].map((id) => `/intents/${id}`),
    [`/intents/${waiting}?page=10`, `/intents/${waiting}/reject`, `/intents/${scheduled}/repeat`],
    [`/intents/${ids.payout}`, `/intents/${ids.payout}/cancel-payout`, `/approved?ids=${scheduled}`],
    ["", `/${file}`, `/${file}/withdraw`].map((rest) => `/intents/${filed}/file${rest}`),
    // Home and Activity add up the present month in this way, but today may be its first day.
    [`/money?${month}&group_by=day`],
    [`/intents/${approved}/file`, "/runs", "/upcoming", `/upcoming/${ids.repeat}/stop`],
    ["/payees", "/payees?name=nobody", "/payees?name=e", "/payees/pay", "/payees/new", `/payees/${payee}`],
    ["", "/pay", "/replace", "/erase"].map((rest) => `/payees/${cleaner}${rest}`),
    ["/get-paid", `/payments/${ids.payment}`, `/payments/${ids.payment}/refund`],
    [
      "",
      "?search=nobody",
      "/all",
      "/all?search=nobody",
      "/all?status=void",
      "/all?status=overdue",
      "/new",
      "/upload",
    ].map((rest) => `/invoices${rest}`),
    ["", "/record", "/void", `/undo/${line}`, "/erase"].map((rest) => `/invoices/${invoice}${rest}`),
    [
      `/imports/${ids.invoices_draft}`,
      "/bank",
      "/bank/upload",
      `/bank/lines/${line}`,
      `/bank/lines/${line}?search=nobody`,
    ],
    ["", "?search=nobody", "?status=granted", "/upload", "/results", "/collect"].map((rest) => `/debit-orders${rest}`),
    ["", "?search=nobody", "?outcome=failed"].map((rest) => `/debit-orders/collections${rest}`),
    ["", "/withdraw"].map((rest) => `/debit-orders/runs/${collection}${rest}`),
    ["", "/change", "/end", "/erase"].map((rest) => `/debit-orders/members/${mandate}${rest}`),
  ];
  const named = (address: string): string =>
    Object.entries(ids).reduce((text, [name, id]) => text.replace(id, name.toUpperCase()), address || "/");
  const visits = (addresses: string[], mostRows?: number): Visit[] =>
    addresses.map((address) => ({ name: named(address), address, mostRows }));

  return [
    ...visits(pages.flat()),
    ...visits([`/imports/${ids.run_draft}`], MOST_ROWS.review),
    ...visits([`/imports/${ids.statement_draft}`], MOST_ROWS.statement),
    ...visits([`/money?${month}`, `/month-end?month=${day.slice(0, 7)}`], MOST_ROWS.report),
    ...visits(["/audit/verify"], MOST_ROWS.verification),
  ];
}

/** Adds a run of 500 in each state, and as large a billing, collection and upload. Answers the ids that addresses need. */
async function addLargest(deployment: Deployment): Promise<Record<string, string>> {
  const { operator } = deployment;
  const today = sastDay(systemClock());
  const send = async (field: string, method: string, path: string, body?: object): Promise<string> =>
    z.string().parse((await operator.read(fields, method, path, body))[field]);
  async function list(field: string, path: string, count = 1): Promise<string[]> {
    const page = z.object({ items: z.array(fields), next_cursor: z.string().nullable() });
    const found: string[] = [];
    for (let cursor: string | null = ""; cursor !== null && found.length < count;) {
      const read: z.output<typeof page> = await operator.read(page, "GET", path + (cursor && `&cursor=${cursor}`));
      found.push(...read.items.map((item) => z.string().parse(item[field])));
      cursor = read.next_cursor;
    }
    return found.slice(0, count);
  }
  const first = async (field: string, path: string): Promise<string> => z.string().parse((await list(field, path))[0]);
  const draft = async (kind: string, file: string): Promise<string> =>
    (
      await jsonIn(
        await operator.upload("POST", `/imports?kind=${kind}`, file, {}),
        z.object({ import_id: z.string(), ready: z.literal(true) }),
      )
    ).import_id;

  await operator.send("PATCH", "/policy", { money_in: { collections_monthly_zar: "1000000000" } });
  await operator.send("PUT", "/bank-account", { bank: "FNB", account_number: "62009990001", name: "Benchmark" });
  await operator.send("PUT", "/webhook", { url: "https://shop.invalid/events" });
  const ended = await first("intent_id", "/intents?operation=create_payout_batch&status=executed");
  const line = await first("source_id", "/movements?type=payment&search=EFT");
  const { matched } = await operator.read(
    z.object({ matched: z.tuple([z.object({ invoice_id: z.string() })]) }),
    "GET",
    `/bank-lines/${line}`,
  );

  const payees = await list("payee_id", "/payees?status=active&limit=100", LINES);
  // No two lines have one amount, so none is taken for a duplicate.
  let rands = 10;
  const run = (more: object = {}): object =>
    keyed({
      lines: payees.map((payee_id) => ({ payee_id, amount_zar: rands++, reference: newPayment().reference })),
      ...more,
    });
  const filed = await deployment.approved("create_payout_batch", run({ rail: "bank" }));

  await operator.open("POST", `/intents/${filed}/file`);
  const { files } = await operator.read(
    z.object({ files: z.tuple([z.object({ file_id: z.string() })]) }),
    "GET",
    `/intents/${filed}/files`,
  );
  const scheduled = (await deployment.carryOut("create_payout_batch", run({ pay_on: addDays(today, 20) }))).intent_id;

  const mandates = await list("mandate_id", "/mandates?status=granted&limit=100", LINES);
  const due = await operator.read(
    z.object({ items: z.array(z.object({ date: z.string() })) }),
    "GET",
    "/collections/due",
  );
  const collection = await deployment.approved(
    "create_collection_run",
    keyed({ collection_date: due.items[0]?.date, lines: mandates.map((mandate_id) => ({ mandate_id })) }),
  );
  await operator.open("POST", `/intents/${collection}/file`);
  const mandate = encodeURIComponent(mandates[0] ?? "");
  await operator.send("PUT", `/mandates/${mandate}/label`, { label: "Lerato" });

  const { payment_id = "" } = (await deployment.carryOut("create_payment", newPayment())).result;
  await deployment.pay(payment_id);
  await deployment.meter(`skip/${HOUR_MS + MINUTE_MS}`);
  const cleaner = await first("payee_id", `/payees?name=${CLEANER.name}`);
  // A payout can be cancelled while the float is short.
  await operator.send("PUT", "/rail/float", { amount_zar: "0" });
  const payout = (await deployment.carryOut("create_payout", { ...newPayment(), payee_id: cleaner })).intent_id;
  await deployment.meter(`skip/${MINUTE_MS}`);

  const billing = (): object => keyed({ invoices: newInvoices(LINES, today) });
  const toPay = Array.from(
    { length: LINES },
    (_, index) => `Staff ${index},FNB,${62_003_330_000 + index},100,PAY ${index}`,
  );
  const toBill = newInvoices(LINES, today).map(({ number, customer, amount_zar }) => [
    number,
    customer,
    today,
    amount_zar,
    amount_zar,
  ]);
  return {
    ended,
    line,
    filed,
    scheduled,
    collection,
    mandate,
    payout,
    file: files[0].file_id,
    invoice: matched[0].invoice_id,
    payment: encodeURIComponent(payment_id),
    payee: payees[0] ?? "",
    cleaner,
    key: String((await deployment.call("whoami")).key_id),
    repeat: await send("repeat_id", "POST", `/intents/${scheduled}/repeat`, {
      every: "month",
      first_on: addDays(today, 50),
    }),
    approved: await deployment.approved("create_payout_batch", run({ rail: "bank" })),
    waiting: (await deployment.call("create_payout_batch", run())).intent_id,
    billed: (await deployment.carryOut("create_invoices", billing())).intent_id,
    billing: (await deployment.call("create_invoices", billing())).intent_id,
    run_draft: await draft("run", ["Name,Bank,Account number,Amount,Reference", ...toPay].join("\n")),
    invoices_draft: await draft(
      "invoices",
      ["Invoice number,Customer,Due date,Total,Amount due", ...toBill].join("\n"),
    ),
    statement_draft: await draft("statement", newStatement(LINES, today)),
  };
}
