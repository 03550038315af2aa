import { type Policy, STANDING_APPROVAL, type StandingApproval } from "../policy/policy.ts";
import { parseRands, toCents, toRands } from "../values/money.ts";
import { actorOf, hasAuthority } from "../values/roles.ts";
import { CLOSED_STATES, INTENT_KINDS, limitOf, preview, recipientOf } from "../vocabulary/intent.ts";
import { INVOICE_APPROVAL } from "../vocabulary/invoice.ts";
import type { ReadEntry } from "./format.ts";
import type { People } from "./people.ts";
import type { Signing } from "./signatures.ts";
import { StandingSends } from "./standing.ts";
import type { SignedIntent } from "./statement.ts";

export interface ProvenApproval extends Omit<SignedIntent, "proposal_hash"> {
  seq: number;
  at: string;
  operator_id: string;
  name: string;
  passkey_id: string;
  /** The person also asked for it to be sent. */
  and_send?: true;
  /** The entry that took it back before it was used. */
  withdrawn_seq?: number;
}

const ENDED_STATES = new Set<unknown>([...CLOSED_STATES, "executed", "failed"]);
const APPROVING_ACTIONS = new Set(["approve_intents", "grant_allowance"]);
const UNDER_AN_INVOICE = new Set<unknown>(["create_payment", "cancel_payment"]);
const MONEY_OUT = new Set<unknown>(INTENT_KINDS.filter((kind) => limitOf(kind) === "money_out"));

interface OpenIntent {
  proposal: ReadEntry;
  amountCents: number;
  payeeId: string;
  largestInvoiceCents?: number;
  to: string;
  stage: "pending" | "approved" | "approved_standing" | "sent";
  /** Those that stand, and have not been used. */
  approvals: ProvenApproval[];
  /** The owners who let it go outside the limits. */
  allowedBy: string[];
}

function standingRuleFor({ proposal, amountCents, payeeId }: OpenIntent, policy: Policy): StandingApproval | undefined {
  return policy.standing_approvals.find(
    ({ kind, max_amount_zar, payee_ids }) =>
      kind === proposal.operation && amountCents <= toCents(max_amount_zar) && (payee_ids?.includes(payeeId) ?? true),
  );
}
const NO_STANDING_RULE = "claims a standing approval that the policy does not have";

/**
 * Follows each intent from its proposal to its end. An approval is passed on once it has been used, withdrawn or
 * closed with its intent, or the chain has ended. Methods return the problem, if there is one.
 */
export class OpenIntents {
  readonly standing = new StandingSends();
  /** From a restore until its freeze is lifted. */
  isRestoring = false;
  readonly #open = new Map<unknown, OpenIntent>();
  /** The largest invoice of each request that billed some. */
  readonly #largestBilledCents = new Map<unknown, number>();

  constructor(
    private readonly people: People,
    private readonly onApproval: (approval: ProvenApproval) => void,
  ) {}

  checkProposalsOf({ intents }: Signing): string | undefined {
    const isAsProposed = ({ intent_id, proposal_hash, amount_zar }: SignedIntent): boolean => {
      const proposal = this.#open.get(intent_id)?.proposal;
      return !proposal || (proposal.hash === proposal_hash && proposal.amount_zar === amount_zar);
    };
    return [...intents.values()].every(isAsProposed) ? undefined : "signs another proposal than the one in the chain";
  }

  follow(entry: ReadEntry, policy: Policy, lastSigning: Signing | undefined): string | undefined {
    if (entry.type === "intent_proposed") return this.#propose(entry, lastSigning);
    if (entry.type === "intent_recalled") return this.#recall(entry);
    const isOutcome = entry.type === "intent_executed" || entry.type === "intent_failed";
    if (isOutcome) this.standing.end(entry);
    const intent = this.#open.get(entry.intent_id);
    // The rail's record can still overrule an outcome, and time can confirm one.
    if (!intent) return isOutcome ? undefined : "is about no open intent";
    if (entry.amount_zar !== intent.proposal.amount_zar) return "has another amount than its proposal";
    if (entry.type === "intent_executed" && intent.stage !== "sent") return "executes an intent that was not sent";

    if (entry.type === "intent_executing") return this.#send(entry, intent, policy);
    if (entry.type === "intent_approved" || entry.type === "intent_part_approved")
      return this.#approve(entry, intent, policy, lastSigning);
    if (entry.type === "approval_withdrawn") this.#withdraw(entry, intent);
    if (entry.type === "intent_executed" && intent.largestInvoiceCents !== undefined) {
      this.#largestBilledCents.set(entry.intent_id, intent.largestInvoiceCents);
    }
    if (ENDED_STATES.has(entry.state)) {
      this.#passOn(intent);
      this.#open.delete(entry.intent_id);
    }
    return undefined;
  }

  finish(): void {
    const unused = [...this.#open.values()].flatMap((intent) => intent.approvals.splice(0));
    for (const approval of unused.toSorted((a, b) => a.seq - b.seq)) this.onApproval(approval);
  }

  #passOn(intent: OpenIntent): void {
    for (const approval of intent.approvals.splice(0)) this.onApproval(approval);
  }

  #propose(proposal: ReadEntry, lastSigning: Signing | undefined): string | undefined {
    if (this.#open.has(proposal.batch_id)) return "adds a line to a run after its proposal";
    if (this.#open.has(proposal.intent_id) || lastSigning?.intents.has(proposal.intent_id))
      return "proposes an intent a second time";
    const [shown, amount] = [preview.safeParse(proposal.preview).data, parseRands(proposal.amount_zar)];
    if (!shown || !amount.ok) return "is a proposal with no preview";
    const largest = parseRands(shown.invoices?.largest_zar);
    this.#open.set(proposal.intent_id, {
      proposal,
      amountCents: amount.cents,
      payeeId: shown.payee?.payee_id ?? "",
      largestInvoiceCents: largest.ok && proposal.operation === "create_invoices" ? largest.cents : undefined,
      to: recipientOf(shown),
      stage: "pending",
      approvals: [],
      allowedBy: [],
    });
    return undefined;
  }

  /** Nothing proves that it was approved, so the verdict counts these. */
  #recall(entry: ReadEntry): string | undefined {
    if (!this.isRestoring) return "recalls an intent when there has been no restore";
    if (ENDED_STATES.has(entry.state)) return undefined;
    const problem = this.#open.has(entry.intent_id)
      ? undefined
      : this.#propose({ ...entry, batch_id: undefined }, undefined);
    const intent = this.#open.get(entry.intent_id);
    if (intent) intent.stage = "sent";
    return problem;
  }

  #send(entry: ReadEntry, intent: OpenIntent, policy: Policy): string | undefined {
    const { stage } = intent;
    if (stage === "pending") return "sends an intent that was not approved";
    intent.stage = "sent";
    this.#passOn(intent);
    if (stage !== "approved_standing") return undefined;
    const rule = standingRuleFor(intent, policy);
    return rule ? this.standing.add(entry, intent.amountCents, rule) : NO_STANDING_RULE;
  }

  /** A bank's refutation or a restore takes back every approval. Otherwise only a standing approval or a removed person's goes. */
  #withdraw(entry: ReadEntry, intent: OpenIntent): void {
    const stands = ({ operator_id }: ProvenApproval): boolean =>
      !this.isRestoring && !String(entry.actor).startsWith("rail:") && this.people.passkeysOf(operator_id).length > 0;
    for (const approval of intent.approvals.filter((each) => !stands(each)))
      this.onApproval({ ...approval, withdrawn_seq: Number(entry.seq) });
    intent.approvals = intent.approvals.filter(stands);
    intent.stage = "pending";
  }

  #approve(entry: ReadEntry, intent: OpenIntent, policy: Policy, signing: Signing | undefined): string | undefined {
    const isWhole = entry.type === "intent_approved";
    if (entry.actor === STANDING_APPROVAL) {
      intent.stage = isWhole ? "approved_standing" : "pending";
      return standingRuleFor(intent, policy) ? undefined : NO_STANDING_RULE;
    }
    if (entry.actor === INVOICE_APPROVAL) {
      intent.stage = isWhole ? "approved" : "pending";
      const isCovered =
        UNDER_AN_INVOICE.has(intent.proposal.operation) &&
        intent.amountCents <= (this.#largestBilledCents.get(entry.billed_by) ?? -1);
      return isCovered ? undefined : "claims the approval of an invoice that does not cover it";
    }
    if (!signing || signing.seq !== entry.signed_seq || !APPROVING_ACTIONS.has(signing.action))
      return "approves with no signature";
    const { operator_id, role } = signing.signer;
    if (!hasAuthority("production", role, "approve") || entry.actor !== actorOf({ id: operator_id }))
      return "was not signed by its approver";

    const run = this.#open.get(intent.proposal.batch_id);
    const signed = signing.intents.get(entry.intent_id);
    const problem = signed
      ? approveAsSigned(entry, intent, run, signing, signed)
      : approveWithRun(entry, intent, run, signing);
    if (problem) return problem;

    const above = policy.two_approvers_above_zar;
    const needsTwo = MONEY_OUT.has(intent.proposal.operation) && above && (run ?? intent).amountCents > toCents(above);
    if (isWhole && needsTwo && new Set(intent.approvals.map((each) => each.operator_id)).size < 2)
      return "has one approver, where the policy asks for two";
    intent.stage = isWhole ? "approved" : "pending";
    return undefined;
  }
}

function factsOf(
  entry: ReadEntry,
  { proposal, amountCents, to }: OpenIntent,
): Omit<ProvenApproval, "operator_id" | "name" | "passkey_id"> {
  return {
    seq: Number(entry.seq),
    at: String(entry.at),
    intent_id: String(entry.intent_id),
    operation: String(proposal.operation),
    amount_zar: toRands(amountCents),
    to,
  };
}

function approveAsSigned(
  entry: ReadEntry,
  intent: OpenIntent,
  run: OpenIntent | undefined,
  { action, signer, andSend }: Signing,
  { operation, to }: SignedIntent,
): string | undefined {
  const { operator_id, name, passkey_id, role } = signer;
  const grants = action === "grant_allowance" && hasAuthority("production", role, "own");
  if (grants) intent.allowedBy.push(operator_id);
  // An owner who approves again what they allowed earlier repeats the allowance.
  const mayAllow = [...intent.allowedBy, ...(run?.allowedBy ?? [])].includes(operator_id);
  const isAsSigned = entry.allowance_zar === undefined ? !grants : mayAllow && entry.allowance_zar === entry.amount_zar;
  if (!isAsSigned) return "has another allowance than the one that was signed";

  const person = { operator_id, name, passkey_id, ...(andSend && { and_send: andSend }) };
  intent.approvals.push({ ...factsOf(entry, intent), operation, to, ...person });
  return undefined;
}

/** A line is signed through its run, whose proposal comes after it in the chain, and has all the run's approvers. */
function approveWithRun(
  entry: ReadEntry,
  line: OpenIntent,
  run: OpenIntent | undefined,
  { intents, signer }: Signing,
): string | undefined {
  const hasApproved = (intent: OpenIntent, operatorId: string): boolean =>
    intent.approvals.some(({ operator_id }) => operator_id === operatorId);
  if (!run || !intents.has(run.proposal.intent_id) || !hasApproved(run, signer.operator_id))
    return "approves with no signature";
  if (entry.allowance_zar !== undefined) return "has another allowance than the one that was signed";
  for (const approval of run.approvals)
    if (!hasApproved(line, approval.operator_id)) line.approvals.push({ ...approval, ...factsOf(entry, line) });
  return undefined;
}
