import * as z from "zod";
import { universalBranchCode } from "../../../core/values/banks.ts";
import type { Verification } from "../../../core/vocabulary/payee.ts";
import { type Connection, post, WRITE_TIMEOUT_MS } from "../../http/exchange.ts";
import type { BankAccount } from "../contract/payouts.ts";
import { PAGE_SIZE, type PaystackClient } from "./client.ts";
import type { PaystackConfig } from "./config.ts";

const banks = z.array(z.object({ code: z.string(), supported_types: z.array(z.string()).nullish() }));
const finding = z.boolean().nullish();

/** An invalid account comes with HTTP 400, and still has a verdict. */
const verdict = z
  .object({
    data: z.object({
      verified: z.boolean(),
      verificationMessage: z.string().nullish(),
      accountHolderMatch: finding,
      accountOpen: finding,
      accountAcceptsCredits: finding,
    }),
  })
  .transform(({ data: { verified, verificationMessage, ...findings } }): Verification => {
    if (Object.values(findings).includes(false)) return "refuted";
    if (verified) return "verified";
    return /account number is invalid/i.test(verificationMessage ?? "") ? "refuted" : "unavailable";
  });

/** Paystack charges for each answer, so a question that may have been answered is not asked again. */
export class AccountValidation {
  #banks: z.output<typeof banks> | undefined;

  constructor(
    private readonly config: PaystackConfig,
    private readonly client: PaystackClient,
    private readonly connection: Connection,
  ) {}

  async verify({ name, bank, accountNumber, idNumber, registrationNumber }: BankAccount): Promise<Verification> {
    if (!this.config.verifiesAccounts) return "unavailable";
    if (!this.#banks) {
      const read = await this.client.read(
        `/bank?currency=ZAR&enabled_for_verification=true&perPage=${PAGE_SIZE}`,
        banks,
      );
      if (!read.ok) return "pending";
      this.#banks = read.value;
    }
    const question = {
      bank_code: universalBranchCode(bank),
      country_code: "ZA",
      account_number: accountNumber,
      account_name: name,
      account_type: idNumber ? "personal" : "business",
      document_type: idNumber ? "identityNumber" : "businessRegistrationNumber",
      document_number: idNumber ?? registrationNumber,
    };
    const types = this.#banks.find(({ code }) => code === question.bank_code)?.supported_types;
    if (!types?.includes(question.account_type)) return "unavailable";

    const reply = await post(this.connection.fetch, `${this.config.apiUrl}/bank/validate`, {
      headers: { authorization: `Bearer ${this.config.secretKey}`, "content-type": "application/json" },
      body: JSON.stringify(question),
      timeoutMs: WRITE_TIMEOUT_MS,
    });
    return reply?.status === 429 ? "pending" : (verdict.safeParse(reply?.json).data ?? "unavailable");
  }
}
