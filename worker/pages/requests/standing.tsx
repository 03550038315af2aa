import type { FC } from "hono/jsx";
import {
  describePayDays,
  type IntentKindName,
  type IntentResult,
  isCollecting,
  isForLater,
  lineNounOf,
} from "../../../core/vocabulary/intent.ts";
import type { MoneyOutcome } from "../../../core/vocabulary/outcome.ts";
import { goesByFile, wasSent } from "../parts/intent-rows.tsx";
import { plainReason, timeOf } from "../parts/labels.tsx";
import { may, type View } from "../parts/visit.ts";

// Where a request stands, who has the next move, and by when.

const WAITS = {
  rail: "The payment provider is not answering, so sending has stopped. It goes on by itself when they are back.",
  payee: "A payee is disabled. What is to be paid to it goes as soon as you enable it, unless it has expired by then.",
};

const WHAT_SENDING_DOES: Partial<Record<IntentKindName, string>> = {
  create_payment: "“Approve and send” makes the link, which you then give to your customer.",
  cancel_payment: "“Approve and send” cancels the link.",
  create_invoices: "Randgate sends nothing to your customers: you give each their link.",
  record_payment: "Approve it only if you know that it is true. No money moves.",
  add_payee: "“Approve and send” adds this account. It pays nothing.",
  create_mandates: "“Approve and send” makes a link for each member, which you then give them. It collects nothing.",
};

const NOT_YET_FILED = new Set(["pending_approval", "approved", "scheduled", "cooling_off"]);

const SENDING_NOW = "Randgate is sending it now.";

export const EXPLANATIONS: Partial<Record<MoneyOutcome, string>> = {
  on_its_way: "The money is on its way, and has not arrived yet.",
  paused: "The payment provider has paused it. It goes on once the cause is put right.",
  unpaid: "Nobody has paid this link yet. Randgate does not send it to anyone: give it to your customer.",
  part_paid: "Only part of this was paid.",
  not_received:
    "The customer finished paying, but the payment provider says that the money never arrived. Do not hand over goods unless your bank statement shows it.",
  failed: "This did not go through.",
  returned: "The bank sent the money back, so this is not paid.",
  awaiting_customer: "The customer has yet to agree to it at their bank.",
};

function untilExpiry({ expires_at }: IntentResult, condition: string): string {
  return expires_at === null ? "" : ` It expires at ${timeOf(expires_at)} ${condition}.`;
}

function whatApprovingDoes(intent: IntentResult): string | undefined {
  const { operation, preview } = intent;
  if (isCollecting(operation)) return "Once it is approved, you get its file, and send it to Stitch.";
  if (goesByFile(intent)) return "Once it is approved, you pay it at your own bank.";
  if (preview.pay_on) return `Once approved, it leaves by itself ${describePayDays(preview)}.`;
  return preview.rail === "bank" ? "Approving adds this account. It pays nothing." : WHAT_SENDING_DOES[operation];
}

function whoApproves(view: View, intent: IntentResult): string {
  if (intent.state === "executing") return "What is left of it needs approval again. Each line waits on Home.";
  if (intent.approvals_needed === undefined) return "It is approved together with the request that it is part of.";
  const isHalfway = intent.approved_by.length > 0 && intent.approved_by.length < intent.approvals_needed;
  const who = isHalfway ? "It needs a second person's approval." : "Nothing happens until it is approved.";
  const hint = view.overview.policy.frozen || !may(view, "approve") ? undefined : whatApprovingDoes(intent);
  return [who + untilExpiry(intent, "if nobody decides"), intent.approvals_needed === 1 && hint]
    .filter(Boolean)
    .join(" ");
}

function whoSends(view: View, intent: IntentResult): string {
  const { sender, proposed_by, line, detail } = intent;
  const orExpires = untilExpiry(intent, "unless it is sent");
  if (view.overview.policy.frozen) {
    const who = sender === "agent" ? "the agent or you can send it" : "you have to send it";
    return `Nothing is sent while Randgate is frozen. Once an owner lifts the freeze, ${who}: it does not go by itself.${orExpires}`;
  }
  if (line && detail === undefined) return "It is sent together with the request that it is part of.";
  if (detail !== undefined || sender === undefined)
    return `It was held back, and does not go by itself: you have to send it.${orExpires}`;
  if (sender === "agent")
    return `The agent “${proposed_by.name}” sends it when it next looks, or you can send it now.${orExpires}`;
  const why =
    proposed_by.key_id === undefined ? "No agent will send this" : "The agent that asked for this may not send it";
  return `${why}, so you have to.${orExpires}`;
}

function whenItGoes(view: View, { operation, preview, waits_for, waits_until }: IntentResult): string {
  if (waits_for) return WAITS[waits_for];
  if (view.overview.policy.frozen)
    return "If Randgate is still frozen when this is due, it is held back until you send it.";
  if (isForLater(preview))
    return `Randgate sends it by itself ${describePayDays(preview)}. You can stop it until then.`;
  const [noun, at] = [lineNounOf(operation), waits_until && timeOf(waits_until)];
  if (noun) return `Randgate sends each ${noun} by itself.${at ? ` What is for a new account goes from ${at}.` : ""}`;
  return at ? `Randgate sends it by itself at ${at}, when the wait for a new account ends.` : SENDING_NOW;
}

function whatBecameOf({
  operation,
  outcome,
  state,
  paid_zar,
  needs_operator,
  waits_for,
  stranded,
}: IntentResult): string | undefined {
  if (outcome === "unknown") {
    const next = needs_operator ? "Look in their own dashboard, and record what you find." : "Randgate is finding out.";
    return `The payment provider gave no clear answer, so this may or may not have happened. Do not ask for it again. ${next}`;
  }
  if (outcome === "on_its_way" && state === "executing" && !waits_for) return SENDING_NOW;
  if (outcome === "stuck" && !stranded) return "The account that it is about has since been replaced or erased.";
  if (outcome === "done" && operation === "create_invoices")
    return "They are billed. Open one for the link to give its customer.";
  if (operation === "create_payout_batch" && (outcome === "part_paid" || outcome === "failed"))
    return `${EXPLANATIONS[outcome]} Open a line to pay it again, or upload the same file: what was paid is left out.`;
  if (operation === "create_debicheck_mandate" && outcome === "paused")
    return "The customer has stopped it at their bank.";
  if (operation === "amend_mandate" && outcome === "failed")
    return "The change did not go through, so the old terms hold.";
  if (operation === "create_mandates" && state === "executed")
    return "Each member's link and answer is under Debit orders. Randgate sends them nothing.";
  const movesNoMoney = paid_zar === undefined && (outcome === "on_its_way" || outcome === "paused");
  return movesNoMoney ? "The payment provider has it, and Randgate is following it." : EXPLANATIONS[outcome];
}

const OF_COLLECTIONS: Partial<Record<MoneyOutcome, string>> = {
  unknown: "Its file has been made, and no result that you have added says what became of all of it.",
  on_its_way: "Stitch has accepted it. Add its OUTPUT after the day, to see what was collected.",
  part_paid: "Not all of this was collected.",
  returned: "It was collected, and then taken back.",
};

function whatCollectingNeeds(intent: IntentResult): string | undefined {
  const { outcome } = intent;
  return outcome === "approved" || outcome === "scheduled"
    ? `Nothing is collected until you get its file and send it to Stitch.${untilExpiry(intent, "unless it is downloaded")}`
    : OF_COLLECTIONS[outcome];
}

/** Randgate moves nothing at the business's own bank. */
function whatTheFileNeeds(intent: IntentResult): string | undefined {
  const { outcome, preview, waits_until, progress } = intent;
  if (outcome === "on_its_way") {
    const isPartly = progress?.some((step) => NOT_YET_FILED.has(step.outcome));
    const lead = isPartly ? "Only part of this is in a file: the rest needs another." : "Its file has been downloaded.";
    return `${lead} It counts as paid once you add a bank statement that shows it.`;
  }
  if (outcome === "unknown")
    return "Randgate was restored, and cannot know whether you took this to your bank. It counts as paid once you add a bank statement that shows it.";
  if (outcome !== "approved" && outcome !== "scheduled") return undefined;
  const when = isForLater(preview)
    ? ` ${describePayDays(preview)}`
    : waits_until
      ? `, from ${timeOf(waits_until)}`
      : "";
  return `You pay this at your own bank${when}. Nothing moves until you get its file.${untilExpiry(intent, "unless it is downloaded")}`;
}

/** Nothing, where the outcome says it all. */
export function standingOf(view: View, intent: IntentResult): string | undefined {
  const { outcome, waits_for } = intent;
  if (outcome === "awaiting_approval") return whoApproves(view, intent);
  const ofFile =
    goesByFile(intent) && (isCollecting(intent.operation) ? whatCollectingNeeds : whatTheFileNeeds)(intent);
  if (ofFile) return ofFile;
  if (outcome === "approved") return whoSends(view, intent);
  if (outcome === "scheduled") return whenItGoes(view, intent);
  return waits_for ? [whatBecameOf(intent), WAITS[waits_for]].join(" ") : whatBecameOf(intent);
}

export function canSendNow(view: View, intent: IntentResult): boolean {
  const { outcome, line, detail } = intent;
  if (goesByFile(intent)) return false;
  const goesWithItsGroup = line !== undefined && detail === undefined;
  return outcome === "approved" && !goesWithItsGroup && may(view, "act") && !view.overview.policy.frozen;
}

export function hasFileToGet(view: View, intent: IntentResult): boolean {
  if (isCollecting(intent.operation) && wasSent(intent)) return true;
  return (
    goesByFile(intent) &&
    ["approved", "scheduled", "on_its_way", "unknown"].includes(intent.outcome) &&
    may(view, "act")
  );
}

/** Before its day, sending only books it. */
export function sendLabel({ waits_until, preview }: IntentResult): string {
  return waits_until && preview.pay_on ? "Send it on its day" : "Send now";
}

/** Why it failed, was held back or was rejected. The words may be a bank's or a person's. */
export const Detail: FC<{ of: { outcome?: MoneyOutcome; detail?: string } }> = ({ of: { outcome, detail } }) => (
  <>
    {detail !== undefined && (
      <span class="line">
        Reason given: <q>{outcome === "rejected" ? detail : plainReason(detail)}</q>
      </span>
    )}
  </>
);
