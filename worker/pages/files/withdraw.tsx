import { displayDate } from "../../../core/values/calendar.ts";
import type { RequestContext } from "../../http/context.ts";
import { readFormFields } from "../../http/forms.ts";
import { change } from "../parts/change.tsx";
import { goTo } from "../parts/confirmation.ts";
import { Choice, Group, SelectAll } from "../parts/form.tsx";
import { filePath, requestPath } from "../parts/intent-rows.tsx";
import { showQuestion } from "../parts/question.tsx";
import { showRefusal } from "../parts/render.tsx";
import { operate } from "../parts/visit.ts";
import { describeLine, openLinesOf, SECTION } from "./file.tsx";

export async function askToWithdraw(c: RequestContext, intent_id: string, fileId: string): Promise<Response> {
  const files = await operate(c, "get_files", { intent_id });
  if (files.status !== "ok") return showRefusal(c, files);
  const open = openLinesOf(files, fileId);
  if (open.length === 0) return goTo(c, filePath(intent_id));
  return showQuestion(c, {
    title: "Which were never paid?",
    section: SECTION,
    consequences: [
      "They end as failed, and can then be asked for again. If your bank does pay them, that pays twice.",
      "First make sure that they are not paid, waiting or scheduled at your bank, and delete the file.",
    ],
    fields: (
      <Group label="Never paid" name="intent_ids">
        <SelectAll name="intent_ids" count={open.length} />
        {open.map((line) => (
          <Choice
            type="checkbox"
            name="intent_ids"
            value={line.intent_id}
            label={describeLine(line)}
            hint={
              line.debits[0] &&
              `Careful: the statement has a debit that may be this, on ${displayDate(line.debits[0].date)}.`
            }
          />
        ))}
      </Group>
    ),
    yes: "Withdraw them",
    back: filePath(intent_id),
  });
}

export async function withdraw(c: RequestContext, intentId: string): Promise<Response> {
  const intent_ids = (await readFormFields(c)).getAll("intent_ids");
  return change(
    c,
    "withdraw_payouts",
    { intent_ids },
    { done: requestPath(intentId), said: "Withdrawn.", isAlreadyDone: ({ state }) => state === "failed" },
  );
}
