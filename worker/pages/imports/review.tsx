import { Hono } from "hono";
import type { FC } from "hono/jsx";
import type { ImportDraft } from "../../../core/contract/operator/imports.ts";
import { counted } from "../../../core/values/text.ts";
import type { RefusalResult } from "../../../core/vocabulary/refusal.ts";
import type { App, RequestContext, Visit } from "../../http/context.ts";
import { readFormFields } from "../../http/forms.ts";
import { attemptOf } from "../parts/attempts.ts";
import { goTo } from "../parts/confirmation.ts";
import { Field, Form } from "../parts/form.tsx";
import { requestPath } from "../parts/intent-rows.tsx";
import { timeOf } from "../parts/labels.tsx";
import { LeftOut } from "../parts/left-out.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { operate, pathTo } from "../parts/visit.ts";
import { changesIn, marksOf, SHOWN } from "./changes.ts";
import { KINDS } from "./kinds.ts";
import { Answered, Columns, type Posted, Problems, Question, RowTick } from "./questions.tsx";
import { OtherRows, Rows } from "./rows.tsx";

// The one review for every kind of file.

// More would take the front Worker longer to draw than the free plan allows.
const ROWS_PER_PAGE = 100;
const OWN_FIELDS = new Set(["name", "reading", "step", "page", SHOWN]);

const Review: FC<{ visit: Visit; draft: ImportDraft; page: number; posted: Posted }> = ({
  visit,
  draft,
  page,
  posted,
}) => {
  const lists = [
    draft.questions,
    draft.answered,
    draft.mends,
    draft.problems,
    draft.rows,
    draft.left_out,
    draft.other_rows,
  ];
  const pages = Math.max(1, ...lists.map(({ length }) => Math.ceil(length / ROWS_PER_PAGE)));
  const at = Math.min(page, pages);
  const onPage = <Item,>(items: Item[]): Item[] => items.slice((at - 1) * ROWS_PER_PAGE, at * ROWS_PER_PAGE);
  const [problems, rows, leftOut, others] = [
    onPage(draft.problems),
    onPage(draft.rows),
    onPage(draft.left_out),
    onPage(draft.other_rows),
  ];
  const onThisPage = {
    ...draft,
    questions: onPage(draft.questions),
    answered: onPage(draft.answered),
    mends: onPage(draft.mends),
    problems,
  };
  const { nameLabel, verb, rowsTitle, assurance } = KINDS[draft.kind];
  const isPlain = draft.ready && draft.consequences.length === 0;
  return (
    // What cannot be taken is shown again on the page where it was typed.
    <Form
      class="review"
      keeps={posted ?? new URLSearchParams()}
      action={pathTo(visit, `/imports/${draft.import_id}?page=${at}`)}
    >
      {/* Enter in a field presses the first button, which must only save. */}
      <button class="unseen" name="page" value={String(at)} tabindex={-1} aria-hidden="true" />
      <input type="hidden" name="reading" value={draft.reading} />
      <input type="hidden" name={SHOWN} value={marksOf(onThisPage)} />
      <h1>Check the file</h1>
      <p class={`notice ${isPlain ? "good" : "warn"}`} role="status">
        {draft.ready ? `Ready: ${draft.summary}. ${assurance}` : draft.summary}
      </p>
      {draft.consequences.map((consequence) => (
        <p class="notice warn">{consequence}</p>
      ))}
      {onThisPage.questions.map((question) => (
        <Question question={question} posted={posted} />
      ))}
      <Problems visit={visit} problems={problems} posted={posted} />
      {leftOut.length > 0 && (
        <>
          <h2>Left out ({draft.left_out.length})</h2>
          <ul class="card rows">
            {leftOut.map((each) => (
              <LeftOut visit={visit} of={each}>
                {each.by_owner && <RowTick row={each.row} to="keep" posted={posted} />}
              </LeftOut>
            ))}
          </ul>
        </>
      )}
      <Answered draft={draft} onPage={onPage} posted={posted} />
      <Columns draft={draft} posted={posted} />
      {draft.notes.map((note) => (
        <p>{note}</p>
      ))}
      {rows.length > 0 && (
        <h2>
          {rowsTitle} ({draft.rows.length})
        </h2>
      )}
      {rows.length > 0 && <Rows rows={rows} posted={posted} />}
      {others.length > 0 && (
        <details>
          <summary>The file's other rows ({draft.other_rows.length})</summary>
          <OtherRows rows={others} />
        </details>
      )}
      {pages > 1 && (
        <p class="notice split">
          <span>
            Page {at} of {pages} of these lists. The button covers every page.
          </span>
          {at > 1 && (
            <button class="small" name="page" value={String(at - 1)}>
              Previous
            </button>
          )}
          {at < pages && (
            <button class="small" name="page" value={String(at + 1)}>
              Next
            </button>
          )}
        </p>
      )}
      {nameLabel && <Field label="A name for it" name="name" value={posted?.get("name") ?? draft.name} />}
      <p>
        <button class="quiet" name="step" value="discard">
          Throw this upload away
        </button>{" "}
        <small>It is kept until {timeOf(draft.expires_at)}.</small>
      </p>
      <div class="actions sticky">
        <button name="page" value={String(at)} class={draft.ready ? undefined : "primary"}>
          {draft.ready ? "Save changes" : "Continue"}
        </button>
        {draft.ready && (
          <button name="step" value="confirm" class="primary">
            {verb} {draft.summary}
          </button>
        )}
      </div>
    </Form>
  );
};

/** The page has many names on it. */
export function inOwnersWords(refusal: RefusalResult): RefusalResult {
  if (refusal.field !== "name") return refusal;
  return { ...refusal, message: refusal.message.replace(/^name/, "The name that you gave this upload") };
}

/** A draft that has been confirmed leads to what it became. */
export function leave(c: RequestContext, refusal: RefusalResult): Response | Promise<Response> {
  const { intent_id } = refusal;
  if (intent_id) return goTo(c, requestPath(intent_id));
  return refusal.code === "WRONG_STATE" ? goTo(c, "", "That file has been added.") : showRefusal(c, refusal);
}

async function showReview(
  c: RequestContext,
  import_id: string,
  refusal?: RefusalResult,
  changes?: Posted,
): Promise<Response> {
  const resumed = c.req.method === "GET" ? await attemptOf(c) : undefined;
  const posted = resumed ? changesIn(resumed.values) : changes;
  const draft = await operate(c, "get_import", { import_id });
  if (draft.status !== "ok") return leave(c, draft);
  const page = Math.max(1, Math.trunc(Number(c.req.query("page"))) || 1);
  const frame = { title: "Check the file", section: KINDS[draft.kind].section };
  return showPage(
    c,
    frame,
    (view) => (
      <>
        {c.req.query("changed") !== undefined && (
          <p class="notice warn">That changed what would be done, so look once more.</p>
        )}
        <Review visit={view} draft={draft} page={page} posted={posted} />
      </>
    ),
    refusal,
  );
}

export async function confirm(c: RequestContext, { import_id, reading, kind }: ImportDraft): Promise<Response> {
  const made = await operate(c, "confirm_import", { import_id, reading });
  if (made.status !== "ok") return showReview(c, import_id, made);
  if (made.intent_id) return goTo(c, requestPath(made.intent_id));
  const { added = 0, already_known = 0, matched = 0 } = made;
  if (kind === "collection_results")
    return goTo(c, "/debit-orders/collections", `Added ${counted(added, "result")}. Known already: ${already_known}.`);
  return goTo(
    c,
    KINDS[kind].section,
    `Added ${counted(added, "line")}, of which ${matched} paid an invoice. Already in the books: ${already_known}.`,
  );
}

export function goToReview(c: RequestContext, { import_id }: ImportDraft, query = ""): Response {
  return c.redirect(pathTo(c.var.visit, `/imports/${import_id}${query}`), 303);
}

export const importPages = new Hono<App>()
  .get("/imports/:id", (c) => showReview(c, c.req.param("id")))
  .post("/imports/:id", async (c) => {
    const [import_id, fields] = [c.req.param("id"), changesIn(await readFormFields(c))];
    const step = fields.get("step");
    if (step === "discard") {
      const draft = await operate(c, "get_import", { import_id });
      const gone = await operate(c, "discard_import", { import_id });
      const home = draft.status === "ok" ? KINDS[draft.kind].path : "";
      return gone.status === "ok" ? c.redirect(pathTo(c.var.visit, home), 303) : showRefusal(c, gone);
    }

    const answers = [...fields].filter(([id]) => !OWN_FIELDS.has(id)).map(([id, value]) => ({ id, value }));
    const draft = await operate(c, "answer_import", { import_id, name: fields.get("name") ?? undefined, answers });
    if (draft.status !== "ok") return showReview(c, import_id, inOwnersWords(draft), fields);
    if (step !== "confirm") return goToReview(c, draft, `?page=${Number(fields.get("page")) || 1}`);
    return draft.ready && draft.reading === fields.get("reading")
      ? confirm(c, draft)
      : goToReview(c, draft, "?changed");
  });
