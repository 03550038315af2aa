import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { counted } from "../../../core/values/text.ts";
import type { RequestContext, Visit } from "../../http/context.ts";
import { MainAction } from "../parts/buttons.tsx";
import { Fact } from "../parts/elements.tsx";
import { Form } from "../parts/form.tsx";
import { filePath, requestPath } from "../parts/intent-rows.tsx";
import { bankLinePath } from "../parts/invoice-rows.tsx";
import { plainly } from "../parts/labels.tsx";
import { showQuestion } from "../parts/question.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { may, operate, pathTo } from "../parts/visit.ts";
import { FORMAT_LABELS, LAYOUT_PATH } from "./layout.tsx";

export const SECTION = "/runs";
// Those that a debit may have paid come first.
const MOST_LISTED = 100;
const LOST =
  "Randgate was restored, and cannot know whether it was downloaded. Before you say that it was never paid, also look among the payments that wait at your bank for a later day.";

export type Files = ActionOutput<"get_files">;
export type OpenLine = Files["files"][number]["open"][number];

export function openLinesOf({ files }: Files, fileId: string): OpenLine[] {
  return files.find(({ file_id }) => file_id === fileId)?.open ?? [];
}

export function describeLine({ name, amount_zar }: { name: string; amount_zar: string }): string {
  return `${displayAmount(amount_zar)} to “${name}”`;
}

const Open: FC<{ visit: Visit; line: OpenLine }> = ({ visit, line }) => (
  <li>
    <a href={pathTo(visit, requestPath(line.intent_id))}>{describeLine(line)}</a>
    {line.debits.map(({ line_id, amount_zar, date, reference }) => (
      <small class="outside">
        <a href={pathTo(visit, bankLinePath(line_id))}>
          Is it the {displayAmount(amount_zar)} of {displayDate(date)}?
        </a>{" "}
        <q>{reference}</q>
      </small>
    ))}
  </li>
);

const Made: FC<{ visit: Visit; files: Files; file: Files["files"][number] }> = ({ visit, files, file }) => {
  const path = pathTo(visit, `${filePath(files.intent_id)}/${file.file_id}`);
  return (
    <section class="card">
      <h2>
        {file.downloads === 0 ? "Perhaps in a file, from" : "The file for"} {displayDate(file.date)}
      </h2>
      <p>
        {counted(file.count, "payout")}, for {displayAmount(file.amount_zar)}.{" "}
        {file.downloads === 0 ? LOST : `Downloaded ${file.downloads === 1 ? "once" : `${file.downloads} times`}.`}
      </p>
      {file.open.length === 0 ? (
        <p>Nothing in it is waiting for a statement.</p>
      ) : (
        <>
          <p>
            Not yet seen on a statement: {file.open.length}. <a href={pathTo(visit, "/bank/upload")}>Add a statement</a>{" "}
            once the bank has paid.
          </p>
          <ul class="rows">
            {file.open
              .toSorted((a, b) => b.debits.length - a.debits.length)
              .slice(0, MOST_LISTED)
              .map((line) => (
                <Open visit={visit} line={line} />
              ))}
            {file.open.length > MOST_LISTED && (
              <li>
                <a href={pathTo(visit, requestPath(files.intent_id))}>
                  And {file.open.length - MOST_LISTED} more, which the request lists
                </a>
              </li>
            )}
          </ul>
          <div class="actions">
            {may(visit, "act") && file.downloads > 0 && (
              <a class="button" href={path}>
                Get it again
              </a>
            )}
            {may(visit, "approve") && (
              <a class="button danger" href={`${path}/withdraw`}>
                It was never paid
              </a>
            )}
          </div>
        </>
      )}
    </section>
  );
};

export async function showFiles(c: RequestContext, intent_id: string): Promise<Response> {
  const files = await operate(c, "get_files", { intent_id });
  if (files.status !== "ok") return showRefusal(c, files);
  const { next, why_not_yet, format } = files;
  return showPage(c, { title: "Pay at your bank", section: SECTION }, (view) => (
    <>
      <h1>Pay at your bank</h1>
      <p>
        <a href={pathTo(view, requestPath(files.intent_id))}>Back to the request</a>
      </p>
      {why_not_yet && <p class="notice warn">{plainly(why_not_yet)}</p>}
      {!next && !why_not_yet && files.files.length === 0 && (
        <p class="card empty">Nothing of this is approved and waiting to be paid.</p>
      )}
      {files.files.toReversed().map((file) => (
        <Made visit={view} files={files} file={file} />
      ))}
      {next && may(view, "act") && (
        <Form action={pathTo(view, filePath(files.intent_id))}>
          <input type="hidden" name="date" value={next.date} />
          <dl class="card">
            <Fact
              label="To pay"
              value={<strong>{`${counted(next.count, "payout")}, for ${displayAmount(next.amount_zar)}`}</strong>}
            />
            <Fact label="On" value={displayDate(next.date)} />
            <Fact label="As" value={<a href={pathTo(view, LAYOUT_PATH)}>{FORMAT_LABELS[format]}</a>} />
          </dl>
          <p>
            From here on Randgate cannot stop these payouts, and cannot stop your bank from paying them twice. Pay them
            once, and change nothing.
          </p>
          <MainAction>
            <button class="primary">{format === "list" ? "Show the list" : "Make the file"}</button>
          </MainAction>
        </Form>
      )}
    </>
  ));
}

export async function askToGetAgain(c: RequestContext, intent_id: string, fileId: string): Promise<Response> {
  const files = await operate(c, "get_files", { intent_id });
  if (files.status !== "ok") return showRefusal(c, files);
  const doubtful = openLinesOf(files, fileId).filter(({ debits }) => debits.length > 0);
  return showQuestion(c, {
    title: "Get it again?",
    section: SECTION,
    consequences: [
      "If your bank has the first one, importing this one pays everybody twice. Look there first.",
      "It leaves out what a statement has shown as paid. The download is recorded.",
      ...(doubtful.length > 0
        ? [
            `Careful: the statement has a debit that may have paid ${counted(doubtful.length, "payout")} in it. Go back and say so first.`,
          ]
        : []),
    ],
    canBeRedone: true,
    yes: "Get it again",
    back: filePath(intent_id),
  });
}
