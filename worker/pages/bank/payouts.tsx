import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import type { Visit } from "../../http/context.ts";
import { describeLine } from "../files/index.ts";
import { Action } from "../parts/buttons.tsx";
import { requestPath } from "../parts/intent-rows.tsx";
import { bankLinePath } from "../parts/invoice-rows.tsx";
import { may, pathTo } from "../parts/visit.ts";

type Payouts = ActionOutput<"list_payouts_for_line">;

/** The payouts by file that a statement's line is, or could be. */
export const LinePayouts: FC<{ visit: Visit; lineId: string; isCredit: boolean; payouts: Payouts }> = ({
  visit,
  lineId,
  isCredit,
  payouts: { shown, possible },
}) => {
  const path = pathTo(visit, `${bankLinePath(lineId)}/payout`);
  const listed = shown.length > 0 ? shown : possible;
  if (listed.length === 0) return <></>;
  const titles = isCredit
    ? ["It is this payout, come back", "Is it a payout, come back?"]
    : ["It is counted as", "Is it one of these payouts?"];
  return (
    <section class="card">
      <h2>{titles[Number(shown.length === 0)]}</h2>
      {shown.length === 0 && possible.some(({ is_file_lost }) => is_file_lost) && (
        <p class="notice warn">
          Randgate lost this line's reference when it was restored, and it may be none of these. Find the reference in
          the file that you downloaded, or at your bank, and compare the account before you say yes.
        </p>
      )}
      <ul class="rows">
        {listed.map((payout) => (
          <li class="split">
            <a href={pathTo(visit, requestPath(payout.intent_id))}>
              {describeLine(payout)}, for {displayDate(payout.date)}
              <small class="outside">
                Account {payout.account_number}, <q>{payout.reference}</q>
              </small>
            </a>
            {shown.length === 0 && may(visit, "act") && (
              <Action path={`${path}/${payout.intent_id}`}>
                Yes <span class="unseen">{describeLine(payout)}</span>
              </Action>
            )}
          </li>
        ))}
      </ul>
      {shown.length === 0 && !isCredit && <p>If it is the total of a file, Yes marks all of that file as paid.</p>}
      {shown.length > 0 && may(visit, "act") && <Action path={path}>No, it is something else</Action>}
    </section>
  );
};
