import { Hono } from "hono";
import type { FC } from "hono/jsx";
import type { Quota } from "../../core/deployment/quota.ts";
import type { App, RequestContext } from "../http/context.ts";
import { Action, Copyable, MainAction } from "./parts/buttons.tsx";
import { change } from "./parts/change.tsx";
import { Fact } from "./parts/elements.tsx";
import { timeOf } from "./parts/labels.tsx";
import { showQuestion } from "./parts/question.tsx";
import { showPage, showRefusal } from "./parts/render.tsx";
import { may, operate, pathTo } from "./parts/visit.ts";

const FRAME = { title: "Backups", section: "/backups" };
const NEW_KEY = "/backups/recovery-key";

const grouped = (count: number): string => String(count).replaceAll(/\B(?=(?:\d{3})+$)/g, " ");

const DaysUse: FC<{ quota: Quota }> = ({ quota: { rows_written, rows_allowed } }) => (
  <div class="card">
    {rows_allowed === undefined ? (
      <p>About {grouped(rows_written)} rows have been written today. On your own machine there is no limit.</p>
    ) : (
      <p>
        <strong>{Math.min(100, Math.round((100 * rows_written) / rows_allowed))}% used:</strong> about{" "}
        {grouped(rows_written)} of the {grouped(rows_allowed)} rows that Cloudflare lets Randgate write in a day. It
        starts again at 02:00.
      </p>
    )}
    <small>The sandbox and production share this. Anything else in your Cloudflare account is not counted here.</small>
  </div>
);

async function showBackups(c: RequestContext): Promise<Response> {
  const [backups, last] = await Promise.all([operate(c, "get_backups"), operate(c, "get_restore")]);
  if (backups.status !== "ok") return showRefusal(c, backups);
  const { recovery_key_made_at: keyMadeAt, last_backup_at, quota } = backups;
  const restoredAt = last.status === "ok" ? last.restore?.at : undefined;
  return showPage(c, FRAME, (view) => (
    <>
      <h1>Backups</h1>
      <p>
        Your payees, invoices and records are kept only in your Cloudflare account. A backup is one file from which they
        can be put back, and only your recovery key opens it.
      </p>
      <dl class="card">
        <Fact label="Last backup" value={last_backup_at ? timeOf(last_backup_at) : "None yet"} />
        <Fact label="Recovery key" value={keyMadeAt ? `Made ${timeOf(keyMadeAt)}` : "None yet"} />
        <Fact label="Last restore" value={restoredAt && <a href={pathTo(view, "/restore")}>{timeOf(restoredAt)}</a>} />
      </dl>
      {keyMadeAt ? (
        <>
          <p>To make a backup, run this on a computer that has the operator token:</p>
          <Copyable
            text={`RANDGATE_BASE_URL=${view.operator.origin} npx --no-install randgate backup -e ${view.environment} randgate.backup`}
            what="the command"
          />
          {may(view, "own") && (
            <a class="button" href={pathTo(view, NEW_KEY)}>
              Replace the recovery key
            </a>
          )}
        </>
      ) : may(view, "own") ? (
        <Action path={pathTo(view, NEW_KEY)} tone="primary">
          Make a recovery key
        </Action>
      ) : (
        <p>An owner has to make a recovery key first.</p>
      )}
      <h2>Today's use of Cloudflare</h2>
      <DaysUse quota={quota} />
    </>
  ));
}

function showNewKey(c: RequestContext, key: string): Promise<Response> {
  return showPage(c, { ...FRAME, isStep: true }, (view) => (
    <>
      <h1>Your recovery key</h1>
      <p class="notice warn">
        Put it in your password manager now. It is not shown again, and without it nobody can open a backup.
      </p>
      <Copyable text={key} what="the recovery key" />
      <p>Never give it to an agent, and do not keep it beside your backups.</p>
      <MainAction>
        <a class="button primary" href={pathTo(view, "/backups")}>
          Done
        </a>
      </MainAction>
    </>
  ));
}

export const backupPages = new Hono<App>()
  .get("/backups", (c) => showBackups(c))
  .get(NEW_KEY, (c) =>
    showQuestion(c, {
      title: "Replace the recovery key?",
      section: FRAME.section,
      consequences: [
        "Later backups open only with the new key, so make one straight away.",
        "Those that you already have still open with the old key, and only with that.",
      ],
      yes: "Replace it",
      back: "/backups",
    }),
  )
  .post(NEW_KEY, (c) => change(c, "create_recovery_key", {}, { done: (made) => showNewKey(c, made.recovery_key) }));
