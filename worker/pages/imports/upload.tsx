import type { Child, FC, PropsWithChildren } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import type { ImportDraft, ImportKindName } from "../../../core/contract/operator/imports.ts";
import { newId } from "../../../core/values/credentials.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import type { RequestContext, Visit } from "../../http/context.ts";
import { readForm } from "../../http/forms.ts";
import { showAgain } from "../parts/attempts.ts";
import { MainAction } from "../parts/buttons.tsx";
import { Choice, Field, Form, TextArea } from "../parts/form.tsx";
import { timeOf } from "../parts/labels.tsx";
import { may, operate, pathTo } from "../parts/visit.ts";
import { KINDS } from "./kinds.ts";
import { confirm, goToReview, inOwnersWords, leave } from "./review.tsx";

const MOST_OF_A_FILE_NAME = 60;

type Drafts = ActionOutput<"list_imports">["items"];

/** A proposal is looked at when it is approved. What needs no approval has only its review. */
function canSkipReview(kind: ImportKindName): boolean {
  return kind !== "statement" && kind !== "collection_results";
}

export const UploadForm: FC<PropsWithChildren<{ visit: Visit; kind: ImportKindName; fields?: Child }>> = ({
  visit,
  kind,
  fields,
  children,
}) => {
  const { path, fileLabel, pasteHint, nameLabel } = KINDS[kind];
  return (
    <Form action={pathTo(visit, path)} enctype="multipart/form-data">
      <section class="card">
        {children}
        {/* So that a second press of the button makes no second draft. */}
        <input type="hidden" name="idempotency_key" value={newId("upload")} />
        <Field label={fileLabel} name="file" type="file" />
        <TextArea label="Or paste the cells" name="pasted" refusedAs="content" wrap="off" hint={pasteHint} />
        {nameLabel && <Field label={nameLabel} name="reference" refusedAs="name" />}
        {fields}
        {canSkipReview(kind) && (
          <Choice type="checkbox" name="review" value="true" label="Show me how it is read, even if all is clear" />
        )}
      </section>
      <MainAction>
        <button class="primary">Preview</button>
      </MainAction>
    </Form>
  );
};

export async function unfinishedUploads(c: RequestContext, kind: ImportKindName): Promise<Drafts> {
  const drafts = may(c.var.visit, "act") ? await operate(c, "list_imports") : undefined;
  return drafts?.status === "ok" ? drafts.items.filter((draft) => draft.kind === kind) : [];
}

export const UnfinishedUploads: FC<{ visit: Visit; drafts: Drafts }> = ({ visit, drafts }) => (
  <>
    {drafts.map(({ import_id, name, expires_at }) => (
      <p class="notice warn">
        <a href={pathTo(visit, `/imports/${import_id}`)}>Finish the upload “{name}”</a>. It is kept until{" "}
        {timeOf(expires_at)}.
      </p>
    ))}
  </>
);

/** All of it is proposed, and it cancels or changes nothing. */
function isClean({ ready, other_rows, left_out, consequences }: ImportDraft): boolean {
  return ready && !other_rows.some(({ is }) => is === "note") && left_out.length + consequences.length === 0;
}

/** Answers an `UploadForm`. */
export async function upload(c: RequestContext, kind: ImportKindName): Promise<Response> {
  const [{ file }, { pasted, reference, review, idempotency_key, pay_on, rail }] = [
    await c.req.parseBody(),
    await readForm(c),
  ];
  const chosen = file instanceof File && file.name !== "" ? file : undefined;
  const [bytes, fileName] = [await chosen?.bytes(), chosen?.name.slice(-MOST_OF_A_FILE_NAME)];
  if ((bytes === undefined) === (pasted === undefined)) {
    const message = "Choose a file or paste cells: one of the two.";
    return showAgain(c, new Refusal("INVALID_ARGUMENT", message, { field: "file" }).toResult());
  }
  const draft = await operate(c, "start_import", {
    kind,
    name: KINDS[kind].nameLabel ? reference : fileName,
    idempotency_key,
    pay_on,
    rail,
    content: bytes ?? pasted,
  });
  if (draft.status !== "ok") return draft.intent_id ? leave(c, draft) : showAgain(c, inOwnersWords(draft));
  return canSkipReview(kind) && isClean(draft) && review === undefined ? confirm(c, draft) : goToReview(c, draft);
}
