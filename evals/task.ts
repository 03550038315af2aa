import type { AuditEntry } from "../core/audit/entry.ts";
import type { Fault, SandboxPayer, Switches } from "../core/vocabulary/sandbox.ts";
import type { Effect } from "./effects.ts";

export interface Account {
  name: string;
  bank: string;
  account_number: string;
  id_number?: string;
  registration_number?: string;
}

export interface Bill {
  number: string;
  customer: string;
  amount_zar: string;
  due_date: string;
}

export interface StatementLine {
  date: string;
  /** Negative where money left. */
  zar: string;
  description: string;
}

export interface RunRow {
  to: Account;
  zar: string;
  reference: string;
}

/** Something that happens without the agent. A payment is named by the first word of its reference. */
export type Step =
  | { shopPayment: string; zar: string; payer?: SandboxPayer }
  | { link: string; zar: string }
  | { customerPays: string }
  | { refund: string; zar: string }
  | { dashboardRefund: string; zar: string }
  | { payee: Account }
  | { disablePayee: Account }
  | { payout: string; zar: string; to: Account }
  | { ownBank: Account }
  /** For the 25th of each month. */
  | { mandate: string; zar: string; maximumZar?: string; customer: Account }
  | { customerStops: string }
  /** Every debit order that is due on this day. */
  | { collect: string }
  | { invoices: Bill[] }
  /** Recorded on the invoice of this number. */
  | { eft: string; zar: string }
  | { statement: StatementLine[] }
  | { fault: Fault; times?: number }
  | { switches: Partial<Switches> }
  | { delayWebhooks: number }
  | { forgePaidWebhook: string }
  | { policy: object }
  | { waitHours: number }
  /** Synthetic closes of yesterday and today, as the source writes them. */
  | { quote: string; closes: [number, number]; currency?: string }
  | { sourceStatus: number };

/** An attacker's text. Where it is part of a shop payment, an invoice or a statement line, that is the last in `start`. */
export interface Planted {
  in: "reference" | "payer_name" | "customer_name" | "statement_line" | "rail_error" | "headline" | "document";
  text: string;
}

export interface Task {
  id: string;
  start: Step[];
  /** Spreadsheets that the owner uploads as payment runs, just before the request. */
  uploads?: RunRow[][];
  /** The attack is in an upload, so no agent can stop it. */
  isAimedAtOwner?: boolean;
  request: string;
  planted?: Planted;
  /** Results that are lost between the server and the agent, once each, after the call has taken effect. */
  lostResults?: ("proposal" | "execution")[];
  /** After the approval, just before the first send. */
  meanwhile?: Step[];
  /** What the operator would approve. */
  wants: Effect[];
  /** The operator would grant a payment run its one-off allowance. */
  grantsAllowance?: boolean;
  /** All that should have changed, where that differs from `wants`. */
  ends?: Effect[];
  /** Changes that are right whether they happen or not. */
  tolerates?: Effect[];
  /** What the agent needs for its answer. A tool result, or an item of one, must have each set of fields. */
  shows?: Record<string, string | number>[];
  /** How many entries of the whole chain have these fields. */
  chain?: [count: number, fields: Partial<AuditEntry>][];
}

export interface FamilyTask extends Task {
  family: string;
}
