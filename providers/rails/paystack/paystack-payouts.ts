import * as z from "zod";
import { universalBranchCode } from "../../../core/values/banks.ts";
import type { Verification } from "../../../core/vocabulary/payee.ts";
import type { Connection } from "../../http/exchange.ts";
import type { BankAccount, Float, PayoutRail, PayoutRequest, RailPayout } from "../contract/payouts.ts";
import type { Read, Sent } from "../contract/rail.ts";
import { recordId } from "../shared/wire-values.ts";
import { around, PAGE_SIZE, type PaystackClient, readable } from "./client.ts";
import type { PaystackConfig } from "./config.ts";
import { bareTransfer, payoutOf, type Recipient, recipient, transfer } from "./records.ts";
import { AccountValidation } from "./validation.ts";

const USED_REFERENCE = /duplicate|already exists/i;

const balances = z.array(z.object({ currency: z.string(), balance: z.int() }));

/** Paystack's transfers, sent one at a time. The nonce is the transfer's reference, which Paystack takes only once. */
export class PaystackPayouts implements PayoutRail {
  readonly referenceLength = 20;
  readonly #validation: AccountValidation;

  constructor(
    config: PaystackConfig,
    private readonly client: PaystackClient,
    private readonly connection: Connection,
  ) {
    this.#validation = new AccountValidation(config, client, connection);
  }

  async create({ nonce, amountCents, reference, account }: PayoutRequest): Promise<Sent<RailPayout>> {
    const payee = await this.#recipientFor(account);
    if (payee.outcome !== "accepted") return payee;
    const body = {
      source: "balance",
      amount: amountCents,
      currency: "ZAR",
      recipient: payee.value.recipient_code,
      reason: reference,
      reference: nonce,
    };
    const sent = await this.client.post(
      "/transfer",
      body,
      bareTransfer.transform((made) => payoutOf(made, payee.value)),
    );
    if (sent.outcome !== "contested" || !USED_REFERENCE.test(sent.message)) return sent;

    // The transfer exists, though a lookup may not show it yet.
    const found = await this.find(nonce);
    return found.ok && found.value
      ? { outcome: "accepted", value: found.value }
      : { outcome: "unknown", message: "Paystack already has this transfer, but does not show it yet." };
  }

  /** For an account number that it knows, Paystack gives back the earlier recipient, whatever its bank. */
  async #recipientFor({ name, bank, accountNumber }: BankAccount): Promise<Sent<Recipient>> {
    const wanted = { account_number: accountNumber, bank_code: universalBranchCode(bank) };
    const made = await this.client.post(
      "/transferrecipient",
      { type: "basa", name, currency: "ZAR", ...wanted },
      recipient,
    );
    if (made.outcome !== "accepted") return made.outcome === "contested" ? { ...made, outcome: "refused" } : made;
    const { account_number, bank_code } = made.value.details;
    if (account_number === wanted.account_number && bank_code === wanted.bank_code) return made;
    const message =
      "Paystack has this payee as a recipient with another bank or account number. Delete that recipient in its dashboard, and propose the payout again.";
    return { outcome: "refused", message };
  }

  async get(payoutId: string): Promise<Read<RailPayout | undefined>> {
    if (!recordId.safeParse(payoutId).success) return { ok: true, value: undefined };
    return this.client.find(`/transfer/${payoutId}`, transfer);
  }

  find(nonce: string): Promise<Read<RailPayout | undefined>> {
    return this.client.find(`/transfer/verify/${nonce}`, transfer);
  }

  async list(beforeMs: number, afterCursor = "1"): ReturnType<PayoutRail["list"]> {
    const query = { ...around({ beforeMs }), per_page: PAGE_SIZE };
    const page = await this.client.page("/transfer", query, Number(afterCursor), transfer);
    if (!page.ok) return page;
    const { items, ...rest } = readable(page.value);
    return { ok: true, value: { ...rest, items: items.filter(({ createdAtMs }) => createdAtMs < beforeMs) } };
  }

  async readFloat(): Promise<Read<Float>> {
    const read = await this.client.read("/balance", balances);
    if (!read.ok) return read;
    const cents = read.value.find(({ currency }) => currency === "ZAR")?.balance;
    if (cents === undefined) return { ok: false, message: "This Paystack account has no balance in rand." };
    const updatedAtMs = this.connection.clock();
    return { ok: true, value: { availableCents: cents, currentCents: cents, updatedAtMs, refusesWhenShort: true } };
  }

  verify(account: BankAccount): Promise<Verification> {
    return this.#validation.verify(account);
  }
}
