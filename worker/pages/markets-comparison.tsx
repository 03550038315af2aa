import type { FC, PropsWithChildren } from "hono/jsx";
import type { OutputOf } from "../../core/contract/tools/catalog.ts";
import { displayFigure } from "./markets-chart.tsx";
import { Fact } from "./parts/elements.tsx";
import { Field } from "./parts/form.tsx";

type Comparison = OutputOf<"compare_shares">;
type Row = Comparison["items"][number];

const MISSING_WORDS: Record<NonNullable<Row["missing"]>[number]["figure"], string> = {
  return: "No return.",
  total_return: "No return with dividends.",
  dividend_yield: "No yield.",
};

function signed(percent: string | undefined): string | undefined {
  return percent && `${Number(percent) > 0 ? "+" : ""}${percent}%`;
}

export const CompareForm: FC<{ tickers?: string; from?: string }> = ({ tickers, from }) => (
  <form class="card grid">
    <Field label="Shares to compare" name="tickers" hint="Codes, such as NPN, SBK" value={tickers} required />
    <Field label="Since" name="from" type="date" hint="A year ago, if left empty" value={from} />
    <button>Compare</button>
  </form>
);

const ComparedRow: FC<{ row: Row }> = ({ row }) => {
  const { ticker, name, unit, missing = [], trailing_dividends_zar: trailing } = row;
  const prices = [row.start_zar ?? row.start_points, row.end_zar ?? row.end_points].flatMap((price) =>
    price ? displayFigure(price, unit) : [],
  );
  return (
    <li>
      <h3>
        <a href={`?ticker=${ticker}`}>{ticker}</a> <bdi>{name}</bdi>
      </h3>
      <dl>
        <Fact label={unit === "ZAR" ? "Price" : "Level"} value={prices.join(" to ")} />
        <Fact label="Return" value={signed(row.price_return_percent)} />
        <Fact label="With dividends" value={signed(row.total_return_percent)} />
        <Fact
          label="Yield"
          value={trailing && `${row.dividend_yield_percent}%, from ${displayFigure(trailing, unit)} in the last year`}
        />
      </dl>
      {missing.map(({ figure, reason }) => (
        <p class="notice warn">
          {MISSING_WORDS[figure]} {reason}
        </p>
      ))}
    </li>
  );
};

export const ComparisonCard: FC<PropsWithChildren<{ comparison: Comparison }>> = ({ comparison, children }) => {
  const { from, to, items, index, unavailable } = comparison;
  return (
    <section class="card">
      <h2>
        From {from} to {to}
      </h2>
      {unavailable.map(({ ticker, message }) => (
        <p class="notice warn">
          <bdi>{ticker}</bdi> is left out. {message}
        </p>
      ))}
      <ul class="rows">
        {items.map((row) => row.ticker !== index?.ticker && <ComparedRow row={row} />)}
        {index && <ComparedRow row={index} />}
      </ul>
      {children}
    </section>
  );
};
