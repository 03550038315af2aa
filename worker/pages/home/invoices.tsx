import type { FC } from "hono/jsx";
import { counted } from "../../../core/values/text.ts";
import type { Ageing, InvoiceView } from "../../../core/vocabulary/invoice.ts";
import type { Visit } from "../../http/context.ts";
import { OwedTotals } from "../invoices/index.ts";
import { CardLink } from "../parts/elements.tsx";
import { InvoiceRows } from "../parts/invoice-rows.tsx";
import { atLeast } from "../parts/labels.tsx";
import { pathTo } from "../parts/visit.ts";

export const InvoiceNeeds: FC<{ visit: Visit; suggestionCount: number; overpaid: InvoiceView[]; hasMore: boolean }> = ({
  visit,
  suggestionCount,
  overpaid,
  hasMore,
}) => (
  <>
    {suggestionCount > 0 && (
      <ul class="card rows">
        <CardLink
          href={pathTo(visit, "/bank")}
          title={`${counted(suggestionCount, "line")} of your bank statement may be for an invoice or a debit order`}
        >
          <small>Say which, so that nobody is chased for what they have paid.</small>
        </CardLink>
      </ul>
    )}
    {overpaid.length > 0 && <h3>Paid too much ({atLeast(overpaid.length, hasMore)})</h3>}
    {overpaid.length > 0 && <InvoiceRows visit={visit} invoices={overpaid} />}
  </>
);

export const Owed: FC<{ visit: Visit; totals: Ageing }> = ({ visit, totals }) => (
  <>
    <div class="split heading">
      <h2>Owed to you</h2>
      <a href={pathTo(visit, "/invoices")}>See who owes</a>
    </div>
    <OwedTotals of={totals} />
  </>
);
