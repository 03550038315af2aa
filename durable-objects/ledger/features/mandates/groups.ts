import type { InputOf } from "../../../../core/contract/tools/catalog.ts";
import type { NewMandate } from "../../../../core/contract/tools/mandates.ts";
import { sumCents, toRands } from "../../../../core/values/money.ts";
import { counted } from "../../../../core/values/text.ts";
import { type LeftOutRow, leftOutToShow, type Preview } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { assess, type Assessed } from "../../lifecycle/assess.ts";
import type { GroupKind, ProposalInput, Route } from "../../lifecycle/kind.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { SAME_ACCOUNT } from "./create-mandate.ts";
import { ON_MANDATE_RAIL } from "./rail.ts";

// One approval for a file's new mandates, or for its changes.

export type Change = Omit<InputOf<"amend_mandate">, "idempotency_key">;

export interface MembersInput extends ProposalInput {
  reference: string;
  lines: ({ row: number } & (NewMandate | Change))[];
  leftOut: LeftOutRow[];
}

/** The part of a group's preview that its lines and what it left out decide. No name may be among those. */
export function outlineOf(
  lines: Assessed[],
  leftOut: LeftOutRow[],
): Pick<Preview, "amount_zar" | "destination" | "left_out" | "left_out_count" | "warnings"> {
  const warned = lines.filter(({ row }) => row.preview.warnings.length > 0).length;
  return {
    amount_zar: toRands(sumCents(lines.map(({ row }) => row))),
    destination: "The business's own account",
    left_out: leftOutToShow(leftOut),
    left_out_count: leftOut.length || undefined,
    warnings: [
      ...(leftOut.length > 0 ? [`Left out: ${leftOut.length}. Each is listed with its reason.`] : []),
      ...(warned > 0 ? [`With warnings of their own: ${counted(warned, "line")}.`] : []),
    ],
  };
}

/** A line whose group has judged whether it repeats anything. */
export function assessLine(
  context: Lifecycle,
  connection: Route,
  kind: GroupKind["lineKind"],
  { row, ...line }: { row: number },
): Assessed | Refusal {
  const input = { ...line, idempotency_key: `row ${row}`, isRepeatJudged: true } as const;
  const assessed = assess(context, { connection, kind, input, facts: undefined });
  if (assessed instanceof Refusal)
    return new Refusal(assessed.code, `Row ${row}: ${assessed.message}`, assessed.details);
  return { ...assessed, row: { ...assessed.row, row } };
}

function membersGroup(
  lineKind: "create_debicheck_mandate" | "amend_mandate",
  summarise: (count: number) => string,
): GroupKind<MembersInput> {
  return {
    is: "group",
    ...ON_MANDATE_RAIL,
    lineKind,
    words: { noun: "list", unprepared: "", nothingDone: "None of its lines reached a customer." },

    plan(context, connection, input) {
      const [lines, accounts]: [Assessed[], Set<string>] = [[], new Set()];
      for (const line of input.lines) {
        const assessed = assessLine(context, connection, lineKind, line);
        if (assessed instanceof Refusal) return assessed;
        const account = "account_number" in line ? line.account_number.replace(/^0+/, "") : line.mandate_id;
        const { warnings } = assessed.row.preview;
        if (accounts.has(account) && !warnings.includes(SAME_ACCOUNT)) warnings.push(SAME_ACCOUNT);
        accounts.add(account);
        lines.push(assessed);
      }
      const preview = {
        summary: summarise(lines.length),
        reference: input.reference,
        ...outlineOf(lines, input.leftOut),
      };
      return { lines, preview, needsAllowance: false };
    },
  };
}

export const createMandates = membersGroup(
  "create_debicheck_mandate",
  (count) => `Ask ${counted(count, "customer")} to authorise a debit order`,
);
export const amendMandates = membersGroup("amend_mandate", (count) => `Change ${counted(count, "debit order")}`);
