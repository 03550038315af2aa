import type { FC } from "hono/jsx";
import { displayDate } from "../../../core/values/calendar.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { describeInstalment, type MandateTerms } from "../../../core/vocabulary/mandate.ts";
import { Fact } from "./elements.tsx";

type Terms = Omit<MandateTerms, "customer">;

export function memberPath(mandateId: string): string {
  return `/debit-orders/members/${encodeURIComponent(mandateId)}`;
}

function inWords(terms: Terms): Record<string, string | undefined> {
  const { first_collection_zar, first_collection_date = "", yearly_increase_zar, yearly_increase_percent } = terms;
  return {
    Instalment: describeInstalment(terms),
    "Largest instalment": displayAmount(terms.maximum_zar),
    "First collection":
      first_collection_zar && `${displayAmount(first_collection_zar)} on ${displayDate(first_collection_date)}`,
    Tracking: terms.tracking ? "The bank may wait for funds" : undefined,
    "Yearly increase": yearly_increase_percent
      ? `Up to ${Number(yearly_increase_percent)}%`
      : yearly_increase_zar && `Up to ${displayAmount(yearly_increase_zar)}`,
  };
}

/** Rows of a description list. With `was`, each that differs says what it is until the change succeeds. */
export const TermsFacts: FC<{ terms: Terms; was?: Terms }> = ({ terms, was = terms }) => (
  <>
    {Object.entries(inWords(terms)).map(([label, value]) => {
      const before = inWords(was)[label];
      const change = (
        <>
          <strong>{value ?? "None"}</strong>
          <small>Until now: {before ?? "none"}</small>
        </>
      );
      return <Fact label={label} value={before === value ? value : change} />;
    })}
  </>
);
