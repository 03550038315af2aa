import type { Toolset } from "../../core/values/access.ts";
import type { Proof, Statement } from "../../core/audit/statement.ts";
import type { OperationName } from "../../core/contract/tools/catalog.ts";
import type { ActionName, ActionOutput } from "../../core/contract/operator/actions.ts";
import type { RestoreProgress } from "../../core/deployment/backup.ts";
import type { PublicInvoice } from "../../core/vocabulary/invoice.ts";
import type { Refusal, RefusalResult, Result } from "../../core/vocabulary/refusal.ts";
import type { Remittance } from "../../core/vocabulary/remittance.ts";

import type { Person, Role } from "../../core/values/roles.ts";

export interface AgentCredential {
  key: string;
  /** Narrows the key for this connection. */
  toolsets?: Toolset[];
  /** Where the caller reached the Worker, for the links in results. */
  origin: string;
}

/** The Worker has checked the credential. The Ledger decides what it may do, and checks any proof itself. */
export interface Operator {
  via: "token" | "session";
  origin: string;
  /** Absent for the operator token, and for a sandbox session that it began. */
  person?: Person;
  proof?: Proof;
}

export interface Ceremony {
  statement: Statement;
  challenge: string;
  passkey_ids: string[];
}

export interface Session {
  token: string;
  expiresAtMs: number;
}

export interface EnrolmentOffer {
  purpose: "first_owner" | "recovery" | "invited" | "another_passkey";
  operatorId: string;
  /** Empty where the person is still to give it. */
  name: string;
  role: Role;
  passkeyIds: string[];
  challenge: string;
}

export interface Enrolment {
  code: string;
  name: string | undefined;
  origin: string;
  device: string | undefined;
  /** The browser's new credential, as JSON. */
  registration: unknown;
}

export interface GatewayCall {
  /** A tool's or an operation's name, never the caller's own text. */
  name: string;
  rawInput: unknown;
  refusal?: Pick<Refusal, "code" | "message" | "details">;
}

export type WebhookOutcome = "accepted" | "ignored" | "bad_signature" | "no_such_rail" | "try_later";

export interface LedgerRpc {
  /** The operations that a key may use; undefined if it is unknown or revoked. */
  admit(credential: AgentCredential): Promise<OperationName[] | undefined>;
  /** Authenticates too, as `screen` does, so that a tool call is one round trip. Undefined as for `admit`. */
  call(credential: AgentCredential, operation: OperationName, rawInput: unknown): Promise<Result | undefined>;
  /** Counts a call that the gateway answers itself, and records a refusal. Gives the operations the key may use. */
  screen(credential: AgentCredential, call: GatewayCall): Promise<Result | undefined>;
  /** Records that an agent's credential was presented to the operator API, if it is a real one. */
  noteTrespass(credential: AgentCredential): Promise<void>;
  operate<Name extends ActionName>(
    operator: Operator,
    action: Name,
    rawInput: unknown,
  ): Promise<Result<ActionOutput<Name>>>;
  /** What must be signed before `operate` will do this, if anything. */
  prepare(operator: Operator, action: ActionName, rawInput: unknown): Promise<Result<{ ceremony?: Ceremony }>>;
  offerEnrolment(code: string): Promise<Result<EnrolmentOffer>>;
  enrol(enrolment: Enrolment): Promise<Result<Session>>;
  signIn(proof: Proof): Promise<Result<Session>>;
  whoIs(sessionToken: string): Promise<Person | undefined>;
  signOut(sessionToken: string): Promise<void>;
  hasPasskeyAt(origin: string): Promise<boolean>;
  /** For a sandbox session that the operator token began. */
  endPass(pass: Session): Promise<void>;
  hasPassEnded(token: string): Promise<boolean>;
  /** Whether an OAuth token may be issued for the key behind a grant. */
  allowToken(credential: AgentCredential): Promise<"yes" | "revoked" | "too_many">;
  /** For whoever has an invoice's address. Viewing changes nothing; paying answers the rail's link. */
  viewInvoice(token: string): Promise<Result<PublicInvoice>>;
  payInvoice(token: string, origin: string): Promise<Result<{ url: string }>>;
  /** For whoever has a remittance advice's address. It changes nothing. */
  viewRemittance(intentId: string, token: string): Promise<Result<Remittance>>;
  /** For a payer who comes back from the rail. */
  returnUrlOf(paymentId: string): Promise<string | undefined>;
  exportAudit(): Promise<ReadableStream<Uint8Array> | RefusalResult>;
  /** Takes one decrypted part of a backup. In production the first needs the owner link's code. */
  restore(part: Uint8Array, ownerCode: string, origin: string): Promise<Result<RestoreProgress>>;
  /** Sets the alarm again if it was dropped. */
  wake(): Promise<void>;
  receiveWebhook(rail: string, headers: Record<string, string>, body: Uint8Array): Promise<WebhookOutcome>;
}
