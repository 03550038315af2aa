import { eq, sql } from "drizzle-orm";
import { type KnownValues, MIN_ACCOUNT_DIGITS } from "../../../core/privacy/masking.ts";
import type { Keyring } from "./keyring.ts";
import { prepared } from "./prepared.ts";
import { knownAccounts } from "./schema.ts";
import type { Database } from "./services.ts";

const endingIn = prepared((db) =>
  db
    .select()
    .from(knownAccounts)
    .where(eq(knownAccounts.lastFour, sql.placeholder("lastFour"))),
);

type KnownAccount = typeof knownAccounts.$inferSelect;

/** The account numbers that this Ledger has seen, so that the masker finds them in free text. */
export class KnownAccounts implements KnownValues {
  constructor(
    private readonly db: Database,
    private readonly keyring: Keyring,
    readonly secrets: readonly string[],
    // Both by their last four digits, since the masker asks at every digit of a long number.
    private readonly unstored = new Map<string, string[]>(),
    private readonly byLastFour = new Map<string, KnownAccount[]>(),
  ) {}

  /** A view that also knows these, without storing them. */
  including(accountNumbers: string[]): KnownAccounts {
    if (accountNumbers.length === 0) return this;
    const unstored = Map.groupBy(accountNumbers, (account) => account.slice(-4));
    return new KnownAccounts(this.db, this.keyring, this.secrets, unstored, this.byLastFour);
  }

  remember(accountNumber: string | undefined): void {
    const digits = accountNumber?.replaceAll(/\D/g, "") ?? "";
    if (digits.length < MIN_ACCOUNT_DIGITS) return;
    const row = { lastFour: digits.slice(-4), length: digits.length, digest: this.keyring.digest("account", digits) };
    // Even a write that changes nothing is refused once the day's rows have run out.
    if (
      endingIn(this.db)
        .all(row)
        .some(({ digest }) => digest === row.digest)
    )
      return;
    this.db.insert(knownAccounts).values(row).onConflictDoNothing().run();
    this.byLastFour.delete(row.lastFour);
  }

  accountLengthAtEnd(digits: string): number {
    const match = this.#endingLike(digits).find((account) => this.#endsWith(digits, account));
    const unstored = this.unstored.get(digits.slice(-4))?.find((account) => digits.endsWith(account));
    return Math.max(match?.length ?? 0, unstored?.length ?? 0);
  }

  /** Whether this is a known account. Undefined where none ends in the same four digits, which are no secret. */
  isAccount(digits: string): boolean | undefined {
    const alike = this.#endingLike(digits);
    if (alike.length === 0) return undefined;
    return alike.some((account) => account.length === digits.length && this.#endsWith(digits, account));
  }

  /** The longest end of `digits` that has a known account's length and last four digits, and so may be that account. */
  guessAtEnd(digits: string): string | undefined {
    const longest = this.#endingLike(digits).find(({ length }) => length <= digits.length);
    return longest && digits.slice(-longest.length);
  }

  /** The longest first. */
  #endingLike(digits: string): KnownAccount[] {
    const lastFour = digits.slice(-4);
    const accounts =
      this.byLastFour.get(lastFour) ??
      endingIn(this.db)
        .all({ lastFour })
        .toSorted((a, b) => b.length - a.length);
    this.byLastFour.set(lastFour, accounts);
    return accounts;
  }

  #endsWith(digits: string, { length, digest }: KnownAccount): boolean {
    if (length > digits.length) return false;
    // Without the key there is no telling, so whatever could be an account is hidden.
    return this.keyring.isLocked || digest === this.keyring.digest("account", digits.slice(-length));
  }
}
