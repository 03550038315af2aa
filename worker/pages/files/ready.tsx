import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { counted } from "../../../core/values/text.ts";
import type { RequestContext } from "../../http/context.ts";
import { Copyable, MainAction, SaveLink } from "../parts/buttons.tsx";
import { Fact, Problem } from "../parts/elements.tsx";
import { requestPath } from "../parts/intent-rows.tsx";
import { showPage } from "../parts/render.tsx";
import { pathTo } from "../parts/visit.ts";
import { SECTION } from "./file.tsx";

type Download = ActionOutput<"download_file">;

const MOST_SHOWN = 50;

const ByHand: FC<{ line: Download["lines"][number] }> = ({ line }) => (
  <section class="card">
    <h2>{line.name}</h2>
    <dl>
      <Fact label="Bank" value={`${line.bank}, branch ${line.branch_code}`} />
      <Fact
        label="Account number"
        value={<Copyable text={line.account_number} what={`${line.name}'s account number`} />}
      />
      <Fact label="Amount" value={<Copyable text={line.amount} what={`${line.name}'s amount`} />} />
      <Fact label="Their reference" value={<Copyable text={line.reference} what={`${line.name}'s reference`} />} />
      <Fact
        label="My reference"
        value={<Copyable text={line.own_reference} what={`my reference for ${line.name}`} />}
      />
    </dl>
  </section>
);

export function showReady(c: RequestContext, intentId: string, download: Download): Promise<Response> {
  const { file, file_name, warning, lines, format, date, amount_zar } = download;
  const title = format === "list" ? "Pay these by hand" : "Your file is ready";
  return showPage(c, { title, section: SECTION }, (view) => (
    <>
      <h1>{title}</h1>
      <Problem message={warning} />
      {view.environment === "sandbox" && (
        <p class="notice warn">This is the sandbox, but a real bank would pay these. Do not give them to one.</p>
      )}
      <p>
        <strong>
          {counted(lines.length, "payout")}, for {displayAmount(amount_zar)}
        </strong>
        , on {displayDate(date)}.{" "}
        {format === "list"
          ? "Give each its “My reference”, by which Randgate knows it on your statement."
          : "Import it in your online banking, once. This layout has not been tried at a bank, so check each name, account and amount there before you authorise it."}
      </p>
      {format === "list" && lines.length > MOST_SHOWN && (
        <p class="notice warn">
          Only the first {MOST_SHOWN} are shown here. Save the list, and pay from that: it has all {lines.length}.
        </p>
      )}
      {format === "list" && lines.slice(0, MOST_SHOWN).map((line) => <ByHand line={line} />)}
      <MainAction>
        <a class="button" href={pathTo(view, requestPath(intentId))}>
          Done
        </a>
        <SaveLink name={file_name} text={file} isMain>
          Save the {format === "list" ? "list" : "file"}
        </SaveLink>
      </MainAction>
    </>
  ));
}
