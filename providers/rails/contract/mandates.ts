import type { Frequency, MandateChanges, MandateEndReason, MandateStatus } from "../../../core/vocabulary/mandate.ts";
import type { BankAccount } from "./payouts.ts";
import type { Read, Sent } from "./rail.ts";

// What the Ledger needs from a rail that makes DebiCheck mandates. Nothing here is masked yet.

export interface Collection {
  contractReference: string;
  frequency: Frequency;
  collectionDay: number;
  instalmentCents: number;
  maximumCents: number;
  first?: { date: string; amountCents: number };
}

export interface RailMandate {
  id: string;
  nonce: string;
  /** Where the customer authorises it. */
  url: string;
  status: MandateStatus;
  detail?: string;
  /** Only the latest, and nothing says who asked for it. */
  amendment?: { status: "pending" | "granted" | "failed"; changes: MandateChanges };
}

export interface MandateRail {
  /** How a collection file names the business. */
  readonly clientId: string;
  create(request: { nonce: string; customer: BankAccount; collection: Collection }): Promise<Sent<RailMandate>>;
  /** Acceptance only starts it: read the mandate for its outcome. */
  amend(request: { nonce: string; mandateId: string; changes: MandateChanges }): Promise<Sent<void>>;
  /** Acceptance proves nothing: read the mandate afterwards. */
  end(request: { nonce: string; mandate: RailMandate; reason: MandateEndReason }): Promise<Sent<void>>;
  /** Nothing finds a mandate without its id. */
  get(mandateId: string): Promise<Read<RailMandate | undefined>>;
}
