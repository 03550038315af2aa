import type { FC } from "hono/jsx";
import { counted } from "../../../core/values/text.ts";
import type { IntentResult } from "../../../core/vocabulary/intent.ts";
import type { RequestContext } from "../../http/context.ts";
import { Glance, thisMonth } from "../money/index.ts";
import { idsToReveal, reveal } from "../parts/accounts.tsx";
import { Waiting } from "../parts/buttons.tsx";
import { CardLink } from "../parts/elements.tsx";
import { goesByFile, IntentRow, outlineOf } from "../parts/intent-rows.tsx";
import { atLeast, timeOf } from "../parts/labels.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { may, operate, pathTo, type View } from "../parts/visit.ts";
import { standingOf } from "../requests/index.ts";
import { DisabledPayees, GuessingKeys } from "./agent-alerts.tsx";
import { Approvals, Changed, changedSinceTicked } from "./approvals.tsx";
import { FailingChannels } from "./channels.tsx";
import { InvoiceNeeds, Owed } from "./invoices.tsx";
import { NeverArrived, Notices, ToCollect, Unsent } from "./notices.tsx";
import { Unknown } from "./unknown.tsx";

const Coming: FC<{ view: View; coming: IntentResult[]; hasMore: boolean }> = ({ view, coming, hasMore }) => {
  const soon = coming.filter((intent) => !intent.preview.pay_on && !goesByFile(intent));
  return (
    <>
      <div class="split heading">
        <h2>Coming up</h2>
        <a href={pathTo(view, "/upcoming")}>By day</a>
      </div>
      {coming.length === 0 && !hasMore ? (
        <p class="card empty">Nothing is due to go out by itself.</p>
      ) : (
        <>
          {soon.length > 0 && (
            <Waiting>
              {hasMore && "At least "}
              {counted(soon.length, "request")} will go without you.
            </Waiting>
          )}
          <ul class="card rows money">
            {coming.map((intent) => (
              <IntentRow visit={view} intent={outlineOf(intent)}>
                <p>{standingOf(view, intent)}</p>
              </IntentRow>
            ))}
            {hasMore && <CardLink href={pathTo(view, "/activity?outcome=scheduled")} title="See all that are to go" />}
          </ul>
        </>
      )}
    </>
  );
};

const LastBackup: FC<{ view: View }> = ({ view }) => {
  const at = view.overview.last_backup_at;
  return (
    <p>
      <a href={pathTo(view, "/backups")}>{at ? `Last backup: ${timeOf(at)}` : "There is no backup yet"}</a>
    </p>
  );
};

export async function showHome(c: RequestContext): Promise<Response> {
  const period = thisMonth(c.var.clock());
  // The inbox is read last, since reading the books can bring news of a request.
  const money = await operate(c, "glance_at_money", { ...period, group_by: "day" });
  const inbox = await operate(c, "get_inbox");
  if (inbox.status !== "ok") return showRefusal(c, inbox);
  const { pending, unknown, unsent, coming, notices, disabled_payees, guessing_keys, has_more } = inbox;
  const [owed, revealed, changed] = await Promise.all([
    operate(c, "list_invoices", { status: "open", limit: 1 }),
    reveal(c, idsToReveal([...pending, ...unknown])),
    changedSinceTicked(c, pending),
  ]);
  return showPage(c, { title: "Home", section: "" }, (view) => (
    <>
      <h1 class="unseen">Home</h1>
      {view.overview.policy.agent_access === "read" && may(view, "own") && (
        <p class="notice warn">
          Agents can only read here. <a href={pathTo(view, "/set-up")}>Choose what they may do</a>.
        </p>
      )}
      {!inbox.can_be_reached && view.environment === "production" && may(view, "approve") && (
        <p class="notice">
          Nothing tells you when a request waits. <a href={pathTo(view, "/notifications")}>Turn on notifications</a>.
        </p>
      )}
      <Changed view={view} changed={changed} />
      <h2 class="first">
        Needs you
        {view.overview.needs_count > 0 && ` (${atLeast(view.overview.needs_count, view.overview.may_need_more)})`}
      </h2>
      {view.overview.needs_count === 0 && !has_more.unsent && inbox.to_collect.length === 0 && (
        <p class="card empty">
          Nothing is waiting for you. What an <a href={pathTo(view, "/keys")}>agent</a> asks for appears here.
        </p>
      )}
      {view.overview.is_restored && (
        <ul class="card rows">
          <CardLink href={pathTo(view, "/restore")} title="Randgate was restored">
            <small>Check what it forgot, and then lift the freeze.</small>
          </CardLink>
        </ul>
      )}
      <GuessingKeys view={view} keyIds={guessing_keys} />
      <Unknown view={view} unknown={unknown} revealed={revealed} />
      <Notices view={view} notices={notices} hasMore={has_more.notices} />
      <NeverArrived view={view} payments={inbox.never_arrived} />
      {inbox.refused_repeat_count > 0 && (
        <p class="notice bad">
          <a href={pathTo(view, "/upcoming")}>{counted(inbox.refused_repeat_count, "repeat")} could not be asked for</a>
        </p>
      )}
      <ToCollect view={view} days={inbox.to_collect} />
      <FailingChannels view={view} inbox={inbox} />
      <DisabledPayees view={view} payees={disabled_payees} />
      <InvoiceNeeds
        visit={view}
        suggestionCount={inbox.suggestion_count}
        overpaid={inbox.overpaid}
        hasMore={has_more.overpaid}
      />
      <Unsent view={view} unsent={unsent} hasMore={has_more.unsent} />
      <Approvals view={view} pending={pending} revealed={revealed} />
      {money.status === "ok" && <Glance visit={view} title="This month" period={period} money={money} />}
      {owed.status === "ok" && owed.totals.open_count > 0 && <Owed visit={view} totals={owed.totals} />}
      <Coming view={view} coming={coming} hasMore={has_more.coming} />
      {view.environment === "production" && <LastBackup view={view} />}
    </>
  ));
}
