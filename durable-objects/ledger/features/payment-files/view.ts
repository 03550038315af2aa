import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { sastDay } from "../../../../core/values/calendar.ts";
import { sumCents, toRands } from "../../../../core/values/money.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Caller } from "../../kernel/services.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { possibleDebits } from "./debits.ts";
import { findWhole, nextLines } from "./next.ts";
import { fileLayout, filesOf, isOpen, linesIn, outline } from "./store.ts";

const MOST_DEBITS_SHOWN = 3;

export function getFiles(
  context: Lifecycle,
  caller: Caller,
  { intent_id }: ActionInput<"get_files">,
): ActionOutput<"get_files"> | Refusal {
  const whole = findWhole(context, caller, intent_id);
  if (whole instanceof Refusal) return whole;
  const next = nextLines(context, whole);
  return {
    intent_id: whole.id,
    format: fileLayout(context).format,
    ...(next instanceof Refusal
      ? { why_not_yet: next.message }
      : { next: next && { date: next.day, count: next.lines.length, amount_zar: toRands(sumCents(next.lines)) } }),
    files: filesOf(context, whole.id).map((file) => {
      const lines = linesIn(context, file);
      const debits = lines.some(isOpen) ? possibleDebits(context, file) : undefined;
      return {
        file_id: file.id,
        date: file.day,
        count: lines.length,
        amount_zar: toRands(sumCents(lines.map(({ intent }) => intent))),
        downloads: file.downloads,
        open: lines.filter(isOpen).map((line) => ({
          ...outline(line, file),
          debits: (debits?.(line) ?? []).slice(0, MOST_DEBITS_SHOWN).map(({ id, atMs, reference, amountCents }) => ({
            line_id: id,
            amount_zar: toRands(-amountCents),
            date: sastDay(atMs),
            reference,
          })),
        })),
      };
    }),
  };
}
