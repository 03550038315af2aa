import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Lasting } from "../../lifecycle/recall.ts";
import { selectIntent } from "../../lifecycle/store.ts";
import type { OperatorHandlers } from "../feature.ts";
import { watchForDebits } from "./missing.ts";
import type { FileRow } from "./schema.ts";
import { filesOf, saveFile } from "./store.ts";

type Download = OperatorHandlers["download_file"];

const NOT_HANDED_OVER =
  "The file was made, but Randgate could not reach its witness, so it was not handed over. Download it again. It will say that it was downloaded before, which was this attempt.";

/** A file is a send, so none leaves before the witness has heard of it. It is asked first too, so that little is left half done. */
export function witnessed(download: Download): Download {
  return async (context, caller, input) => {
    const file = (await context.witness.ask()) ?? (await download(context, caller, input));
    if (file instanceof Refusal) return file;
    const refusal = await context.witness.ask();
    return refusal ? new Refusal(refusal.code, NOT_HANDED_OVER, refusal.details) : file;
  };
}

/** With its lines, which come back as sends do, a statement can still be matched to it. */
export const lastingFiles: Lasting<FileRow> = {
  on: "file_downloaded",
  factsOf: (context, { intent_id = "", file_id }) => filesOf(context, intent_id).filter(({ id }) => id === file_id),
  recall(context, file) {
    if (!selectIntent(context, file.intentId)) return;
    const known = filesOf(context, file.intentId).find(({ id }) => id === file.id);
    saveFile(
      context,
      known ? { ...known, downloads: Math.max(known.downloads, file.downloads) } : { ...file, isChecked: false },
    );
    if (!known) watchForDebits(context, file);
  },
};
