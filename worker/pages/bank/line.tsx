import type { FC, PropsWithChildren } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { displayAmount, displayRands, toCents, toRands } from "../../../core/values/money.ts";
import type { InvoiceView } from "../../../core/vocabulary/invoice.ts";
import type { RequestContext, Visit } from "../../http/context.ts";
import { Action } from "../parts/buttons.tsx";
import { Fact, OutsideText } from "../parts/elements.tsx";
import { Field } from "../parts/form.tsx";
import { bankLinePath, InvoiceRow, InvoiceRows } from "../parts/invoice-rows.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { may, operate, pathTo } from "../parts/visit.ts";
import { LinePayouts } from "./payouts.tsx";

export const SECTION = "/bank";
const MOST_FOUND = 10;

type Line = ActionOutput<"get_bank_line">;
type Props = { visit: Visit; line: Line };

const REASONS: Record<Line["suggestions"][number]["why"], string> = {
  number: "The line has its number.",
  customer: "The line has its customer's name.",
  amount: "Only the amount is the same.",
  reversal: "This money left, and may be its payment coming back. If so, open the invoice and undo that payment.",
};

const MatchButton: FC<PropsWithChildren<Props & { invoice: InvoiceView; cents: number; wasRecorded?: true }>> = (
  props,
) => {
  const { visit, line, invoice, cents, wasRecorded = false, children } = props;
  const query = new URLSearchParams({ amount_zar: toRands(cents), was_recorded: String(wasRecorded) });
  return (
    <Action path={pathTo(visit, `${bankLinePath(line.source_id)}/match/${invoice.invoice_id}?${query.toString()}`)}>
      {children}
    </Action>
  );
};

/** A credit may be what was recorded already. One that is more than the balance may pay several invoices, or overpay this one. */
const Candidate: FC<Props & { invoice: InvoiceView; why?: string }> = ({ why, ...props }) => {
  const { visit, line, invoice } = props;
  const { number, balance_zar, unseen_zar } = invoice;
  const [leftCents, owedCents, unseenCents] = [
    toCents(line.unmatched_zar),
    toCents(balance_zar),
    toCents(unseen_zar ?? "0"),
  ];
  const some = (cents: number): string => (cents < leftCents ? `${displayRands(cents)} of it` : "It");
  const [seenCents, dueCents, paid] = [
    Math.min(leftCents, unseenCents),
    Math.min(leftCents, owedCents),
    unseen_zar ? "is more, paid on" : "paid",
  ];
  return (
    <InvoiceRow visit={visit} invoice={invoice}>
      {why && <small>{why}</small>}
      {unseen_zar && (
        <small>{displayAmount(unseen_zar)} has been recorded on it, which no statement has shown yet.</small>
      )}
      {may(visit, "act") && leftCents > 0 && (
        <div class="actions">
          {seenCents > 0 && (
            <MatchButton {...props} cents={seenCents} wasRecorded>
              {some(seenCents)} is what was recorded on {number}
            </MatchButton>
          )}
          {dueCents > 0 && (
            <MatchButton {...props} cents={dueCents}>
              {some(dueCents)} {paid} {number}
            </MatchButton>
          )}
          {leftCents > owedCents && (
            <MatchButton {...props} cents={leftCents}>
              It overpaid {number} by {displayRands(leftCents - owedCents)}
            </MatchButton>
          )}
        </div>
      )}
    </InvoiceRow>
  );
};

export const Suggestions: FC<Props> = ({ visit, line }) => (
  <>
    {line.suggestions.length > 0 && (
      <ul class="rows money">
        {line.suggestions.map(({ invoice, why }) => (
          <Candidate visit={visit} line={line} invoice={invoice} why={REASONS[why]} />
        ))}
      </ul>
    )}
  </>
);

export const NoneOfThem: FC<Props> = ({ visit, line }) => (
  <Action path={pathTo(visit, `${bankLinePath(line.source_id)}/mark/ordinary`)}>
    No {line.matched.length > 0 && "other "}invoice
  </Action>
);

export const DebitOrdersOrNot: FC<Props> = ({ visit, line }) => {
  const path = pathTo(visit, `${bankLinePath(line.source_id)}/mark`);
  return (
    <>
      <p>
        Is this Stitch paying over debit orders, which are counted already? Or is it other money, such as a member's own
        EFT? Until you say, it is {line.type === "transfer" && "not "}counted as money in.
      </p>
      {may(visit, "act") && (
        <div class="actions choices">
          <Action path={`${path}/transfer`}>It is from Stitch</Action>
          <Action path={`${path}/ordinary`}>It is other money</Action>
        </div>
      )}
    </>
  );
};

const OwnMoney: FC<Props> = ({ visit, line }) => {
  const [words, as, button] =
    line.type === "transfer"
      ? [
          "This is taken to be your own money changing places, such as a payment provider paying over what it collected. No total counts it.",
          "ordinary",
          "Count it after all",
        ]
      : [
          `This counts as money ${line.amount_zar.startsWith("-") ? "out" : "in"}. Is it only your own money changing places, or a payment that is counted already?`,
          "transfer",
          "Do not count it",
        ];
  return (
    <div class="card">
      <p>{words}</p>
      {may(visit, "act") && (
        <Action path={pathTo(visit, `${bankLinePath(line.source_id)}/mark/${as}`)}>{button}</Action>
      )}
    </div>
  );
};

export async function showLine(c: RequestContext, line_id: string): Promise<Response> {
  const search = c.req.query("search")?.trim() || undefined;
  const [line, payouts, found] = await Promise.all([
    operate(c, "get_bank_line", { line_id }),
    operate(c, "list_payouts_for_line", { line_id }),
    operate(c, "list_invoices", { search, status: search ? undefined : "open", limit: MOST_FOUND }),
  ]);
  if (line.status !== "ok") return showRefusal(c, line);
  if (payouts.status !== "ok") return showRefusal(c, payouts);
  const shown = new Set(
    [...line.matched, ...line.suggestions.map(({ invoice }) => invoice)].map(({ invoice_id }) => invoice_id),
  );
  const others = found.status === "ok" ? found.items.filter(({ invoice_id }) => !shown.has(invoice_id)) : [];
  const title = `${displayAmount(line.amount_zar)} on ${displayDate(line.date)}`;
  return showPage(
    c,
    { title, section: SECTION },
    (view) => (
      <>
        <h1>{title}</h1>
        <OutsideText title="On the bank statement">
          <Fact label="Description" value={<q>{line.reference}</q>} />
        </OutsideText>
        <LinePayouts visit={view} lineId={line_id} isCredit={!line.amount_zar.startsWith("-")} payouts={payouts} />
        {line.matched.length > 0 ? (
          <>
            <h2>It paid</h2>
            <InvoiceRows visit={view} invoices={line.matched} />
            <p>If that is wrong, open the invoice and undo it.</p>
          </>
        ) : (
          payouts.shown.length === 0 && <OwnMoney visit={view} line={line} />
        )}
        {line.unmatched_zar !== "0.00" && (
          <section class="card">
            <h2>Which invoice did {displayAmount(line.unmatched_zar)} pay?</h2>
            <Suggestions visit={view} line={line} />
            <form class="grid">
              <Field label="Customer or number" name="search" type="search" value={search} />
              <button>Search</button>
            </form>
            {others.length > 0 && (
              <ul class="rows money">
                {others.map((invoice) => (
                  <Candidate visit={view} line={line} invoice={invoice} />
                ))}
              </ul>
            )}
            {others.length === 0 && search && <p>No other invoice is like that.</p>}
          </section>
        )}
      </>
    ),
    found.status === "ok" ? undefined : found,
  );
}
