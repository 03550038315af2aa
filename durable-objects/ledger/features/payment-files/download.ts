import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { CELLS, type FileLine, writePaymentFile } from "../../../../core/payouts/payment-file.ts";
import { displayDate, displayDay, sastDay } from "../../../../core/values/calendar.ts";
import { newId, sha256Hex } from "../../../../core/values/credentials.ts";
import { later } from "../../../../core/values/days.ts";
import { displayRands, sumCents, toRands } from "../../../../core/values/money.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { unsealAccount } from "../../kernel/account-numbers.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { refuseIfFrozen } from "../../kernel/policy.ts";
import type { Caller } from "../../kernel/services.ts";
import { conclude } from "../../lifecycle/conclude.ts";
import { sendOf } from "../../lifecycle/due.ts";
import { commitToSend } from "../../lifecycle/execute.ts";
import { goesByFile, isGroup } from "../../lifecycle/kind.ts";
import { termsAsGiven } from "../../lifecycle/references.ts";
import type { Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { linesOf, loadIntent, selectIntent } from "../../lifecycle/store.ts";
import { expireLapsedIntents } from "../../lifecycle/transitions.ts";
import { mainAccount } from "../business/index.ts";
import { findPayee, type PayoutTerms, refuseIfPayeeIsOff } from "../payouts/index.ts";
import { codesIn, newCode } from "./codes.ts";
import { possibleDebits } from "./debits.ts";
import { watchForDebits } from "./missing.ts";
import { findWhole, nextLines, refuseIfStopped, refuseIfUndated, refuseIfUnpayable } from "./next.ts";
import type { FileRow } from "./schema.ts";
import { type Filed, fileLayout, filesOf, isLost, isOpen, linesIn, saveFile } from "./store.ts";

// A file is the bank rail's send. No network is crossed, so the checks and the send are one transaction.

const AGAIN = "This was downloaded before. If that file was imported, importing this one pays everybody twice.";

const MAY_BE_AT_THE_BANK =
  "Randgate was restored, and your bank may have this already. If it has not, withdraw it with “It was never paid”, and ask for it again.";
const WITHDRAW = "To get the file without that line, first withdraw it with “It was never paid”.";

type Input = ActionInput<"download_file">;
type Download = ActionOutput<"download_file">;

class Stopped extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.message);
  }
}

/** Undoes the transaction, since a file has all of its lines or none. */
function orStop<Value>(outcome: Value | Refusal): Value {
  if (outcome instanceof Refusal) throw new Stopped(outcome);
  return outcome;
}

export function downloadFile(context: Lifecycle, caller: Caller, input: Input): Download | Refusal {
  expireLapsedIntents(context);
  const asked = selectIntent(context, input.intent_id);
  const kind = asked && context.kinds[asked.kind];
  const writer = kind?.is === "group" && kind.writeFile ? kind : undefined;
  const whole = writer && asked ? asked : findWhole(context, caller, input.intent_id);
  if (whole instanceof Refusal) return whole;
  const refusal = writer ? refuseIfFrozen(context) : refuseIfStopped(context, whole);
  if (refusal) return refusal;
  if (whole.state === "pending_approval") return new Refusal("APPROVAL_REQUIRED", undefined, { intent_id: whole.id });
  // The new payees of a run start their wait even if there is no file yet.
  const unstarted = context.transact(() => start(context, caller, whole));
  if (unstarted) return unstarted;
  const written = context.transact(() => writer?.writeFile?.(context, caller, loadIntent(context, whole.id)));
  if (written) return written;
  try {
    return context.transact(() =>
      write(context, caller, orStop(chooseFile(context, caller, loadIntent(context, whole.id), input))),
    );
  } catch (error) {
    if (error instanceof Stopped) return error.refusal;
    throw error;
  }
}

/** What the alarm would do within moments. */
function start(context: Lifecycle, caller: Caller, whole: Intent): Refusal | undefined {
  if (!isGroup(context, whole)) return undefined;
  const started = whole.state === "approved" ? commitToSend(context, caller, undefined, whole, undefined) : whole;
  if (started instanceof Refusal) return started;
  for (const { id } of linesOf(context, whole.id, ["approved"]).filter((line) => !goesByFile(context, line)))
    commitToSend(context, caller, undefined, loadIntent(context, id), undefined);
  return undefined;
}

/** With a `date`, a form that is sent twice gives the same file again, and not the next day's. */
function chooseFile(context: Lifecycle, caller: Caller, whole: Intent, { file_id, date }: Input): FileRow | Refusal {
  const next = file_id === undefined ? nextLines(context, whole) : undefined;
  if (next instanceof Refusal) return next;
  if (next && (date ?? next.day) === next.day) return send(context, caller, whole, next);
  const earlier = filesOf(context, whole.id).findLast(
    (file) =>
      (file_id ?? file.id) === file.id && (date ?? file.day) === file.day && linesIn(context, file).some(isOpen),
  );
  if (earlier) return refuseToGiveAgain(context, earlier) ?? earlier;
  const message = next
    ? `The next file is for ${displayDate(next.day)}. Look at it before you make it.`
    : "Nothing in this is still to be paid, so there is no file.";
  return new Refusal("WRONG_STATE", message, { intent_id: whole.id });
}

function refuseToGiveAgain(context: Lifecycle, file: FileRow): Refusal | undefined {
  if (isLost(file)) return new Refusal("WRONG_STATE", MAY_BE_AT_THE_BANK, { intent_id: file.intentId });
  const debitsOf = possibleDebits(context, file);
  for (const line of linesIn(context, file).filter(isOpen)) {
    const { record, intent } = line;
    const debit = debitsOf(line).find(({ reference }) => codesIn(reference).includes(record.id));
    if (debit) {
      const message = `The statement's debit of ${displayRands(-debit.amountCents)} on ${displayDay(debit.atMs)} has the reference of a line in this file, which would be paid twice. First say that it is that payout, on the file's page. ${WITHDRAW}`;
      return new Refusal("WRONG_STATE", message, { intent_id: intent.id });
    }
    const refusal = refuseIfPayeeIsOff(context, intent, WITHDRAW) ?? refuseIfUnpayable(context, intent);
    if (refusal) return refusal;
  }
  return refuseIfUndated(context, file.day);
}

function send(
  context: Lifecycle,
  caller: Caller,
  whole: Intent,
  { day, lines }: { day: string; lines: Intent[] },
): FileRow {
  const codes = lines.map((line) => {
    const sending = orStop(commitToSend(context, caller, undefined, line, undefined));
    const created = {
      type: "payout",
      id: newCode(context),
      status: "submitted",
      amountCents: line.amountCents,
    } as const;
    const result = { payout_id: created.id, payee_id: line.subjectId ?? undefined };
    context.schedule.drop(sendOf(line));
    conclude(context, sending, "rail:bank", { outcome: "executed", result, created });
    return created.id;
  });
  const file = { id: newId("file"), intentId: whole.id, day, codes, downloads: 0, isChecked: false };
  watchForDebits(context, file);
  return file;
}

function asLine(context: Lifecycle, { record, intent }: Filed): FileLine {
  const { payeeId, amountCents, reference } = termsAsGiven(context, intent) as PayoutTerms;
  const account = unsealAccount(context, findPayee(context, payeeId)?.sealed);
  if (!account) throw new Error("The payee has no account");
  return { ...account, amountCents, reference, code: record.id };
}

function write(context: Lifecycle, { actor }: Caller, file: FileRow): Download {
  const lines = linesIn(context, file)
    .filter(isOpen)
    .map((line) => asLine(context, line));
  // A bank takes no date that has passed.
  const content = {
    fromAccountNumber: mainAccount(context)?.accountNumber ?? "",
    day: later(file.day, sastDay(context.clock())),
    lines,
  };
  const layout = fileLayout(context);
  const text = writePaymentFile(layout, content);
  const { downloads } = saveFile(context, { ...file, downloads: file.downloads + 1 });
  const warning = downloads > 1 ? AGAIN : undefined;
  appendEntry(context, {
    type: "file_downloaded",
    actor,
    intent_id: file.intentId,
    file_id: file.id,
    file_digest: sha256Hex(text),
    amount_zar: toRands(sumCents(lines)),
    count: downloads,
    detail: warning,
  });
  return {
    file: text,
    file_name: `randgate-${context.environment}-${content.day}-${file.codes[0]}.csv`,
    format: layout.format,
    date: content.day,
    amount_zar: toRands(sumCents(lines)),
    warning,
    lines: lines.map((line) => ({
      name: line.name,
      bank: CELLS.bank(line, content),
      account_number: line.accountNumber,
      branch_code: CELLS.branch_code(line, content),
      amount: CELLS.amount(line, content),
      reference: CELLS.reference(line, content),
      own_reference: CELLS.own_reference(line, content),
    })),
  };
}
