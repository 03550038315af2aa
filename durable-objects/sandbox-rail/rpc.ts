import type {
  Fault,
  MandateAnswer,
  SandboxAnswers,
  SandboxMandate,
  SandboxPayer,
  SandboxPayment,
  SandboxPayout,
  SandboxRefund,
  SandboxState,
  SeededPayment,
  Switches,
} from "../../core/vocabulary/sandbox.ts";

export interface RailRequest {
  url: string;
  headers: Record<string, string>;
  body: string;
}

export interface RailAnswer {
  status: number;
  body: string;
}

export type Controlled<Value> =
  | { ok: true; value: Value }
  | { ok: false; code: "NOT_FOUND" | "WRONG_STATE" | "REFUND_EXCEEDS_PAYMENT"; message: string };

/** What the hosted pay page shows to whoever holds the link. */
export interface LinkedPayment {
  paymentId: string;
  amountCents: number;
  payerReference: string;
  state: "pending" | "completed" | "cancelled" | "expired";
}

export interface SandboxRailRpc {
  /** Stitch's side of one HTTP exchange. Undefined stands for an answer that never comes. */
  answer(request: RailRequest): Promise<RailAnswer | undefined>;
  payPage(linkToken: string): Promise<LinkedPayment | undefined>;
  pay(paymentId: string, payer: SandboxPayer): Promise<Controlled<SandboxPayment>>;
  seedPayment(payment: SeededPayment): Promise<SandboxPayment>;
  seedRefund(paymentId: string, amountCents: number): Promise<Controlled<SandboxRefund>>;
  seedPayout(amountCents: number, reference: string): Promise<SandboxPayout>;
  setFloat(cents: number): Promise<string>;
  mandatePage(linkToken: string): Promise<SandboxMandate | undefined>;
  answerMandate(mandateId: string, answer: MandateAnswer): Promise<Controlled<SandboxMandate>>;
  authoriseMandates(): Promise<number>;
  answerCollectionFile(text: string): Promise<Controlled<SandboxAnswers>>;
  armFault(fault: Fault, times: number): Promise<SandboxState["faults"]>;
  setSwitches(changes: Partial<Switches>): Promise<Switches>;
  state(): Promise<SandboxState>;
}
