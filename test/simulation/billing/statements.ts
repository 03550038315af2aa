import { insist, type Json, toCents, total } from "../model/facts.ts";
import { dateOf, dayFrom } from "../paying/calendar.ts";
import { type Posting, writeStatement } from "./files.ts";
import { awaitsStatement, uncounted } from "./model.ts";
import type { Shop } from "./shop.ts";

const OPENING_CENTS = 5_000_000;

/** The rail hands over whatever has arrived since it last did. */
export async function settle(shop: Shop) {
  const { postings, settledIds, random, office } = shop;
  const arrived: Json[] = (await shop.atRail((rail) => rail.state())).payments.filter(
    ({ payment_id, confirmation }: Json) => confirmation === "received" && !settledIds.has(payment_id),
  );
  for (const { payment_id } of arrived) settledIds.add(payment_id);
  const each = arrived.map(({ amount_zar, reference }) => ({ cents: toCents(amount_zar), text: reference }));
  const credits = shop.settlesTogether && each.length > 0 ? [{ cents: total(each), text: "STITCH SETTLEMENT" }] : each;
  // The rail's clock may be past midnight already.
  const day = office.today + random.between(1, 2);
  postings.push(...credits.map((credit) => ({ ...credit, day, isSettlement: true })));
}

export async function importStatement(shop: Shop, from: number, to: number) {
  const { office, model, random, seen } = shop;
  const all = shop.postings.toSorted((a, b) => a.day - b.day);
  const postings = all.filter(({ day }) => day >= from && day <= to);
  const fresh = postings.filter((posting) => !seen.has(posting));
  if (postings.length === 0) return;
  // Among two equal sums in new words, of which the books have one, not even the owner could say which that is.
  const isRestated = random.chance(0.3) && !fresh.some(({ day }) => [...seen].some((each) => each.day === day));
  const written = postings.map((each) => (isRestated ? { ...each, text: `ACB ${each.text}` } : each));
  const coming = all.filter(({ day }) => day === to + 1 && random.chance(0.3));
  const pending = coming.map((each) => ({ ...each, day: to, isPending: true }));
  const file = writeStatement(
    random,
    [...written, ...pending],
    OPENING_CENTS + total(all.filter(({ day }) => day < from)),
  );

  const draft = await shop.review("statement", file);
  if (!draft.ready) {
    insist("settles", office.world.hasFaults, `a statement is not ready: ${draft.summary}`);
    model.count("statement put off until the rail is read");
    await office.must("discard_import", { import_id: draft.import_id });
    return;
  }
  const read = draft.rows.map(({ date, amount_zar, description }: Json) =>
    [date, toCents(amount_zar), description].join(),
  );
  const meant = written.map(({ day, cents, text }) => [dateOf(day), cents, text].join());
  insist("read", read.toSorted().join() === meant.toSorted().join(), `it read ${read.join(" ")} in\n${file.content}`);
  insist("read", draft.left_out.length === pending.length, `a pending row is not shown as left out:\n${file.content}`);
  if (pending.length > 0) model.count("pending row left out");
  const seqBefore = model.chain.length;
  const { code, message } = await office.operate("confirm_import", { import_id: draft.import_id });
  const added = model.chain.slice(seqBefore).flatMap((each) => (each.type === "statement_imported" ? each.count : []));
  if (added.length === 0) {
    insist("settles", office.world.hasFaults, `a statement was refused: ${message}`);
    model.count(`statement refused ${code}`);
    await office.must("discard_import", { import_id: draft.import_id });
    return;
  }
  insist("once", added[0] === fresh.length && !added[1], `${fresh.length} new lines were added as ${added.join()}`);
  if (isRestated && fresh.length < postings.length) model.count("statement restated in other words");
  for (const posting of fresh) {
    if ([...seen].some((each) => isAlike(each, posting))) model.count("two identical lines stayed two");
    seen.add(posting);
  }
}

const isAlike = (a: Posting, b: Posting) => a.day === b.day && a.cents === b.cents && a.text === b.text;

/** The owner knows whose each credit is, and matches it. */
async function resolve(shop: Shop, { source_id: line_id, date, amount_zar, reference }: Json) {
  const [day, cents] = [dayFrom(date), toCents(amount_zar)];
  const { invoice } =
    [...shop.seen].find((each) => each.day === day && each.cents === cents && reference.endsWith(each.text)) ?? {};
  if (!invoice) return shop.office.must("mark_bank_line", { line_id, as: "ordinary" });
  const was_recorded = awaitsStatement(invoice, cents);
  insist(
    "once",
    was_recorded || uncounted(invoice, cents) > 0,
    `a credit for ${invoice.number} is there once too often`,
  );
  shop.model.count("credit matched by hand");
  return shop.office.must("match_bank_line", { line_id, invoice_id: invoice.id, was_recorded });
}

export async function resolveSuggestions(shop: Shop) {
  for (const line of (await shop.office.must("list_suggestions")).items) await resolve(shop, line);
}

/** Those that resemble no invoice are found only by reading the books. */
export async function resolveOtherCredits(shop: Shop) {
  let cursor: string | undefined;
  const lines: Json[] = [];
  do {
    const page = await shop.office.call("list_movements", { type: "bank_credit", cursor });
    lines.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  for (const line of lines) await resolve(shop, line);
}
