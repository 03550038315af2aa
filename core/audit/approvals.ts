import { defaultPolicy, loosens, readStoredPolicy } from "../policy/policy.ts";
import type { ReadEntry } from "./format.ts";
import { OpenIntents, type ProvenApproval } from "./open-intents.ts";
import { People } from "./people.ts";
import { Signatures } from "./signatures.ts";
import type { StandingTotal } from "./standing.ts";

export type { ProvenApproval };

const ABOUT_THE_SIGNER = new Set<unknown>(["invite_own_passkey", "remove_own_passkey"]);
const REDONE_AFTER_A_RESTORE = new Set<unknown>([
  "operator_removed",
  "passkey_removed",
  "payee_erased",
  "customer_erased",
]);

export interface RestoreInChain {
  seq: number;
  at: string;
  /** Those whose own entries, and so whose approvals, it lost. */
  sends: number;
}

/**
 * Follows a chain whose hashes have been checked, and proves each approval and change from its passkey signature.
 * It remembers only the policy, people, open intents, one amount for each request that billed invoices, and the latest signatures and sends under standing approvals.
 */
export class ApprovalVerifier {
  readonly restores: RestoreInChain[] = [];
  #isProduction = false;
  #policy = defaultPolicy("production");
  readonly #people = new People();
  readonly #signatures = new Signatures(this.#people);
  readonly #intents: OpenIntents;

  constructor(onApproval: (approval: ProvenApproval) => void) {
    this.#intents = new OpenIntents(this.#people, onApproval);
  }

  /** Returns the problem, if there is one. */
  async add(entry: ReadEntry): Promise<string | undefined> {
    if (entry.seq === 1) this.#isProduction = entry.environment === "production";
    const unchecked = entry.type === "change_signed" ? "has a signature, which only production's chain can" : undefined;
    const problem = this.#isProduction ? await this.#follow(entry) : unchecked;
    return problem && `entry ${String(entry.seq)} ${problem}`;
  }

  /** Passes on the approvals that are still unused, and says what was sent with none. */
  finish(): StandingTotal[] {
    this.#intents.finish();
    return this.#intents.standing.totals;
  }

  async #follow(entry: ReadEntry): Promise<string | undefined> {
    const holdsPolicy = entry.type === "policy_changed" || entry.seq === 1;
    const policy = holdsPolicy ? readStoredPolicy(entry.policy, "production") : this.#policy;
    if (!policy) return "does not hold a policy";
    const isLooser = holdsPolicy && loosens(this.#policy, policy);
    if (isLooser && entry.type !== "policy_changed") return "begins with a looser policy than a new Ledger has";
    this.#policy = policy;
    const wasRestoring = this.#intents.isRestoring;
    this.#intents.isRestoring = (wasRestoring && policy.frozen) || entry.type === "ledger_restored";
    if (entry.type === "ledger_restored")
      this.restores.push({ seq: Number(entry.seq), at: String(entry.at), sends: 0 });
    const restore = this.restores.at(-1);
    if (restore && entry.type === "intent_recalled" && entry.state === "unknown") restore.sends++;

    const signing = this.#signatures.signingOf(entry, holdsPolicy ? !isLooser : this.#isNobodysDecision(entry));
    if (typeof signing === "string") return signing;
    if (entry.type === "change_signed") {
      const signed = await this.#signatures.add(entry, policy);
      return typeof signed === "string" ? signed : this.#intents.checkProposalsOf(signed);
    }
    if (/^(?:intent_|approval_)/.test(String(entry.type)))
      return this.#intents.follow(entry, policy, this.#signatures.last);
    return this.#people.follow(entry, ABOUT_THE_SIGNER.has(signing?.action) ? signing?.signer : undefined);
  }

  /** A rail's own outcome, a passkey that has already gone with its holder, or a removal whose signature a restore lost. */
  #isNobodysDecision({ type, actor, signed_seq, passkey_id }: ReadEntry): boolean {
    if (this.#intents.isRestoring && actor === "system" && REDONE_AFTER_A_RESTORE.has(type)) return true;
    if (type === "passkey_removed") return this.#people.holderOf(passkey_id) === undefined;
    return String(type).startsWith("intent_") && !String(actor).startsWith("operator:") && signed_seq === undefined;
  }
}
