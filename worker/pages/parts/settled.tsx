import type { FC } from "hono/jsx";
import { displayAmount } from "../../../core/values/money.ts";
import type { Settled } from "../../../core/vocabulary/intent.ts";
import { Copyable } from "./buttons.tsx";

/** A payout's invoices and credit notes, if it lists any. */
export const SettledList: FC<{ title: string; settles: Settled[] | undefined }> = ({ title, settles = [] }) => (
  <>
    {settles.length > 0 && (
      <>
        <h2>{title}</h2>
        <ul class="card rows">
          {settles.map(({ number, amount_zar, is_credit }) => (
            <li class="split">
              <span class="outside-name">
                {is_credit ? "Less credit note" : "Invoice"} <q>{number}</q>
              </span>
              {amount_zar && <strong>{displayAmount(amount_zar)}</strong>}
            </li>
          ))}
        </ul>
      </>
    )}
  </>
);

export const RemittanceLink: FC<{ url: string | undefined }> = ({ url }) => (
  <>
    {url !== undefined && (
      <>
        <h2>Remittance advice</h2>
        <p>For the payee. Anyone who has this link can open it.</p>
        <Copyable text={url} what="the link to the remittance advice" />
        <div class="actions">
          <a class="button" href={url}>
            Open it, to print
          </a>
          <a class="button" href={`https://wa.me/?text=${encodeURIComponent(url)}`} rel="noreferrer" target="_blank">
            Share by WhatsApp
          </a>
        </div>
      </>
    )}
  </>
);
