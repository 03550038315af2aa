import { bankLabel } from "../../../core/banks.ts";
import type { BatchLine } from "../../../core/operations/payouts.ts";
import { describePayee, nameKey } from "../../../core/payee.ts";
import type { ReasonCode } from "../../../core/reason-codes.ts";
import type { Problem } from "../../../core/refusal.ts";
import type { Context } from "../context.ts";
import {
  accountDigest,
  factsOfNewPayee,
  findPayee,
  outlinePayee,
  type PayeeFacts,
  payeesWith,
} from "../payees/store.ts";
import type { Payee } from "../schema.ts";

// Whom each line of a run means. Nothing is guessed: what could be two payees is a problem.

export interface Recipient {
  payee: PayeeFacts;
  /** For one that the run adds: the first line that names it. */
  newIn?: NumberedLine;
  warnings: string[];
}

export interface NumberedLine {
  row: number;
  line: BatchLine;
}

export type CodedProblem = Problem & { code: ReasonCode };

export function findRecipients(context: Context, lines: NumberedLine[]): (Recipient | CodedProblem)[] {
  const withAccount = (digest: string): Payee[] =>
    payeesWith(context, "accountDigest", digest).filter(({ status }) => status !== "erased");
  const named = (key: string, wanted: Payee["status"]): Payee[] =>
    payeesWith(context, "nameKey", key).filter(({ status }) => status === wanted);
  const added = new Map<string, Recipient>();

  function byItsAccount(numbered: NumberedLine, account_number: string): Recipient | CodedProblem {
    const { row, line } = numbered;
    const digest = accountDigest(context, account_number);
    const inRun = added.get(digest);
    const candidates: PayeeFacts[] = inRun ? [inRun.payee] : withAccount(digest);
    const exact = candidates.filter(({ accountLength }) => accountLength === account_number.length);
    const usable = exact.filter(({ status = "active" }) => status === "active");
    const payee =
      usable.findLast(({ name }) => nameKey(name) === nameKey(line.name ?? "")) ?? usable.at(-1) ?? exact.at(-1);
    if (payee) return agreeing(numbered, payee, inRun?.newIn);

    const [near] = candidates;
    if (near) {
      const how =
        near.accountLength > account_number.length ? "has lost a leading zero" : "has a leading zero too many";
      return problem(
        row,
        "account_number",
        `${how}, going by the ${near.accountLength} digits of ${describePayee(outlinePayee(near))}`,
      );
    }
    const { name, bank } = line;
    if (!name || !bank) return problem(row, name ? "bank" : "name", "is required for an account that is not a payee's");
    const recipient = {
      payee: factsOfNewPayee(context, { name, bank, account_number }),
      newIn: numbered,
      warnings: [],
    };
    added.set(digest, recipient);
    return recipient;
  }

  function byItsId(numbered: NumberedLine, payeeId: string): Recipient | CodedProblem {
    const { row, line } = numbered;
    const payee = findPayee(context, payeeId);
    if (!payee) return problem(row, "payee_id", "names no payee", "NOT_FOUND");
    const isOther =
      line.account_number !== undefined && accountDigest(context, line.account_number) !== payee.accountDigest;
    return isOther ? problem(row, "account_number", "is not this payee's") : agreeing(numbered, payee);
  }

  function byItsName(numbered: NumberedLine): Recipient | CodedProblem {
    const key = nameKey(numbered.line.name ?? "");
    const [payee, ...more] = named(key, "active");
    const hasNewAccount = addedByName.has(key);
    if (payee && more.length === 0 && !hasNewAccount) return agreeing(numbered, payee);
    const why = payee || hasNewAccount ? "this name has more than one account" : "no active payee has this name";
    return problem(numbered.row, "account_number", `is required: ${why}`);
  }

  // Names come last, when it is known which of them the run gives another account.
  const unlessNamed = lines.map((each) => {
    const { payee_id, account_number } = each.line;
    if (payee_id !== undefined) return byItsId(each, payee_id);
    return account_number === undefined ? each : byItsAccount(each, account_number);
  });
  const addedByName = Map.groupBy(added.values(), ({ payee }) => nameKey(payee.name));
  const recipients = unlessNamed.map((each) => ("line" in each ? byItsName(each) : each));

  const paidIds = new Set(recipients.map((each) => ("payee" in each ? each.payee.id : undefined)));
  for (const [key, [first, second]] of addedByName) {
    const active = named(key, "active");
    // A payee is often disabled just because its details are in doubt.
    const [old, another] = active.length > 0 ? active : named(key, "disabled");
    if (!first || second || !old || another || paidIds.has(old.id)) continue;
    Object.assign(first.payee, { replacesId: old.id, isRecurring: old.isRecurring });
  }
  return recipients;
}

function agreeing({ row, line }: NumberedLine, payee: PayeeFacts, newIn?: NumberedLine): Recipient | CodedProblem {
  const { status = "active" } = payee;
  const column = line.payee_id === undefined ? "account_number" : "payee_id";
  if (status !== "active") return problem(row, column, `belongs to a payee who was ${status}`, "PAYEE_NOT_ACTIVE");
  if (line.bank && line.bank !== payee.bank)
    return problem(row, "bank", `is not this account's, which is ${bankLabel(payee.bank)}`);
  const isOtherName = line.name !== undefined && nameKey(line.name) !== nameKey(payee.name);
  return {
    payee,
    newIn,
    warnings: isOtherName ? ["The line gives another name than the one that this account has."] : [],
  };
}

export function problem(
  row: number,
  column: string,
  message: string,
  code: ReasonCode = "INVALID_ARGUMENT",
): CodedProblem {
  return { row, column, message, code };
}
