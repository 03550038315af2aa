import type { DraftedRow, ImportDraft } from "../../../../core/contract/operator/imports.ts";
import type { NewMandate } from "../../../../core/contract/tools/mandates.ts";
import { type MandateField, mandateImport } from "../../../../core/mandates/mandate-import.ts";
import { maskFreeText, maskNumber } from "../../../../core/privacy/masking.ts";
import { displayAmount, toCents } from "../../../../core/values/money.ts";
import { counted, referenceKey } from "../../../../core/values/text.ts";
import {
  describeInstalment,
  earliestFirstCollection,
  type MandateStatus,
  MAX_MEMBERS_AT_ONCE,
  STANDS,
} from "../../../../core/vocabulary/mandate.ts";
import { readPolicy } from "../../kernel/policy.ts";
import { propose } from "../../lifecycle/propose.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import type { Importer } from "../imports/index.ts";
import { changesTo, refuseToAmend } from "./amend-mandate.ts";
import { holderOfContract } from "./create-mandate.ts";
import type { Change, MembersInput } from "./groups.ts";
import { findMandate } from "./store.ts";

type Row = { row: number } & NewMandate;

const NEW_NUMBER = "To ask again, give it a new contract number.";

/** The change that a row makes to the mandate with its contract number, or why it makes none. */
function changeBy(context: Lifecycle, row: Row, holder: Intent): Change | string {
  const mandate = findMandate(context, holder.recordId ?? "");
  if (!mandate) return holder.state === "failed" ? `Its mandate failed. ${NEW_NUMBER}` : "It is in an earlier request.";
  const { terms, record } = mandate;
  if (record.status === "pending" || record.status === "processing") return "The customer has been asked already.";
  if (record.status !== "granted") return `Its mandate ${STANDS[record.status as MandateStatus]}. ${NEW_NUMBER}`;
  const { bank, account_number } = terms.customer;
  if (bank !== row.bank || account_number !== maskNumber(row.account_number) || terms.frequency !== row.frequency)
    return "Its mandate has another account or frequency. End that one, and give this a new contract number.";
  const { instalment_zar, maximum_zar, collection_day } = row;
  const changes = changesTo(terms, { instalment_zar, maximum_zar, collection_day });
  if (Object.keys(changes).length === 0) return "It has a mandate on these terms.";
  return refuseToAmend(context, { mandateId: record.id, changes })?.message ?? { mandate_id: record.id, ...changes };
}

function problemIn(context: Lifecycle, row: Row, isNew: boolean): [MandateField, string] | undefined {
  const { reference, account_number, instalment_zar, maximum_zar, first_collection_date, first_collection_zar } = row;
  const limit = readPolicy(context).money_in.per_payment_zar;
  const earliest = earliestFirstCollection(context.clock());
  if ([instalment_zar, maximum_zar, first_collection_zar].some((rands = "0") => toCents(rands) > toCents(limit)))
    return ["instalment_zar", `An amount is above the limit of ${displayAmount(limit)} for one payment.`];
  if (!isNew) return undefined;
  if (maskFreeText(reference, context.known.including([account_number])) !== reference)
    return ["reference", "The contract number looks like an account, ID or phone number. Put letters before it."];
  return first_collection_date !== undefined && first_collection_date < earliest
    ? ["first_collection_date", `The first collection must be on ${earliest} or later.`]
    : undefined;
}

function drafted(row: Row, verb: string): DraftedRow {
  const { name, bank, account_number, instalment_zar, reference, maximum_zar, first_collection_zar } = row;
  const terms = [
    `${verb} ${describeInstalment(row)}`,
    maximum_zar && `at most ${displayAmount(maximum_zar)}`,
    first_collection_zar && `first ${displayAmount(first_collection_zar)} on ${row.first_collection_date}`,
  ];
  const becomes = terms.filter(Boolean).join(", ");
  return { row: row.row, name, bank, account_number, amount_zar: instalment_zar, reference, becomes };
}

/** A file's new members are asked for mandates. Once it has none, those whose terms differ are asked to change. */
export const mandateImporter: Importer<MandateField, NewMandate> = {
  kind: mandateImport,
  defaultName: "Members",

  judge(context, reviewed) {
    const [problems, left_out]: [ImportDraft["problems"], ImportDraft["left_out"]] = [[], []];
    const leaveOut = ({ row, name, instalment_zar }: Row, why: string, intent_id?: string): void =>
      void left_out.push({ row, name, amount_zar: instalment_zar, why, intent_id });
    const wanted: { row: Row; change?: Change }[] = [];
    const rowOfContract = new Map<string, number>();
    for (const row of reviewed.rows) {
      const [firstRow, holder] = [
        rowOfContract.get(referenceKey(row.reference)),
        holderOfContract(context, row.reference),
      ];
      rowOfContract.set(referenceKey(row.reference), firstRow ?? row.row);
      const [field, message] =
        firstRow === undefined
          ? (problemIn(context, row, !holder) ?? [])
          : (["reference", `The contract number is that of row ${firstRow} too.`] as const);
      const change = holder && changeBy(context, row, holder);
      if (field && message) {
        const text = String(row[field as keyof Row]);
        problems.push({ id: `cell.${row.row}.${field}`, row: row.row, field, name: row.name, text, message });
      } else if (typeof change === "string") leaveOut(row, change, holder?.id);
      else wanted.push({ row, change });
    }

    const areNew = wanted.some(({ change }) => !change);
    const taken: typeof wanted = [];
    for (const each of wanted) {
      if (areNew && each.change) leaveOut(each.row, "Its terms have changed. Upload the file again to ask for that.");
      else if (taken.length < MAX_MEMBERS_AT_ONCE) taken.push(each);
      else leaveOut(each.row, `One approval covers ${MAX_MEMBERS_AT_ONCE}. Upload the file again for the rest.`);
    }
    const lines = taken.map(({ row, change }) => (change ? { row: row.row, ...change } : row));
    return {
      questions: [],
      problems,
      rows: taken.map(({ row }) => drafted(row, areNew ? "Asked for" : "Changed to")),
      left_out,
      other_rows: [],
      consequences: [],
      summary:
        taken.length > 0 ? counted(taken.length, areNew ? "mandate" : "change") : "There is nothing new to ask for.",
      digest: JSON.stringify(taken.map(({ row, change }) => [row.row, change])),
      confirm(operator, { id, name, leftOut }) {
        // A reason from the reading of the file may quote a cell.
        const own = new Map(left_out.map(({ row, why }) => [row, why]));
        const unnamed = leftOut.map(({ row, intent_id }) => ({
          row,
          intent_id,
          why: own.get(row) ?? "It was left out in the review.",
        }));
        const input: MembersInput = { idempotency_key: id, reference: name, lines, leftOut: unnamed };
        return propose(context, operator, areNew ? "create_mandates" : "amend_mandates", input);
      },
    };
  },
};
