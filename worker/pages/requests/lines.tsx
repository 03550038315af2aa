import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { counted } from "../../../core/values/text.ts";
import {
  describePayer,
  type IntentResult,
  isIn,
  lineNounOf,
  recipientOf,
  WAITING_STATES,
} from "../../../core/vocabulary/intent.ts";
import { describeInstalment, type MandateTerms } from "../../../core/vocabulary/mandate.ts";
import type { RequestContext, Visit } from "../../http/context.ts";
import { asGiven, NewAccount, type Revealed } from "../parts/accounts.tsx";
import { Pages } from "../parts/elements.tsx";
import { requestPath } from "../parts/intent-rows.tsx";
import { Badge, inWords, timeOf } from "../parts/labels.tsx";
import { LeftOut } from "../parts/left-out.tsx";
import { operate, pathTo } from "../parts/visit.ts";
import { Warnings } from "./preview.tsx";
import { Detail } from "./standing.tsx";

export type Lines = ActionOutput<"get_lines">;
type LineProps = { visit: Visit; line: Lines["items"][number]; revealed: Revealed };

/** The page of them that the address asks for, if it is a group. */
export async function linesOf(c: RequestContext, { operation, intent_id }: IntentResult): Promise<Lines | undefined> {
  if (lineNounOf(operation) === undefined) return undefined;
  const lines = await operate(c, "get_lines", { intent_id, page: c.req.query("page") });
  return lines.status === "ok" ? lines : undefined;
}

export const Progress: FC<Pick<Lines, "outcomes">> = ({ outcomes }) => (
  <ul class="card rows" aria-label="How it stands">
    {outcomes.map(({ outcome, count, amount_zar }) => (
      <li class="split">
        <span>
          {count} <Badge of={outcome} />
        </span>
        <strong>{displayAmount(amount_zar)}</strong>
      </li>
    ))}
  </ul>
);

/** Whom a mandate's line is about, on what terms. An approver sees a new one's whole account. */
const Member: FC<Omit<LineProps, "visit"> & { terms: MandateTerms }> = ({ line, terms, revealed }) => {
  const { customer, maximum_zar, first_collection_zar } = terms;
  const [whole, was] = [revealed.get(line.intent_id)?.account, line.preview.mandate_was];
  const facts = [
    describePayer({ ...customer, ...whole }),
    describeInstalment(terms) + (was ? ` (until now ${describeInstalment(was)})` : ""),
    `at most ${displayAmount(maximum_zar)}`,
    first_collection_zar && `first ${displayAmount(first_collection_zar)}`,
  ];
  return line.operation === "collect" ? <></> : <span class="line">{facts.filter(Boolean).join(" · ")}</span>;
};

const Line: FC<LineProps> = ({ visit, line, revealed }) => (
  <li>
    <a class="split" href={pathTo(visit, requestPath(line.intent_id))}>
      <span>
        <strong>{displayAmount(line.preview.amount_zar)}</strong>{" "}
        {line.preview.mandate ? (line.customer ?? line.preview.mandate.customer.name) : recipientOf(line.preview)}
      </span>
      {line.outcome !== "awaiting_approval" && <Badge of={line.outcome} />}
      <small class="outside">
        Row {line.line?.row} · <q>{asGiven(line, revealed).reference}</q>{" "}
        {line.preview.pay_on
          ? `· for ${displayDate(line.preview.pay_on)}`
          : line.waits_until && `· from ${timeOf(line.waits_until)}`}{" "}
        {line.preview.mandate && <Member line={line} terms={line.preview.mandate} revealed={revealed} />}
        <Detail of={line} />
      </small>
    </a>
    <Warnings visit={visit} preview={line.preview} />
  </li>
);

const AccountLine: FC<LineProps> = ({ visit, line, revealed }) => (
  <section class="card request">
    <a class="split" href={pathTo(visit, requestPath(line.intent_id))}>
      <span>Row {line.line?.row}</span>
      {line.outcome !== "awaiting_approval" && <Badge of={line.outcome} />}
    </a>
    <Warnings visit={visit} preview={line.preview} />
    <NewAccount visit={visit} intent={line} revealed={revealed} />
  </section>
);

const ABOUT_PAGES = "What needs a closer look comes first. A decision covers every page.";

export const GroupLines: FC<{ visit: Visit; group: IntentResult; lines: Lines; revealed: Revealed }> = ({
  visit,
  group,
  lines,
  revealed,
}) => {
  const { items, dropped, new_accounts } = lines;
  const noun = lineNounOf(group.operation) ?? "line";
  const { added = [], own = [] } = Object.groupBy(items, ({ operation }) =>
    operation === "add_payee" ? "added" : "own",
  );
  const { left_out = [], left_out_count = left_out.length } = group.preview.batch ?? group.preview;
  const { to_new_accounts_zar = "0" } = group.preview.batch ?? {};

  return (
    <>
      {dropped.count > 0 && isIn(WAITING_STATES, group.state) && (
        <p class="notice bad">
          Taken out since this was asked for, and not to be sent: {counted(dropped.count, noun)}, for{" "}
          {displayAmount(dropped.amount_zar)}.
        </p>
      )}
      {left_out.length > 0 && (
        <>
          <h2>Left out ({left_out_count})</h2>
          <ul class="card rows">
            {left_out.map((each) => (
              <LeftOut visit={visit} of={each} />
            ))}
            {left_out_count > left_out.length && (
              <li>
                And {left_out_count - left_out.length} more
                {group.preview.collection_date ? "." : ", which the review listed."}
              </li>
            )}
          </ul>
        </>
      )}
      <Pages of={lines}>{ABOUT_PAGES}</Pages>
      {added.length > 0 && (
        <h2>
          {counted(new_accounts, "new account")}, for {displayAmount(to_new_accounts_zar)}
        </h2>
      )}
      {added.map((line) => (
        <AccountLine visit={visit} line={line} revealed={revealed} />
      ))}
      {own.length > 0 && <h2>{inWords(`${noun}s`)}</h2>}
      {own.length > 0 && (
        <ul class="card rows">
          {own.map((line) => (
            <Line visit={visit} line={line} revealed={revealed} />
          ))}
        </ul>
      )}
      <Pages of={lines}>{ABOUT_PAGES}</Pages>
    </>
  );
};
