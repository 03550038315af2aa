import { and, eq, gte, lte, sql } from "drizzle-orm";
import type { ActionInput } from "../../../../core/contract/operator/actions.ts";
import type { FiledPayout } from "../../../../core/contract/operator/payment-files.ts";
import { usualLayoutAt } from "../../../../core/payouts/payment-file.ts";
import { sastDay } from "../../../../core/values/calendar.ts";
import { toRands } from "../../../../core/values/money.ts";
import type { FileLayout } from "../../../../core/vocabulary/payment-file.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { kept } from "../../kernel/kept.ts";
import type { Caller, Kernel } from "../../kernel/services.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { loadIntent } from "../../lifecycle/store.ts";
import type { RailRecord } from "../../records/schema.ts";
import { findRecord } from "../../records/store.ts";
import { mainAccount } from "../business/index.ts";
import { fileLayouts, type FileRow, paymentFiles } from "./schema.ts";

/** A payout that is in a file. */
export interface Filed {
  record: RailRecord;
  intent: Intent;
}

export function filedUnder(context: Lifecycle, code: string): Filed | undefined {
  const record = findRecord(context, { rail: "bank", id: code });
  return record?.intentId ? { record, intent: loadIntent(context, record.intentId) } : undefined;
}

export function linesIn(context: Lifecycle, { id, intentId, codes }: FileRow): Filed[] {
  return kept(context, intentId, id, () => codes.flatMap((code) => filedUnder(context, code) ?? []));
}

/** No statement has shown it, and nobody has withdrawn it. */
export function isOpen({ record }: Filed): boolean {
  return record.status === "submitted" || record.status === "unknown";
}

/** It stands for a file that a restore may have lost. */
export function isLost(file: Pick<FileRow, "downloads"> | undefined): boolean {
  return file?.downloads === 0;
}

export function fileOf(context: Kernel, { id, batchId, recordId }: Intent): FileRow | undefined {
  return filesOf(context, batchId ?? id).find(({ codes }) => codes.includes(recordId ?? ""));
}

export function outline({ intent: { id, amountCents, preview } }: Filed, file: FileRow): FiledPayout {
  return {
    intent_id: id,
    name: preview.payee?.name ?? "",
    account_number: preview.payee?.account_number ?? "",
    amount_zar: toRands(amountCents),
    reference: preview.reference,
    date: file.day,
    is_file_lost: isLost(file) || undefined,
  };
}

/** The oldest first. */
export function filesOf({ db }: Kernel, intentId: string): FileRow[] {
  return db
    .select()
    .from(paymentFiles)
    .where(eq(paymentFiles.intentId, intentId))
    .orderBy(sql`rowid`)
    .all();
}

/** The earliest first. */
export function filesDated({ db }: Kernel, from: string, to: string): FileRow[] {
  return db
    .select()
    .from(paymentFiles)
    .where(and(gte(paymentFiles.day, from), lte(paymentFiles.day, to)))
    .orderBy(paymentFiles.day)
    .all();
}

/** The payouts that are in a file for today or later, and on no statement: the bank may still have to pay them. */
export function filedAhead(context: Lifecycle): Intent[] {
  return context.db
    .select()
    .from(paymentFiles)
    .where(gte(paymentFiles.day, sastDay(context.clock())))
    .all()
    .flatMap((file) => linesIn(context, file).filter(isOpen))
    .map(({ intent }) => intent);
}

export function saveFile({ db }: Kernel, file: FileRow): FileRow {
  db.insert(paymentFiles).values(file).onConflictDoUpdate({ target: paymentFiles.id, set: file }).run();
  return file;
}

export function fileLayout(context: Kernel): FileLayout {
  const bank = mainAccount(context)?.bank;
  return context.db.select().from(fileLayouts).get()?.layout ?? (bank ? usualLayoutAt(bank) : { format: "list" });
}

export function setFileLayout(context: Kernel, { actor }: Caller, input: ActionInput<"set_file_layout">): FileLayout {
  const row = { id: 1, layout: input.format === "template" ? input : { format: input.format } };
  context.transact(() => {
    context.db.insert(fileLayouts).values(row).onConflictDoUpdate({ target: fileLayouts.id, set: row }).run();
    appendEntry(context, { type: "file_layout_changed", actor, detail: input.format });
  });
  return row.layout;
}
