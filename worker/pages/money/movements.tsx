import type { FC } from "hono/jsx";
import type { Movement, MovementType } from "../../../core/books/movement.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { displayAmount } from "../../../core/values/money.ts";
import type { MoneyOutcome } from "../../../core/vocabulary/outcome.ts";
import type { RequestContext, Visit } from "../../http/context.ts";
import { CardLink, Older } from "../parts/elements.tsx";
import { paymentPath, requestPath } from "../parts/intent-rows.tsx";
import { bankLinePath } from "../parts/invoice-rows.tsx";
import { Badge, timeOf } from "../parts/labels.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { operate, pathTo } from "../parts/visit.ts";
import { Fresh } from "./freshness.tsx";

const PAGE_SIZE = 50;

export const TYPE_LABELS: Record<MovementType, string> = {
  payment: "Payment in",
  refund: "Refund",
  payout: "Payout",
  collection: "Debit order",
  fee: "Provider's fee",
  bank_credit: "Into the bank account",
  bank_debit: "Out of the bank account",
  transfer: "Your own money, not counted",
};

function pathOf({ type, payment_id, intent_id, source, source_id }: Movement): string | undefined {
  if (intent_id !== undefined && type !== "payment") return requestPath(intent_id);
  if (source === "bank") return bankLinePath(source_id);
  return payment_id && paymentPath(payment_id);
}

/** A statement gives only the day. */
function whenAndWhere({ type, source, date, at, intent_id }: Movement): string {
  if (type === "collection") return displayDate(date);
  if (source === "bank") return `${displayDate(date)} · On the bank statement`;
  return intent_id === undefined && type !== "fee" ? `${timeOf(at)} · Not through Randgate` : timeOf(at);
}

/** Among requests it has an outcome, as they do, and its amount has no sign, as theirs has none. */
export const MovementRow: FC<{ visit: Visit; movement: Movement & { outcome?: MoneyOutcome } }> = ({
  visit,
  movement,
}) => {
  const { type, is_reversal, amount_zar, party, reference, external_reference, outcome } = movement;
  const title = (
    <>
      <span class="split">
        <span>
          <strong>{displayAmount(outcome ? amount_zar.replace("-", "") : amount_zar)}</strong>{" "}
          {movement.shows_payouts ? "The bank's line for payouts, not counted twice" : TYPE_LABELS[type]}
          {is_reversal && (type === "collection" ? " that was taken back" : " that came back")}
        </span>
        {outcome && <Badge of={outcome} />}
      </span>
      <small class="outside">
        {[reference, external_reference, party].filter(Boolean).map((text, index) => (
          <>
            {index > 0 && " · "}
            <q>{text}</q>
          </>
        ))}
      </small>
      <small>{whenAndWhere(movement)}</small>
    </>
  );
  const path = pathOf(movement);
  return path ? <CardLink href={pathTo(visit, path)} title={title} /> : <li>{title}</li>;
};

export async function showMovements(c: RequestContext): Promise<Response> {
  const { from, to, type, search, cursor } = c.req.query();
  const list = await operate(c, "glance_at_movements", { from, to, type, search, cursor, limit: PAGE_SIZE });
  if (list.status !== "ok") return showRefusal(c, list);
  return showPage(c, { title: "Money that moved", section: "/money" }, (view) => (
    <>
      <h1>Money that moved</h1>
      <p>
        {from && `From ${from}. `}
        {to && `To ${to}. `}
        {search && (
          <>
            Matching <q>{search}</q>.{" "}
          </>
        )}
        Money out has a minus sign.
      </p>
      <Fresh visit={view} of={list} from={from} />
      {list.items.length > 0 ? (
        <ul class="card rows money">
          {list.items.map((movement) => (
            <MovementRow visit={view} movement={movement} />
          ))}
        </ul>
      ) : (
        <p class="card empty">Nothing found{list.next_cursor !== null && " yet: look further back"}.</p>
      )}
      <Older url={c.req.url} cursor={list.next_cursor} />
    </>
  ));
}
