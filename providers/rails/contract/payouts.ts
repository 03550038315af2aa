import type { BankId } from "../../../core/values/banks.ts";
import type { AccountType } from "../../../core/vocabulary/bank-inputs.ts";
import type { PayoutStatus, Verification } from "../../../core/vocabulary/payee.ts";
import type { Fee, Read, Sent } from "./rail.ts";

// What the Ledger needs from a rail that pays out. Nothing here is masked yet.

export interface BankAccount {
  name: string;
  bank: BankId;
  accountNumber: string;
  accountType: AccountType;
  /** One or the other, where the holder's identity is known. */
  idNumber?: string;
  registrationNumber?: string;
}

export interface PayoutRequest {
  nonce: string;
  amountCents: number;
  reference: string;
  account: BankAccount;
}

export interface RailPayout {
  id: string;
  nonce: string;
  amountCents: number;
  status: PayoutStatus;
  /** The rail's reason for a pause, a failure or a reversal. */
  detail?: string;
  reference: string;
  name: string;
  accountNumber: string;
  createdAtMs: number;
  /** When it completed or was reversed. The rail keeps only the date of its present status. */
  statusAtMs?: number;
  fees?: Fee[];
}

export interface Float {
  availableCents: number;
  currentCents: number;
  updatedAtMs: number;
  /** A payout that does not fit is refused, and not paused. */
  refusesWhenShort?: boolean;
}

export interface PayoutRail {
  readonly referenceLength: number;
  create(request: PayoutRequest): Promise<Sent<RailPayout>>;
  /** Acceptance proves nothing: read the payout afterwards. */
  cancel?(request: { nonce: string; payoutId: string }): Promise<Sent<void>>;
  get(payoutId: string): Promise<Read<RailPayout | undefined>>;
  /** Finding nothing does not prove that nothing was created. */
  find(nonce: string): Promise<Read<RailPayout | undefined>>;
  list(
    beforeMs: number,
    afterCursor?: string,
  ): Promise<Read<{ items: RailPayout[]; nextCursor?: string; unreadable: number }>>;
  readFloat(): Promise<Read<Float>>;
  /** `pending` where asking again later may bring an answer. */
  verify(account: BankAccount): Promise<Verification>;
}
