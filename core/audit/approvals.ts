import * as z from "zod";
import { DAY_MS } from "../calendar.ts";
import { CLOSED_STATES, preview, recipientOf } from "../intent.ts";
import { parseRands, toCents, toRands } from "../money.ts";
import { loosens, type Policy, policy, STANDING_APPROVAL } from "../policy.ts";
import { actorOf } from "../roles.ts";
import { SETUP_INVITATION } from "./entry.ts";
import { assertion, challengeOf, checkAssertion, type SignedIntent, type Statement, statement } from "./statement.ts";

export interface ProvenApproval extends Omit<SignedIntent, "proposal_hash"> {
  seq: number;
  at: string;
  operator_id: string;
  name: string;
  passkey_id: string;
}

type Entry = Record<string, unknown>;

const enrolment = z.object({
  operator_id: z.string(),
  name: z.string(),
  role: z.string(),
  passkey_id: z.string(),
  passkey_key: z.string(),
  origin: z.url(),
});
type Enrolment = z.infer<typeof enrolment>;

const signing = z.object({ statement, assertion });
const ENDED_STATES = new Set<unknown>([...CLOSED_STATES, "executed", "failed"]);
const APPROVING_ACTIONS = new Set(["approve_intents", "grant_allowance"]);
const MONEY_OUT = new Set<unknown>(["initiate_refund", "create_payout", "create_payout_batch"]);

// The Ledger takes a statement only in the minutes before its expiry, so an honest chain has them in order of
// expiry, give or take those minutes and a clock that steps back. A day allows for far more than both.
const MOST_OUT_OF_ORDER_MS = DAY_MS;

interface OpenIntent {
  proposal: Entry;
  approvers: Set<unknown>;
  isApproved: boolean;
}

/**
 * Follows a chain whose hashes have been checked, and proves each approval from its passkey signature.
 * It remembers only the policy, passkeys, unused invitations, open intents and the last day's challenges.
 * `add` returns the problem, if there is one.
 */
export class ApprovalVerifier {
  #isProduction = false;
  #policy: Policy | undefined;
  #lastSigning: { seq: number; action: string; signer: Enrolment; intents: Map<unknown, SignedIntent> } | undefined;
  readonly #passkeys = new Map<unknown, Enrolment>();
  readonly #invitations = new Map<unknown, Entry>();
  /** Expiries by challenge, in the chain's order. */
  readonly #challenges = new Map<string, number>();
  #forgetsBeforeMs = -Infinity;
  readonly #open = new Map<unknown, OpenIntent>();

  constructor(private readonly onApproval: (approval: ProvenApproval) => void) {}

  async add(entry: Entry): Promise<string | undefined> {
    if (entry.seq === 1) this.#isProduction = entry.environment === "production";
    if (!this.#isProduction) return undefined;
    const problem = entry.type === "change_signed" ? await this.#addSigning(entry) : this.#follow(entry);
    return problem && `entry ${String(entry.seq)} ${problem}`;
  }

  async #addSigning(entry: Entry): Promise<string | undefined> {
    const parsed = signing.safeParse(entry).data;
    const signer = this.#passkeys.get(parsed?.assertion.passkey_id);
    if (!parsed || !signer) return "is not signed by an enrolled passkey";
    const named = parsed.statement.signer;
    if (named?.operator_id !== signer.operator_id || entry.actor !== actorOf({ id: signer.operator_id })) {
      return "names another person than the passkey's holder";
    }
    const passkey = { publicKey: signer.passkey_key, origin: signer.origin, counter: 0 };
    if (!(await checkAssertion(parsed.statement, parsed.assertion, passkey))) return "has no valid passkey signature";
    const reuse = this.#spend(parsed.statement);
    if (reuse) return reuse;

    const { action, intents: signedIntents = [] } = parsed.statement;
    const intents = new Map(APPROVING_ACTIONS.has(action) ? signedIntents.map((each) => [each.intent_id, each]) : []);
    this.#lastSigning = { seq: Number(entry.seq), action, signer: { ...signer, name: named.name }, intents };
    return undefined;
  }

  /** A repeat is either remembered or refused as too old. Both go by signed expiries, since a forger chooses each `at`. */
  #spend(signed: Statement): string | undefined {
    const [challenge, expiresAtMs] = [challengeOf(signed), Date.parse(signed.expires_at)];
    if (this.#challenges.has(challenge)) return "repeats an earlier signature";
    if (Number.isNaN(expiresAtMs) || expiresAtMs < this.#forgetsBeforeMs) return "has a signature that had expired";

    this.#challenges.set(challenge, expiresAtMs);
    this.#forgetsBeforeMs = Math.max(this.#forgetsBeforeMs, expiresAtMs - MOST_OUT_OF_ORDER_MS);
    for (const [oldest, atMs] of this.#challenges) {
      if (atMs >= this.#forgetsBeforeMs) break;
      this.#challenges.delete(oldest);
    }
    return undefined;
  }

  /** Who signed for this change, which is written straight after its signature. */
  #signerOf(entry: Entry, action: string): Enrolment | undefined {
    const last = this.#lastSigning;
    return last?.action === action && last.seq + 1 === entry.seq ? last.signer : undefined;
  }

  #follow(entry: Entry): string | undefined {
    if (entry.type === "operator_invited") {
      const isOwn = this.#signerOf(entry, "invite_own_passkey");
      const isSigned = isOwn
        ? isOwn.operator_id === entry.operator_id && isOwn.role === entry.role
        : this.#signerOf(entry, "invite_operator")?.role === "owner";
      if (!isSigned) return "invites someone with no signature";
      this.#invitations.set(entry.invitation_id, entry);
    }
    if (entry.type === "passkey_added") return this.#addPasskey(entry);
    if (entry.type === "passkey_removed") this.#passkeys.delete(entry.passkey_id);
    if (entry.type === "policy_changed" || entry.seq === 1) {
      const [before, after] = [this.#policy, policy.safeParse(entry.policy).data];
      if (!after) return "does not hold a policy";
      this.#policy = after;
      const isSigned = this.#signerOf(entry, "patch_policy")?.role === "owner";
      if (before && loosens(before, after) && !isSigned) return "loosens the policy with no owner's signature";
    }
    return /^(?:intent_|approval_)/.test(String(entry.type)) ? this.#followIntent(entry) : undefined;
  }

  #addPasskey(entry: Entry): string | undefined {
    const enrolled = enrolment.safeParse(entry).data;
    if (!enrolled) return "does not describe a passkey";
    const invitation = this.#invitations.get(entry.invitation_id);
    const isInvited = invitation?.operator_id === enrolled.operator_id && invitation.role === enrolled.role;
    if (!isInvited && entry.invitation_id !== SETUP_INVITATION) return "enrols a passkey that nobody invited";
    this.#invitations.delete(entry.invitation_id);
    this.#passkeys.set(enrolled.passkey_id, enrolled);
    return undefined;
  }

  #followIntent(entry: Entry): string | undefined {
    if (entry.type === "intent_proposed") {
      if (this.#open.has(entry.batch_id)) return "adds a line to a run after its proposal";
      this.#open.set(entry.intent_id, { proposal: entry, approvers: new Set(), isApproved: false });
    }
    const intent = this.#open.get(entry.intent_id);
    // The rail's record can still overrule a settlement.
    if (!intent)
      return entry.type === "intent_executed" || entry.type === "intent_failed" ? undefined : "is about no open intent";
    if (entry.amount_zar !== intent.proposal.amount_zar) return "has another amount than its proposal";
    if (entry.type === "intent_executing" && !intent.isApproved) return "sends an intent that was not approved";

    const isApproval = entry.type === "intent_approved" || entry.type === "intent_part_approved";
    const problem = isApproval ? this.#approve(entry, intent) : undefined;
    if (isApproval || entry.type === "approval_withdrawn") intent.isApproved = entry.type === "intent_approved";
    if (ENDED_STATES.has(entry.state)) this.#open.delete(entry.intent_id);
    return problem;
  }

  #approve(entry: Entry, { proposal, approvers }: OpenIntent): string | undefined {
    const rules = this.#policy;
    const parsed = preview.safeParse(proposal.preview).data;
    const amount = parseRands(proposal.amount_zar);
    if (!rules || !parsed || !amount.ok) return "approves a proposal that has no preview";
    const exceeds = (limit: string | undefined): boolean => limit !== undefined && amount.cents > toCents(limit);

    if (entry.actor === STANDING_APPROVAL) {
      const rule = rules.standing_approvals.find(({ kind }) => kind === proposal.operation);
      const isNamed = rule?.payee_ids?.includes(parsed.payee?.payee_id ?? "") ?? true;
      return rule && isNamed && !exceeds(rule.max_amount_zar)
        ? undefined
        : "claims a standing approval that the policy does not have";
    }
    const signer = this.#lastSigning?.signer;
    if (!signer || this.#lastSigning?.seq !== entry.signed_seq) return "approves with no signature";
    if (signer.role === "auditor" || entry.actor !== actorOf({ id: signer.operator_id }))
      return "was not signed by its approver";

    // A line is signed through its run, whose proposal comes after it in the chain.
    const own = this.#lastSigning?.intents.get(entry.intent_id);
    const run = own ? undefined : this.#open.get(proposal.batch_id);
    const signed = own ?? this.#lastSigning?.intents.get(proposal.batch_id);
    const covered = run?.proposal ?? proposal;
    if (!signed) return "approves with no signature";
    if (signed.proposal_hash !== covered.hash || signed.amount_zar !== covered.amount_zar) {
      return "approves another proposal than the one that was signed";
    }
    for (const approver of run?.approvers ?? [entry.actor]) approvers.add(approver);
    const needsTwo = MONEY_OUT.has(proposal.operation) && exceeds(rules.two_approvers_above_zar);
    if (entry.type === "intent_approved" && needsTwo && approvers.size < 2)
      return "has one approver, where the policy asks for two";

    const { operator_id, name, passkey_id } = signer;
    const facts = {
      intent_id: String(entry.intent_id),
      operation: own?.operation ?? String(proposal.operation),
      amount_zar: toRands(amount.cents),
      to: own?.to ?? recipientOf(parsed),
    };
    this.onApproval({ seq: Number(entry.seq), at: String(entry.at), operator_id, name, passkey_id, ...facts });
    return undefined;
  }
}
