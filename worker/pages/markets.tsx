import { Hono } from "hono";
import type { Child, FC } from "hono/jsx";
import type { OutputOf } from "../../core/contract/tools/catalog.ts";
import type { MarketOperationName } from "../../core/contract/tools/market.ts";
import { addDays } from "../../core/values/days.ts";
import { isIndex, jseCode } from "../../core/market/tickers.ts";
import { sastDay } from "../../core/values/calendar.ts";
import type { RefusalResult, Result } from "../../core/vocabulary/refusal.ts";
import type { App, RequestContext } from "../http/context.ts";
import { answerMarketCall } from "../market/calls.ts";
import type { Origin } from "../market/presentation.ts";
import { displayFigure, PriceChart, type Prices } from "./markets-chart.tsx";
import { CompareForm, ComparisonCard } from "./markets-comparison.tsx";
import { CardLink } from "./parts/elements.tsx";
import { Field } from "./parts/form.tsx";
import { inWords, timeOf } from "./parts/labels.tsx";
import { showPage } from "./parts/render.tsx";

type Instruments = OutputOf<"search_instruments">["items"];

const CHART_DAYS = 365;
const INDICES: Instruments = [
  { ticker: "J200", name: "Top 40", type: "index" },
  { ticker: "J203", name: "All Share", type: "index" },
];
const TYPE_LABELS: Record<Instruments[number]["type"], string> = {
  share: "Share",
  etf: "ETF",
  index: "Index",
  other: "Other",
};

const linkTo = (ticker: string): string => `?ticker=${ticker}`;

const Hours: FC<{ status: OutputOf<"get_market_status"> }> = ({ status: { is_open, phase, day, next_session } }) => (
  <p>
    <span class={`badge ${is_open ? "good" : ""}`}>{is_open ? "Open" : inWords(phase)}</span>{" "}
    {is_open && day.closes_at
      ? `The JSE closes at ${timeOf(day.closes_at)}.`
      : `The JSE opens at ${timeOf(next_session.opens_at)}.`}
  </p>
);

const InstrumentRows: FC<{ items: Instruments }> = ({ items }) => (
  <ul class="card rows">
    {items.map(({ ticker, name, type }) => (
      <CardLink
        href={linkTo(ticker)}
        title={
          <>
            {ticker} <bdi>{name}</bdi>
          </>
        }
        aside={<span class="badge">{TYPE_LABELS[type]}</span>}
      />
    ))}
  </ul>
);

const Provenance: FC<{ origin: Origin }> = ({ origin: { source, as_of, stale, notes = [] } }) => (
  <p>
    {(stale || source === "mock") && <span class="badge warn">{source === "mock" ? "Invented" : "Out of date"}</span>}
    <small>
      Source: {source}, as of {timeOf(as_of)}. {notes.join(" ")}
    </small>
  </p>
);

const QuoteCard: FC<{ quote: OutputOf<"get_quote"> }> = ({ quote }) => {
  const { ticker, name, unit, change } = quote;
  const amount = change?.amount_zar ?? change?.amount_points ?? "";
  const [sign, tone] = Number(amount) > 0 ? ["+", "good"] : ["", Number(amount) < 0 ? "bad" : ""];
  return (
    <section class="card">
      <h2>
        {ticker} <bdi>{name}</bdi>
      </h2>
      <p>
        <strong class="amount">{displayFigure(quote.price_zar ?? quote.level_points ?? "", unit)}</strong>{" "}
        {change && (
          <span class={`badge ${tone}`}>
            {`${sign}${displayFigure(amount, unit)} (${sign}${change.percent}%) since ${change.since}`}
          </span>
        )}
      </p>
      <Provenance origin={quote} />
    </section>
  );
};

function ask<Name extends MarketOperationName>(
  c: RequestContext,
  name: Name,
  input: object,
): Promise<Result<OutputOf<Name>>> {
  return answerMarketCall(c, c.var.visit.environment, name, input);
}

/** Every page of them, since a year with many gaps and flags can take two. */
async function pricesSince(c: RequestContext, ticker: string, from: string, cursor?: string): Promise<Result<Prices>> {
  const page = await ask(c, "get_historical", { ticker, from, cursor });
  if (page.status !== "ok" || page.next_cursor === null) return page;
  const rest = await pricesSince(c, ticker, from, page.next_cursor);
  if (rest.status !== "ok") return rest;
  return { ...rest, items: [...page.items, ...rest.items], gaps: [...page.gaps, ...rest.gaps] };
}

async function showMarkets(c: RequestContext, content: Child, refusal?: RefusalResult): Promise<Response> {
  const status = await ask(c, "get_market_status", {});
  const page = (): Child => (
    <>
      <h1>Markets</h1>
      {status.status === "ok" && <Hours status={status} />}
      <form class="grid" role="search">
        <Field label="Name or code" name="query" type="search" value={c.req.query("query")} />
        <button>Search</button>
      </form>
      {content}
      <CompareForm
        tickers={c.req.query("tickers") ?? jseCode(c.req.query("ticker") ?? "")}
        from={c.req.query("from")}
      />
      <small>Prices are delayed, and for your own use.</small>
    </>
  );
  return showPage(c, { title: "Markets", section: "/markets" }, page, status.status === "ok" ? refusal : status);
}

async function showInstrument(c: RequestContext, ticker: string): Promise<Response> {
  const today = sastDay(c.var.clock());
  const from = addDays(today, -CHART_DAYS);
  const [quote, prices] = await Promise.all([ask(c, "get_quote", { ticker }), pricesSince(c, ticker, from)]);
  if (quote.status !== "ok" && prices.status !== "ok") return showMarkets(c, undefined, quote);
  return showMarkets(
    c,
    <>
      {quote.status === "ok" ? <QuoteCard quote={quote} /> : <p class="notice warn">No quote. {quote.message}</p>}
      {prices.status === "ok" ? (
        <section class="card">
          <h2>{prices.ticker} over the last year</h2>
          <Provenance origin={prices} />
          <PriceChart prices={prices} from={from} to={today} />
        </section>
      ) : (
        <p class="notice warn">No chart. {prices.message}</p>
      )}
    </>,
  );
}

async function showSearch(c: RequestContext, query: string): Promise<Response> {
  const code = jseCode(query);
  if (code !== undefined && isIndex(code)) return showInstrument(c, code);
  const found = await ask(c, "search_instruments", { query });
  const items = found.status === "ok" ? found.items : [];
  const [only] = items.length === 1 ? items : [];
  if (only) return showInstrument(c, only.ticker);
  if (items.length > 0) return showMarkets(c, <InstrumentRows items={items} />);
  // A source's search can fail, or miss a code that it has prices for.
  const content = (
    <p class="card empty">
      {found.status === "ok" ? "Nothing on the JSE matched." : "The search did not work."}{" "}
      {code !== undefined && <a href={linkTo(code)}>Try {code} as a code</a>}
    </p>
  );
  return showMarkets(c, content, found.status === "ok" ? undefined : found);
}

async function showComparison(c: RequestContext, tickers: string, from: string | undefined): Promise<Response> {
  // "Top 40" is one name, and "NPN SBK" is two codes.
  const written = tickers.split(/[,;]/).flatMap((each) => (jseCode(each) ? each : (each.match(/\S+/g) ?? [])));
  const comparison = await ask(c, "compare_shares", { tickers: written, from });
  if (comparison.status !== "ok") return showMarkets(c, undefined, comparison);
  return showMarkets(
    c,
    <ComparisonCard comparison={comparison}>
      <Provenance origin={comparison} />
    </ComparisonCard>,
  );
}

// Opening the page asks no source. Only a search or a link does.
export const marketPages = new Hono<App>().get("/markets", (c) => {
  const { ticker, tickers, from, query } = c.req.query();
  if (tickers?.trim()) return showComparison(c, tickers, from);
  if (ticker?.trim()) return showInstrument(c, ticker);
  return query?.trim() ? showSearch(c, query) : showMarkets(c, <InstrumentRows items={INDICES} />);
});
