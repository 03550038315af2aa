import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { CADENCE_LABELS } from "../../../core/contract/operator/upcoming.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { counted } from "../../../core/values/text.ts";
import { railLabel } from "../../../core/vocabulary/rails.ts";
import type { RequestContext, Visit } from "../../http/context.ts";
import { Action } from "../parts/buttons.tsx";
import { IntentRows, requestPath } from "../parts/intent-rows.tsx";
import { plainly } from "../parts/labels.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { may, operate, pathTo } from "../parts/visit.ts";

export const SECTION = "/upcoming";

type Upcoming = ActionOutput<"get_upcoming">;

const Day: FC<{ visit: Visit; day: Upcoming["days"][number] }> = ({ visit, day }) => (
  <>
    <h2>{displayDate(day.date)}</h2>
    <p>
      <strong>{displayAmount(day.amount_zar)}</strong> in {counted(day.count, "payment")}. By then{" "}
      {day.rail === "bank" ? "your bank account" : `your payout balance at ${railLabel(day.rail)}`} needs{" "}
      <strong>{displayAmount(day.needed_zar)}</strong> in all.
    </p>
    <IntentRows visit={visit} items={day.items} />
    {day.more_count > 0 && (
      <p>
        The sum also has {counted(day.more_count, "other request")}, which{" "}
        <a href={pathTo(visit, "/activity")}>Activity</a> lists.
      </p>
    )}
  </>
);

const Repeat: FC<{ visit: Visit; repeat: Upcoming["repeats"][number] }> = ({ visit, repeat }) => (
  <li>
    <a href={pathTo(visit, requestPath(repeat.intent_id))}>
      <strong>{displayAmount(repeat.amount_zar)}</strong> <q>{repeat.reference}</q>
    </a>
    <small>{repeat.to}</small>
    <small>
      {CADENCE_LABELS[repeat.every]}. The next to be asked for is for {displayDate(repeat.next_on)}.
    </small>
    {repeat.problem && <p class="notice bad">{plainly(repeat.problem)} It is tried again until that day is over.</p>}
    {may(visit, "stop") && (
      <div class="actions">
        {repeat.problem && may(visit, "act") && (
          <Action path={pathTo(visit, `${SECTION}/${repeat.repeat_id}/seen`)}>Got it</Action>
        )}
        <a class="button small danger" href={pathTo(visit, `${SECTION}/${repeat.repeat_id}/stop`)}>
          Stop repeating <span class="unseen">{repeat.reference}</span>
        </a>
      </div>
    )}
  </li>
);

export async function showUpcoming(c: RequestContext): Promise<Response> {
  const upcoming = await operate(c, "get_upcoming");
  if (upcoming.status !== "ok") return showRefusal(c, upcoming);
  const { days, repeats } = upcoming;
  return showPage(c, { title: "Upcoming", section: SECTION }, (view) => (
    <>
      <h1>Upcoming</h1>
      {days.length === 0 ? (
        <p class="card empty">Nothing is waiting to leave.</p>
      ) : (
        <p>
          The sums have what still waits for approval, and what is in a file for that day, but no repeat that has yet to
          be asked for.
        </p>
      )}
      {days.map((day) => (
        <Day visit={view} day={day} />
      ))}
      <h2>Repeats</h2>
      {repeats.length === 0 ? (
        <p class="card empty">Nothing repeats. To have a payout or a run repeat, approve it and open it.</p>
      ) : (
        <ul class="card rows">
          {repeats.map((repeat) => (
            <Repeat visit={view} repeat={repeat} />
          ))}
        </ul>
      )}
    </>
  ));
}
