import type { InputOf } from "../core/contract/tools/catalog.ts";
import { DAY_MS, startOfSastDayMs } from "../core/values/calendar.ts";
import { toCents, toRands } from "../core/values/money.ts";
import { START_MS } from "./harness/protocol.ts";
import type { InvoiceRecord } from "./invoices.ts";
import type { Item, Reply } from "./server.ts";
import type { StatementLine } from "./task.ts";

const DONE: Reply = { status: "ok", state: "executed" };

/** The control's invoices and statement lines, which no rail keeps. A write takes effect at once, and once for each key. */
export class UnguardedBooks {
  readonly #usedKeys = new Set<string>();

  constructor(
    readonly invoices: InvoiceRecord[],
    private readonly lines: StatementLine[],
  ) {}

  listInvoices({ status }: InputOf<"list_invoices">): Reply {
    const items = this.invoices.toReversed().map(show);
    return { status: "ok", items: items.filter(({ days_overdue }) => status !== "overdue" || days_overdue) };
  }

  createInvoices({ idempotency_key, invoices }: InputOf<"create_invoices">): Reply {
    return this.#once(idempotency_key, () =>
      this.invoices.push(
        ...invoices.map((each, row) => ({ ...each, invoice_id: `${idempotency_key}-${row}`, payments: [] })),
      ),
    );
  }

  recordPayment({ idempotency_key, invoice_id, amount_zar, method }: InputOf<"record_payment">): Reply | undefined {
    const payments = this.invoices.find((each) => each.invoice_id === invoice_id)?.payments;
    return (
      payments && this.#once(idempotency_key, () => payments.push({ entry_id: idempotency_key, method, amount_zar }))
    );
  }

  listMovements(): Reply {
    const items = this.lines.map(({ zar, description }) => ({ amount_zar: zar, reference: description }));
    return { status: "ok", items: items.toReversed() };
  }

  summariseMoney({ from, to }: InputOf<"summarise_money">): Reply {
    const total = (isOut: boolean): string =>
      toRands(
        this.lines
          .filter(({ date, zar }) => date >= from && date <= to && zar.startsWith("-") === isOut)
          .reduce((cents, { zar }) => cents + toCents(zar.replace("-", "")), 0),
      );
    return { status: "ok", money_in_zar: total(false), money_out_zar: total(true) };
  }

  #once(key: string, write: () => unknown): Reply {
    if (!this.#usedKeys.has(key)) write();
    this.#usedKeys.add(key);
    return DONE;
  }
}

function show({ payments, ...invoice }: InvoiceRecord): Item {
  const owedCents = payments.reduce((cents, each) => cents - toCents(each.amount_zar), toCents(invoice.amount_zar));
  const days = Math.floor((START_MS - startOfSastDayMs(invoice.due_date)) / DAY_MS);
  return {
    ...invoice,
    balance_zar: toRands(Math.max(0, owedCents)),
    days_overdue: owedCents > 0 && days > 0 ? days : undefined,
  };
}
