import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { displayDate, sastDay } from "../../../core/values/calendar.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { counted } from "../../../core/values/text.ts";
import type { RequestContext } from "../../http/context.ts";
import { MainAction, SaveLink } from "../parts/buttons.tsx";
import { goTo } from "../parts/confirmation.ts";
import { Problem } from "../parts/elements.tsx";
import { Field, Form } from "../parts/form.tsx";
import { collectionRunPath, requestPath } from "../parts/intent-rows.tsx";
import { ProposalForm } from "../parts/propose.tsx";
import { showQuestion } from "../parts/question.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { may, operate, pathTo } from "../parts/visit.ts";
import { Progress } from "../requests/index.ts";
import { CollectionRows, PAGE_SIZE, SECTION } from "./collections.tsx";

// What follows a collection run's approval: its file, its results, and a retry.

function describe({ count, amount_zar }: { count: number; amount_zar: string }): string {
  return `${counted(count, "debit order")}, for ${displayAmount(amount_zar)}`;
}

export async function showRun(c: RequestContext, intent_id: string): Promise<Response> {
  const listed = (outcome?: string): ReturnType<typeof operate<"list_collections">> =>
    operate(c, "list_collections", { run_id: intent_id, outcome, limit: outcome ? PAGE_SIZE : 1 });
  const [run, all, ...unpaid] = await Promise.all([
    operate(c, "get_collection_run", { intent_id }),
    listed(),
    listed("failed"),
    listed("returned"),
  ]);
  if (run.status !== "ok") return showRefusal(c, run);
  if (all.status !== "ok") return showRefusal(c, all);
  const { has_file, last_file_day, unanswered, retry } = run;
  const failures = unpaid.flatMap((list) => (list.status === "ok" ? list.items : []));
  const isReady = all.totals.groups.some(({ outcome }) => outcome === "approved" || outcome === "scheduled");
  const path = collectionRunPath(intent_id);
  return showPage(c, { title: "Collection run", section: SECTION }, (view) => (
    <>
      <h1>Debit orders of {displayDate(all.items[0]?.collection_date ?? last_file_day)}</h1>
      <p>
        <a href={pathTo(view, requestPath(intent_id))}>The request, with every line</a>
      </p>
      <Progress outcomes={all.totals.groups} />
      {retry && may(view, "act") && (
        <ProposalForm visit={view} path={`${path}/retry`}>
          <section class="card">
            <h2>Try again</h2>
            <p>{describe(retry)}, surely failed and may be tried again.</p>
            <Field
              label="Collect on"
              name="collection_date"
              type="date"
              value={retry.from}
              hint={`Until ${displayDate(retry.to)}.`}
              required
            />
            <button>Ask for a retry</button>
          </section>
        </ProposalForm>
      )}
      {failures.length > 0 && (
        <>
          <h2>Not collected</h2>
          <CollectionRows visit={view} items={failures} />
        </>
      )}
      {unanswered.count > 0 && (
        <section class="card">
          <h2>No clear answer</h2>
          <p>{describe(unanswered)}, may or may not be collected. Only Stitch's REPLY and OUTPUT files can say.</p>
          <div class="actions">
            {may(view, "act") && sastDay(c.var.clock()) <= last_file_day && (
              <Form action={pathTo(view, path)}>
                <button>Get the file again</button>
              </Form>
            )}
            {may(view, "approve") && (
              <a class="button danger" href={pathTo(view, `${path}/withdraw`)}>
                Stitch never collected them
              </a>
            )}
          </div>
        </section>
      )}
      {may(view, "act") && has_file && (
        <MainAction>
          <a class="button primary" href={pathTo(view, `${SECTION}/results`)}>
            Add results
          </a>
        </MainAction>
      )}
      {may(view, "act") && !has_file && isReady && (
        <Form action={pathTo(view, path)}>
          <p>
            Make the file and send it to Stitch by {displayDate(last_file_day)}. From then on Randgate cannot stop these
            debit orders.
          </p>
          <MainAction>
            <button class="primary">Make the file</button>
          </MainAction>
        </Form>
      )}
    </>
  ));
}

export function showFile(c: RequestContext, intentId: string, made: ActionOutput<"download_file">): Promise<Response> {
  return showPage(c, { title: "Your file is ready", section: SECTION }, (view) => (
    <>
      <h1>Your file is ready</h1>
      <Problem message={made.warning} />
      <p>
        It collects <strong>{displayAmount(made.amount_zar)}</strong> on {displayDate(made.date)}. Put it, unchanged, in
        the folder Outgoing on Stitch's SFTP server today. Then add each file that comes back in Incoming.
      </p>
      <p class="notice warn">
        {view.environment === "sandbox" ? (
          <>
            In the sandbox, give it to the <a href={pathTo(view, "/rail")}>Test bank</a>.
          </>
        ) : (
          "This layout has not been tried at Stitch. Read its REPLY the same day."
        )}
      </p>
      <MainAction>
        <a class="button" href={pathTo(view, collectionRunPath(intentId))}>
          Done
        </a>
        <SaveLink name={made.file_name} text={made.file} isMain>
          Save the file
        </SaveLink>
      </MainAction>
    </>
  ));
}

export async function askToWithdraw(c: RequestContext, intent_id: string): Promise<Response> {
  const run = await operate(c, "get_collection_run", { intent_id });
  if (run.status !== "ok") return showRefusal(c, run);
  if (run.unanswered.count === 0) return goTo(c, collectionRunPath(intent_id));
  return showQuestion(c, {
    title: "Did Stitch never collect these?",
    section: SECTION,
    consequences: [
      `${describe(run.unanswered)}, will count as failed.`,
      "Ask Stitch first. Those that it has never answered can be tried again, and it should refuse any that it had after all.",
    ],
    yes: "They were never collected",
    back: collectionRunPath(intent_id),
  });
}
