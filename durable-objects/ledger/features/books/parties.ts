import { and, eq, or, sql } from "drizzle-orm";
import { newId } from "../../../../core/values/credentials.ts";
import { sumCents } from "../../../../core/values/money.ts";
import { nameKey } from "../../../../core/vocabulary/payee.ts";
import { Cached } from "../../kernel/cache.ts";
import type { Kernel } from "../../kernel/services.ts";
import { type MovementRow, movements, parties } from "./schema.ts";
import { cachedTotals } from "./store.ts";

type Services = Pick<Kernel, "db" | "cache" | "keyring">;

const ERASED = "Name erased";

const cachedNames = new Cached<string | undefined>();

/** Undefined if there is no such party. */
export function partyName({ db, cache, keyring }: Services, id: string): string | undefined {
  const load = (): string | undefined => {
    const party = db.select().from(parties).where(eq(parties.id, id)).get();
    return party && (party.sealedName === null ? (party.name ?? ERASED) : keyring.open(party.sealedName));
  };
  return cachedNames.get(cache, load, id);
}

/** The id of the party with this name, who is added if new. */
export function partyNamed({ db }: Services, name: string): string {
  const key = nameKey(name) || name;
  const known = db.select({ id: parties.id }).from(parties).where(eq(parties.nameKey, key)).get();
  return (
    known ??
    db
      .insert(parties)
      .values({ id: newId("cus"), name, nameKey: key })
      .returning()
      .get()
  ).id;
}

/** Stored encrypted. Two of these may have one name. With no name, the party is removed. */
export function setSealedParty({ db, cache, keyring }: Services, id: string, name: string | undefined): void {
  const set = name === undefined ? undefined : { sealedName: keyring.seal(name) };
  if (set)
    db.insert(parties)
      .values({ id, ...set })
      .onConflictDoUpdate({ target: parties.id, set })
      .run();
  else db.delete(parties).where(eq(parties.id, id)).run();
  cachedNames.forget(cache, id);
  cachedTotals.forget(cache);
}

export function eraseParty({ db, cache }: Services, id: string): void {
  db.update(parties).set({ name: null, nameKey: null, sealedName: null }).where(eq(parties.id, id)).run();
  // A statement's line often repeats the name.
  db.update(movements)
    .set({ reference: "" })
    .where(and(or(eq(movements.partyId, id), sql`instr(${movements.line}, ${id})`), eq(movements.source, "bank")))
    .run();
  cachedNames.forget(cache, id);
  cachedTotals.forget(cache);
}

export function partyOf(context: Services, { party, partyId }: MovementRow): string {
  return (partyId !== null && partyName(context, partyId)) || party;
}

/** The name under which it is added up. */
export function distinctPartyOf(context: Services, row: MovementRow): string {
  return [partyOf(context, row), row.partyId === null && row.payerAccount].filter(Boolean).join(" ");
}

/** A line that paid for several customers is added up, and exported, as one for each. */
export function byParty(row: MovementRow): MovementRow[] {
  const others = row.line?.otherShares ?? [];
  const shares = [{ amountCents: row.amountCents - sumCents(others) }, ...others];
  return others.length === 0 ? [row] : shares.map((share) => ({ ...row, ...share, line: null }));
}
