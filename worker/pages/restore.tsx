import { Hono } from "hono";
import type { FC, PropsWithChildren } from "hono/jsx";
import type { RestoredPayments } from "../../core/contract/operator/backups.ts";
import { displayAmount } from "../../core/values/money.ts";
import { counted } from "../../core/values/text.ts";
import type { App, Visit } from "../http/context.ts";
import { Action, Waiting } from "./parts/buttons.tsx";
import { goTo } from "./parts/confirmation.ts";
import { CardLink, quoted } from "./parts/elements.tsx";
import { timeOf } from "./parts/labels.tsx";
import { showPage, showRefusal } from "./parts/render.tsx";
import { may, operate, pathTo } from "./parts/visit.ts";

const Payments: FC<PropsWithChildren<{ visit: Visit; title: string; of: RestoredPayments }>> = ({
  visit,
  title,
  of: { count, amount_zar, items },
  children,
}) => (
  <>
    {count > 0 && (
      <>
        <h2>
          {title}: {count}, for {displayAmount(amount_zar)}
        </h2>
        <p>{children}</p>
        <ul class="card rows">
          {items.map(({ intent_id, to, reference, amount_zar: each }) => (
            <CardLink
              href={pathTo(visit, intent_id ? `/intents/${intent_id}` : "/money")}
              title={to}
              aside={displayAmount(each)}
            >
              <small>{quoted(reference)}</small>
            </CardLink>
          ))}
          {count > items.length && <li>And {count - items.length} more, which are under Activity and Money.</li>}
        </ul>
      </>
    )}
  </>
);

export const restorePages = new Hono<App>().get("/restore", async (c) => {
  const answer = await operate(c, "get_restore");
  if (answer.status !== "ok") return showRefusal(c, answer);
  const { restore } = answer;
  if (!restore) return goTo(c, "/backups");
  const [since, until] = [timeOf(restore.kept_until), timeOf(restore.at)];
  return showPage(c, { title: "Restore", section: "/backups" }, (view) => (
    <>
      <h1>Randgate was restored</h1>
      <p>
        {restore.source === "backup" ? "It was filled from a backup" : "Its storage was put back in Cloudflare"}, and
        lost its records from <strong>{since}</strong> to <strong>{until}</strong>. Add again any payees, invoices,
        statements, people and agents from that time. Nothing that was approved before is sent without you: Home says
        what each needs.
      </p>
      {restore.is_witnessed ? (
        <p>What was sent in that time is listed below. What was revoked, removed or tightened has been done again.</p>
      ) : (
        <ul class="notice bad">
          <li>
            <strong>Payments by file from that time are not known, and no provider can be asked about them.</strong>{" "}
            Check your bank statement before you approve anything, or somebody may be paid twice. The same goes for
            debit orders: Collect asks you to confirm that Stitch has not had them.
          </li>
          <li>
            <strong>Whatever you revoked or removed in that time may be back.</strong> Look through{" "}
            <a href={pathTo(view, "/keys")}>Agents</a>,{" "}
            {view.environment === "production" && (
              <>
                <a href={pathTo(view, "/operators")}>People</a>,{" "}
              </>
            )}
            <a href={pathTo(view, "/payees")}>Payees</a>, <a href={pathTo(view, "/policy")}>Policy</a> and{" "}
            <a href={pathTo(view, "/notifications")}>Notifications</a>, with the webhook.
          </li>
        </ul>
      )}
      <Payments visit={view} title="In payment and collection files" of={restore.filed}>
        These were in files that were downloaded. No provider knows of them, and Randgate has lost what your bank said.
        Treat them as paid until your statement shows otherwise, and do not import those files again. For debit orders,
        add Stitch's result files again.
      </Payments>
      <Payments visit={view} title="May have been paid from your own bank" of={restore.perhaps_filed}>
        These were waiting when the backup was made. Add your bank statements, and say which debit is which. Withdraw
        any that your bank never had, and ask for those again.
      </Payments>
      <Payments visit={view} title="Sent through a provider" of={restore.sent}>
        Each has the outcome that its provider gives, and counts as a duplicate and against your limits. None is sent
        again.
      </Payments>
      <Payments visit={view} title="Paid out with no request that is known" of={restore.unexplained}>
        Your provider paid these in that time. Do not ask for them again.
      </Payments>
      <Payments visit={view} title="Not carried out" of={restore.unsent}>
        These lines of forgotten runs are cancelled. Upload the run again if they are still wanted.
      </Payments>
      {restore.is_open && restore.unanswered_count > 0 && (
        <Waiting>
          The payment providers have yet to answer {counted(restore.unanswered_count, "question")}, so the freeze cannot
          be lifted. If this lasts, check their settings.
        </Waiting>
      )}
      {restore.is_open && restore.unanswered_count === 0 && may(view, "own") && (
        <Action path={pathTo(view, "/unfreeze")} tone="primary">
          I have checked this. Unfreeze
        </Action>
      )}
    </>
  ));
});
