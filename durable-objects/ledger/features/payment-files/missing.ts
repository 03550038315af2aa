import { and, eq, lt } from "drizzle-orm";
import type { MonthRecord } from "../../../../core/books/month.ts";
import { DAY_MS, HOUR_MS, isoTime, startOfSastDayMs } from "../../../../core/values/calendar.ts";
import { toRands } from "../../../../core/values/money.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { SYSTEM } from "../../kernel/services.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { outcomeOfRecord } from "../../records/statuses.ts";
import { type FileRow, paymentFiles } from "./schema.ts";
import { type Filed, fileOf, filesDated, isOpen, linesIn, saveFile } from "./store.ts";

export const CHECK_DEBITS = "check_debits";

// If no statement has come by then, the owner is asked for one.
const STATEMENT_DUE_AFTER_MS = 7 * DAY_MS + 8 * HOUR_MS;

export function watchForDebits({ schedule }: Lifecycle, { id, day }: FileRow): void {
  schedule.add({ task: CHECK_DEBITS, subject: id, lane: CHECK_DEBITS }, startOfSastDayMs(day) + STATEMENT_DUE_AFTER_MS);
}

function query(context: Lifecycle, { intent }: Filed): void {
  appendEntry(context, {
    type: "debit_missing",
    actor: SYSTEM,
    intent_id: intent.id,
    amount_zar: toRands(intent.amountCents),
  });
}

function queryOpenLines(context: Lifecycle, file: FileRow): void {
  saveFile(context, { ...file, isChecked: true });
  for (const line of linesIn(context, file).filter(isOpen)) query(context, line);
}

/** For payouts of one file, whose debit turns out to be something else. */
export function queryAgain(context: Lifecycle, payouts: Filed[]): void {
  const [first] = payouts;
  const file = first && fileOf(context, first.intent);
  if (file?.isChecked) for (const payout of payouts) query(context, payout);
}

export async function checkDebits(context: Lifecycle, fileId: string): Promise<boolean> {
  const file = context.db.select().from(paymentFiles).where(eq(paymentFiles.id, fileId)).get();
  if (file && !file.isChecked) context.transact(() => queryOpenLines(context, file));
  return true;
}

/** Once the paying account's statements reach past their day. */
export function checkFilesBefore(context: Lifecycle, day: string): void {
  const isDue = and(lt(paymentFiles.day, day), eq(paymentFiles.isChecked, false));
  for (const file of context.db.select().from(paymentFiles).where(isDue).all()) queryOpenLines(context, file);
}

/** The payouts in a month's files that no statement has shown. */
export function unseenInMonth(context: Lifecycle, month: string): MonthRecord[] {
  return filesDated(context, `${month}-01`, `${month}-31`)
    .flatMap((file) => linesIn(context, file).filter(isOpen))
    .map(({ record, intent }) => ({
      type: "payout",
      rail: record.rail,
      id: record.id,
      amount_zar: toRands(intent.amountCents),
      outcome: outcomeOfRecord(record),
      rail_status: record.status,
      party: intent.preview.payee?.name ?? "",
      reference: intent.preview.reference,
      created_at: isoTime(intent.firstSentAtMs ?? intent.createdAtMs),
      is_unsettled: true,
      intent_id: intent.id,
      has_moved: false,
    }));
}
