import { Hono } from "hono";
import type { FC } from "hono/jsx";
import { bankLabel } from "../../../core/values/banks.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { type Environment, ENVIRONMENTS } from "../../../core/values/environment.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { invoicePath, type InvoiceStatus, type PublicInvoice } from "../../../core/vocabulary/invoice.ts";
import { type App, httpStatusOf, originOf, type RequestContext } from "../../http/context.ts";
import { Copyable } from "../parts/buttons.tsx";
import { Fact } from "../parts/elements.tsx";
import { showPlainPage } from "../parts/render.tsx";

// The one page that a customer sees. Whoever has its address may open it, and press Pay.

const ENDINGS: Partial<Record<InvoiceStatus, string>> = {
  paid: "This invoice has been paid. Thank you.",
  overpaid: "This invoice has been paid. Thank you.",
  written_off: "Nothing is owed on this invoice.",
  void: "This invoice has been cancelled. Do not pay it.",
};

const Eft: FC<{ invoice: PublicInvoice }> = ({ invoice: { eft, number, balance_zar, can_pay_online } }) => (
  <>
    {eft && (
      <>
        <h2>{can_pay_online ? "Or pay by EFT" : "Pay by EFT"}</h2>
        <dl class="card">
          <Fact label="Account holder" value={eft.name} />
          <Fact label="Bank" value={bankLabel(eft.bank)} />
          <Fact label="Account number" value={<Copyable text={eft.account_number} what="the account number" />} />
          <Fact label="Amount" value={<Copyable text={balance_zar} what="the amount" />} />
          <Fact label="Reference" value={<Copyable text={number} what="the reference" />} />
        </dl>
        <p>An EFT can take some days to show here. If you have paid, do not pay again.</p>
      </>
    )}
  </>
);

const InvoicePage: FC<{ invoice: PublicInvoice; path: string; hasFailed: boolean }> = ({
  invoice,
  path,
  hasFailed,
}) => {
  const { business, number, standing, is_arriving, can_pay_online, eft } = invoice;
  const ending = ENDINGS[standing];
  const isPayable = ending === undefined && !is_arriving;
  return (
    <>
      <h1>{business === undefined ? `Invoice ${number}` : `Invoice ${number} from ${business}`}</h1>
      {ending && <p class={`notice ${standing === "void" ? "warn" : "good"}`}>{ending}</p>}
      {is_arriving && <p class="notice">A payment has been made, and is on its way. Do not pay again.</p>}
      {isPayable && (hasFailed || !can_pay_online) && (hasFailed || !eft) && (
        <p class="notice warn" role="alert">
          This invoice cannot be paid online just now, and nothing has been charged.{" "}
          {eft ? "Pay by EFT, or try again later." : "Try again later, or ask whoever sent it how to pay."}
        </p>
      )}
      <dl class="card">
        <Fact label="Still to pay" value={<strong class="amount">{displayAmount(invoice.balance_zar)}</strong>} />
        <Fact label="Paid too much" value={invoice.overpaid_zar && displayAmount(invoice.overpaid_zar)} />
        <Fact label="Invoice total" value={displayAmount(invoice.amount_zar)} />
        <Fact label="Due" value={displayDate(invoice.due_date)} />
      </dl>
      {isPayable && can_pay_online && (
        <form method="post" action={path} class="actions">
          <button class="primary">Pay {displayAmount(invoice.balance_zar)}</button>
        </form>
      )}
      {isPayable && <Eft invoice={invoice} />}
    </>
  );
};

async function answer(c: RequestContext, environment: Environment): Promise<Response> {
  const [ledger, token] = [c.env.LEDGER.getByName(environment), c.req.param("token") ?? ""];
  c.header("x-robots-tag", "noindex");
  // No check of the origin: the address is all the authority that there is.
  const link = c.req.method === "POST" ? await ledger.payInvoice(token, originOf(c)) : undefined;
  if (link?.status === "ok") return c.redirect(link.url, 303);

  const invoice = await ledger.viewInvoice(token);
  if (invoice.status !== "ok") {
    const [title, way] =
      invoice.code === "NOT_FOUND"
        ? ["There is no such invoice", "Check that the whole link was copied, or ask whoever sent it."]
        : ["This invoice cannot be shown just now", "Try again later."];
    return showPlainPage(
      c,
      { environment, isForOutsiders: true, title, status: httpStatusOf(invoice) },
      <>
        <h1>{title}</h1>
        <p>{way}</p>
      </>,
    );
  }
  const frame = {
    environment,
    isForOutsiders: true,
    title: `Invoice ${invoice.number}`,
    status: link && httpStatusOf(link),
  };
  return showPlainPage(c, frame, <InvoicePage invoice={invoice} path={c.req.path} hasFailed={link !== undefined} />);
}

export const publicInvoicePages = new Hono<App>();
for (const environment of ENVIRONMENTS) {
  // An address of another shape reaches no object.
  publicInvoicePages.on(["GET", "POST"], invoicePath(environment, ":token{[\\w-]{22}}"), (c) => answer(c, environment));
}
