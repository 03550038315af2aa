import { eq, lte } from "drizzle-orm";
import {
  challengeOf,
  checkAssertion,
  type Proof,
  type Statement,
  STATEMENT_LIFETIME_MS,
} from "../../../core/audit/statement.ts";
import { HOUR_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import type { Kernel } from "../kernel/services.ts";
import { findPasskey } from "./operators.ts";
import { type Passkey, passkeys, usedChallenges } from "./schema.ts";

type Services = Pick<Kernel, "clock" | "db">;

// A sign-in statement is dated by the Worker, whose clock may be a little ahead.
const CLOCK_SKEW_MS = MINUTE_MS;
const ALREADY_USED = "That signature has already been used, so nothing was done again.";

interface CheckedAssertion {
  passkey: Passkey;
  counter: number;
  challenge: string;
  expiresAtMs: number;
}

function isUsed({ db }: Services, challenge: string): boolean {
  return db.select().from(usedChallenges).where(eq(usedChallenges.challenge, challenge)).get() !== undefined;
}

/** In the place of one that has lapsed, if there is one: to delete that would cost a row of its own. */
function noteUsed({ db, clock }: Services, used: typeof usedChallenges.$inferInsert): void {
  const hasLapsed = lte(usedChallenges.expiresAtMs, clock() - CLOCK_SKEW_MS);
  const lapsed = db.select().from(usedChallenges).where(hasLapsed).limit(1).get();
  if (lapsed) db.update(usedChallenges).set(used).where(eq(usedChallenges.challenge, lapsed.challenge)).run();
  else db.insert(usedChallenges).values(used).run();
}

/** The part that needs a wait. It proves nothing until `spendAssertion` has used it up. */
export async function checkProof(
  context: Services,
  statement: Statement,
  { assertion }: Proof,
): Promise<CheckedAssertion | Refusal> {
  const passkey = findPasskey(context, assertion.passkey_id);
  if (!passkey) return new Refusal("NOT_PERMITTED", "That passkey is not enrolled here.");
  // As when a page is reloaded. The authenticator's counter would refuse it too, but as if nothing had been done.
  const challenge = challengeOf(statement);
  if (isUsed(context, challenge)) return new Refusal("NOT_PERMITTED", ALREADY_USED);
  const checked = await checkAssertion(statement, assertion, passkey);
  if (!checked) return new Refusal("NOT_PERMITTED", "The passkey did not sign exactly this. Please try again.");
  return { passkey, ...checked, challenge, expiresAtMs: Date.parse(statement.expires_at) };
}

/** Call it in the transaction of what the assertion allows. */
export function spendAssertion(
  context: Services,
  { passkey, counter, challenge, expiresAtMs }: CheckedAssertion,
): Refusal | undefined {
  const { db } = context;
  const nowMs = context.clock();
  if (expiresAtMs <= nowMs || expiresAtMs > nowMs + STATEMENT_LIFETIME_MS + CLOCK_SKEW_MS) {
    return new Refusal("NOT_PERMITTED", "That took more than five minutes. Please try again.");
  }
  const stored = findPasskey(context, passkey.id);
  if (!stored) return new Refusal("NOT_PERMITTED", "That passkey has been removed.");
  if (isUsed(context, challenge)) return new Refusal("NOT_PERMITTED", ALREADY_USED);

  noteUsed(context, { challenge, expiresAtMs });
  // Most passkeys count nothing. Their use is noted once an hour, as a key's is.
  if (counter !== stored.counter || nowMs - stored.lastUsedAtMs >= HOUR_MS)
    db.update(passkeys).set({ counter, lastUsedAtMs: nowMs }).where(eq(passkeys.id, passkey.id)).run();
  return undefined;
}
