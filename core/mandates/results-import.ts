import { heldFigure } from "../files/amounts.ts";
import type { OwnFormat } from "../files/review.ts";
import { otherRow, type Rows } from "../files/sorted-rows.ts";
import { unreadable } from "../files/table.ts";
import { Refusal } from "../vocabulary/refusal.ts";
import type { Said } from "./answers.ts";
import { readRecords, type StitchRecord } from "./stitch-files.ts";

const MAX_REASON_LENGTH = 100;

/** One line of a REPLY or an OUTPUT. It names its collection by `code`, or else by `line` and `mandateId`. */
export interface ResultRow {
  code?: string;
  line?: number;
  mandateId?: string;
  contractReference?: string;
  /** Only an OUTPUT has one. */
  amountCents?: number;
  /** Absent where the row settles nothing. */
  said?: Said;
  reason: string;
  settlementReference?: string;
}

const IN_OUTPUT = new Map<string, Said>([
  ["SUCCESS", "collected"],
  ["PENDING", "pending"],
  ["FAILED", "failed"],
  ["UNPAID", "unpaid"],
  ["DISPUTED", "disputed"],
]);

function word(text = ""): string {
  return text.slice(0, MAX_REASON_LENGTH).toWellFormed().toUpperCase();
}

function reasonOfReply({ values }: StitchRecord): string {
  return word(values.STATUS_REASON ?? values.ERROR_REASON ?? values.STATUS_CODE ?? values.ERROR_CODE);
}

function readReply(record: StitchRecord, hasFileFailed: boolean): Pick<ResultRow, "said" | "reason"> {
  const { STATUS, STATUS_CODE, ERROR_CODE } = record.values;
  const [status, reason] = [word(STATUS), reasonOfReply(record)];
  // Stitch does not say whether good lines run when the file's header or trailer fails.
  if (status === "SUCCESS") return { said: hasFileFailed ? undefined : "accepted", reason: "" };
  if (reason.includes("DUPLICATE")) return { said: "duplicate", reason };
  const isRefused =
    status === "FAILED" || (status === "ERROR" && word(STATUS_CODE ?? ERROR_CODE).includes("VALIDATION"));
  return { said: isRefused ? "rejected" : undefined, reason };
}

/** A string says why it cannot be read. */
function readResult(record: StitchRecord, hasFileFailed: boolean): ResultRow | string {
  const { values } = record;
  const named = {
    code: values.EXTERNAL_COLLECTION_REFERENCE?.toUpperCase(),
    line: Number.isSafeInteger(Number(values.LINE)) ? Number(values.LINE) : undefined,
    mandateId: values.CONSENT_ID ?? values.ID,
    contractReference: values.CONTRACT_REFERENCE,
  };
  if (values.STATUS !== undefined) return { ...named, ...readReply(record, hasFileFailed) };
  if (values.COLLECTION_STATUS === undefined) return "It has no status.";
  const figure = heldFigure(values.VALUE ?? "");
  if (!figure.ok) return `Its amount ${figure.problem}.`;
  const status = word(values.COLLECTION_STATUS);
  const said = IN_OUTPUT.get(status) ?? "unclear";
  const reason = said === "unclear" ? status : word(values.COLLECTION_REASON);
  return { ...named, amountCents: figure.cents, said, reason, settlementReference: values.SETTLEMENT_REFERENCE };
}

const PLACES = new Map<string, "headings" | "title" | "total">([
  ["RECORD_TYPE", "headings"],
  ["P", "title"],
  ["H", "title"],
  ["T", "total"],
]);

/** Stitch's REPLY, in each of its four forms, and its OUTPUT. All are read by their headings. */
export const resultsImport: OwnFormat<ResultRow> = {
  read(tables, answers) {
    const records = readRecords(tables);
    if (records instanceof Refusal) return records;
    if (records.some(({ values }) => word(values.FILE_TYPE) === "COLLECTION"))
      return unreadable(
        "This is the collection file, which goes to Stitch. Upload the REPLY or OUTPUT that comes back.",
      );

    const faults = records.filter(
      ({ type, values }) => /^[PHT]$/.test(type) && word(values.STATUS ?? "SUCCESS") !== "SUCCESS",
    );
    const sorted: Rows<ResultRow> = { rows: [], problems: [], left_out: [], other_rows: [], mends: [] };
    const byOwner = new Set(answers.left_out);
    for (const record of records) {
      const { row, type, cells, values } = record;
      const result = type === "D" && (byOwner.has(row) ? "You left it out." : readResult(record, faults.length > 0));
      if (result === false) sorted.other_rows.push(otherRow(row, PLACES.get(type) ?? "note", cells));
      else if (typeof result !== "string") sorted.rows.push({ row, ...result });
      else sorted.left_out.push({ row, name: values.CONTRACT_REFERENCE ?? "", amount_zar: null, why: result });
    }
    const reasons = [...new Set(faults.map(reasonOfReply))].slice(0, 3).join(", ");
    const fault = `Stitch found fault with the file itself (${reasons}). Its other lines may or may not run: ask Stitch, or wait for its OUTPUT.`;
    return { sorted, notes: faults.length > 0 ? [fault] : [] };
  },
};
