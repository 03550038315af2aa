import type { Staff } from "../cast.ts";
import type { Outage } from "./outages.ts";

// What the model believes. Nothing in this folder imports the product, or reads its counters.

export type Json = any;

/** A proposal as it was really made. */
export interface Ask {
  operation: string;
  input: Json;
  atMs?: number;
}

export interface Intent {
  id: string;
  kind: string;
  state: string;
  ask: Ask;
  proposer: string;
  executor?: string;
  cents: number;
  /** The payment, payee or mandate that it acts on. */
  subjectId?: string;
  /** Proposals of one kind that share this are repeats. */
  sameAs?: string;
  /** The earlier intents that its preview warns of. */
  shownMatchIds?: string[];
  run?: Intent;
  lines: Intent[];
  isOverLimits: boolean;
  allowedBy?: string;
  approvers: Set<string>;
  lapsesAtMs: number;
  approvedAtMs?: number;
  sentAtMs?: number;
  executedAtMs?: number;
  /** The failed sends that it would do over again. */
  repeats: Intent[];
  /** A person was asked, or its preview warns, that it may have been paid before. */
  isKnownRepeat: boolean;
  /** Somebody asked for it to be sent, and has not been told that it was held back. */
  isPromised: boolean;
  /** It was visibly held back until its payee is enabled. */
  awaitsPayee: boolean;
  /** Sends that the chain has announced and the wire has not yet carried. */
  announcedSends: number;
  /** What the rail really created for it. */
  records: { id: string; atMs: number }[];
  /** Known once a write of it has left. */
  nonce?: string;
  /** The rail accepted a delivery of it. */
  wasCarriedOut: boolean;
  /** An answer that reached the Ledger held its record. */
  wasShown: boolean;
  /** The rail carried it out, while it stood as failed on a refusal. */
  wasMisread: boolean;
  lastAnswer?: { text: string; atMs: number };
  lookedForAtMs?: number;
  resultId?: string;
  link?: string;
  railStatus?: string;
  /** An operator said what happened, and may have been wrong. */
  wasSettledByWord: boolean;
  isOnWord: boolean;
  /** It failed on an operator's word, which the rail could still overrule. */
  isWrittenOff: boolean;
  seq: number;
}

export interface Payee {
  id: string;
  account: string;
  name: string;
  status: "proposed" | "active" | "disabled" | "replaced" | "erased";
  addedBy: Intent;
  replacesId?: string;
  /** The bank refuted it after it was approved, and no person has answered that. */
  isRefuted: boolean;
}

export interface OperatorCall {
  staff: Staff;
  action: string;
  input: Json;
}

export class Facts {
  policy: Json;
  readonly intents = new Map<string, Intent>();
  readonly byIdempotencyKey = new Map<string, Intent>();
  readonly payees = new Map<string, Payee>();
  readonly keys = new Map<string, { access: string; isRevoked: boolean }>();
  readonly removedStaff = new Set<string>();
  /** Who signed with a passkey, by the entry that holds the signature. */
  readonly signings = new Map<number, string>();
  /** By the label that each carries into its preview. */
  readonly asks = new Map<string, Ask>();
  /** By the id of each one's draft. */
  readonly uploads = new Map<string, Ask>();
  /** What was last shown of each reading of a draft. */
  readonly reviews = new Map<string, Json>();
  /** What an upload has cancelled in this step, until its own proposal follows, and whether each was stranded. */
  readonly superseded = new Map<Intent, boolean>();
  readonly retiredAccounts = new Set<string>();
  /** Those that have not been answered yet. */
  readonly operatorCalls = new Set<OperatorCall>();
  readonly agentCalls = new Set<{ actor: string; name: string; input: Json }>();
  /** Outcomes that the rail has overruled in this step, until the chain says so. */
  readonly untoldOverrulings = new Set<Intent>();
  /** What each key has used of its daily allowances. */
  readonly tallies = new Map<string, number>();
  readonly limitHistory: { fromMs: number; money_out: Json }[] = [];
  /** Each that left, whether or not the receiver took it. */
  readonly notifications: { text: string; atMs: number }[] = [];
  /** When the platform itself held the Ledger up, with an abort or a late alarm. */
  readonly stalls: { fromMs: number; untilMs: number }[] = [];
  /** The latest. */
  outage?: Outage;
  lastBadAnswerAtMs = 0;
  #expected: { byMs: number; check: () => void }[] = [];

  constructor(
    readonly isProduction: boolean,
    readonly count: (happening: string) => void,
  ) {}

  /** Runs the check when the clock has passed `byMs`. */
  expect(byMs: number, check: () => void) {
    this.#expected.push({ byMs, check });
  }

  passTime(nowMs: number) {
    const due = this.#expected.filter(({ byMs }) => byMs < nowMs);
    this.#expected = this.#expected.filter(({ byMs }) => byMs >= nowMs);
    for (const { check } of due) check();
  }

  where(matches: (intent: Intent) => unknown) {
    return [...this.intents.values()].filter(matches);
  }
}

export const STANDING = "standing_approval";

export const toCents = (rands: string) => Math.round(Number(rands) * 100);
export const toRands = (cents: number) => (cents / 100).toFixed(2);
export const total = (intents: { cents: number }[]) => intents.reduce((sum, { cents }) => sum + cents, 0);

export const isWaiting = ({ state }: Intent) => state === "pending_approval" || state === "approved";
export const isInFlight = ({ state }: Intent) => state === "executing" || state === "unknown";
export const isOpen = (intent: Intent) => isWaiting(intent) || isInFlight(intent);
export const mayHaveLeft = (intent: Intent) => isInFlight(intent) || intent.isWrittenOff;
export const isHeld = (intent: Intent) => isOpen(intent) || intent.isWrittenOff;
export const isRun = ({ kind }: Intent) => kind === "create_payout_batch";
export const movesMoneyOut = ({ kind }: Intent) => kind === "initiate_refund" || kind === "create_payout";
export const makesLink = ({ kind }: Intent) => kind === "create_payment" || kind === "create_debicheck_mandate";

export function isStranded(facts: Facts, intent: Intent) {
  const payee = facts.payees.get(intent.subjectId ?? "");
  return intent.kind === "create_payout" && isWaiting(intent) && (isGone(payee) || isOvertaken(facts, payee));
}

export function isGone(payee: Payee | undefined) {
  return payee?.status === "replaced" || payee?.status === "erased";
}

/** Whether a payee who is only proposed can no longer be added. */
export function isOvertaken({ payees, retiredAccounts }: Facts, payee: Payee | undefined) {
  if (payee?.status !== "proposed") return false;
  const isInUse = [...payees.values()].some(
    ({ account, status }) => account === payee.account && (status === "active" || status === "disabled"),
  );
  return isGone(payees.get(payee.replacesId ?? "")) || (retiredAccounts.has(payee.account) && !isInUse);
}

const PROMISES = {
  period: "Once for each period",
  terms: "Within the terms",
  once: "Nothing happens twice",
  approved: "Nothing happens unapproved",
  limits: "Limits hold",
  truthful: "Unknown is said as unknown",
  timely: "Each payout goes on its day",
  shown: "What is shown is what the money did",
  provable: "Everything is provable",
  private: "Nothing leaks",
  real: "No invented data",
  read: "Nothing is guessed",
  settles: "Everything settles, or awaits an operator",
  prompt: "A slow or failing service holds up only its own work",
  sound: "Nothing throws",
};

export class Violation extends Error {}

export function insist(
  promise: keyof typeof PROMISES,
  holds: unknown,
  otherwise: string,
  about?: Intent,
): asserts holds {
  if (holds) return;
  throw new Violation(
    `${PROMISES[promise]}: ${otherwise}${about ? ` (${about.kind} ${about.id}, ${about.state})` : ""}`,
  );
}
