import { and, desc, eq, gt, lt, lte, sql, type SQL } from "drizzle-orm";
import type { ActionOutput } from "../../../../../core/contract/operator/actions.ts";
import type { InputOf, OutputOf } from "../../../../../core/contract/tools/catalog.ts";
import { retiredAmong } from "../../../../../core/payouts/rules/known.ts";
import { maskFreeText } from "../../../../../core/privacy/masking.ts";
import { isoTime } from "../../../../../core/values/calendar.ts";
import { nameKey, type PayeeDetail } from "../../../../../core/vocabulary/payee.ts";
import { Refusal } from "../../../../../core/vocabulary/refusal.ts";
import { unsealAccount } from "../../../kernel/account-numbers.ts";
import { kept } from "../../../kernel/kept.ts";
import { fillPage, openCursor, sealCursor } from "../../../kernel/paging.ts";
import { referencesAsGiven } from "../../../lifecycle/references.ts";
import type { Lifecycle } from "../../../lifecycle/services.ts";
import { selectIntent } from "../../../lifecycle/store.ts";
import { type Payee, payees } from "../schema.ts";
import {
  earlierPayees,
  findPayee,
  noSuchPayee,
  outlinePayee,
  payableFromMs,
  payeesWith,
  refuseIfCoolingOff,
  verificationOf,
} from "./store.ts";

export function showPayee(context: Lifecycle, payee: Payee): PayeeDetail {
  const isCoolingOff = payee.status === "active" && refuseIfCoolingOff(context, payee) !== undefined;
  return {
    ...outlinePayee(payee),
    payee_status: isCoolingOff ? "cooling_off" : payee.status,
    payable_from: isoTime(payableFromMs(context, payee.approvedAtMs)),
    recurring: payee.isRecurring,
    verification: verificationOf(context, payee.intentId),
    replaces: payee.replacesId ?? undefined,
    intent_id: payee.intentId,
  };
}

/** The newest first. */
function seqsNamed(context: Lifecycle, part: string): number[] {
  const { seq, name, nameKey: key } = payees;
  const names = kept(context, "payees", "names", () =>
    context.db.select({ seq, name, key }).from(payees).orderBy(desc(seq)).all(),
  );
  // By what is shown, since a number in a name may have become known as an account.
  return names
    .filter((each) => each.key.includes(part) && nameKey(maskFreeText(each.name, context.known)).includes(part))
    .map((each) => each.seq);
}

/** The newest first. */
export function listPayees(context: Lifecycle, input: InputOf<"list_payees">): OutputOf<"list_payees"> | Refusal {
  const after = openCursor(context, "payees", input.cursor);
  if (after instanceof Refusal) return after;
  const { status, name } = input;
  const payableIfApprovedByMs = context.clock() - payableFromMs(context, 0);
  // Most are active, so for those a plus sign keeps SQLite off the index, whose matches it would have to sort.
  const statusColumn = status === "active" ? sql`+${payees.status}` : sql`${payees.status}`;
  const which = and(
    after === undefined ? undefined : lt(payees.seq, Number(after)),
    status && eq(statusColumn, status === "cooling_off" ? "active" : status),
    status === "active" ? lte(payees.approvedAtMs, payableIfApprovedByMs) : undefined,
    status === "cooling_off" ? gt(payees.approvedAtMs, payableIfApprovedByMs) : undefined,
  );
  const read = (narrow?: SQL): Payee[] =>
    context.db
      .select()
      .from(payees)
      .where(and(narrow, which))
      .orderBy(desc(payees.seq))
      .limit(input.limit + 1)
      .all();
  const rows =
    name === undefined
      ? read()
      : seqsNamed(context, nameKey(name))
          .values()
          .filter((seq) => seq < Number(after ?? Infinity))
          .flatMap((seq) => read(eq(payees.seq, seq)))
          .take(input.limit + 1)
          .toArray();
  const { items, continueAfter } = fillPage(rows, input.limit, (payee) => showPayee(context, payee));
  return { items, next_cursor: continueAfter ? sealCursor(context, "payees", continueAfter.seq) : null };
}

export function getPayee(context: Lifecycle, { payee_id }: { payee_id: string }): ActionOutput<"get_payee"> | Refusal {
  const payee = findPayee(context, payee_id);
  if (!payee) return noSuchPayee();
  const earlier = earlierPayees(context, payee).map((each) => showPayee(context, each));
  const is_retired =
    payee.replacedById !== null &&
    retiredAmong(payeesWith(context, "accountDigest", payee.accountDigest)) !== undefined;
  return { ...showPayee(context, payee), earlier, replaced_by: payee.replacedById ?? undefined, is_retired };
}

export function revealAccounts(context: Lifecycle, { ids }: { ids: string[] }): ActionOutput<"reveal_accounts"> {
  const items = ids.map((id) => {
    const intent = selectIntent(context, id);
    const account = unsealAccount(context, intent?.sealed ?? findPayee(context, intent?.subjectId ?? id)?.sealed);
    return {
      id,
      account: account && {
        name: account.name,
        account_number: account.accountNumber,
        holder_number: account.idNumber ?? account.registrationNumber,
      },
      references: intent && referencesAsGiven(context, intent),
    };
  });
  return { items };
}
