import { SUPPLIERS } from "../cast.ts";
import { insist, isWaiting, type Json, toCents, total } from "../model/facts.ts";
import { DAY, dayOf, HOUR, MINUTE, nextMidnightMs, SECOND } from "../time.ts";
import type { Business } from "../workload/business.ts";
import { TEMPLATE } from "./bank.ts";
import { dateOf, dayFrom, timeOn } from "./calendar.ts";
import { LEAVES_AT_HOUR, PayingModel } from "./model.ts";
import { addPayee, lift, look, MOVES, someLimits } from "./moves.ts";
import { Office } from "./office.ts";
import { importStatement } from "./statements.ts";

const MOVES_PER_RUN = 160;
// They are taken in turn, so that the fixed seeds have each.
const FORMATS = ["fnb", "absa", "template", "fnb", "list"];
const PAYEES = 5;
// A file can be dated 35 days ahead, imported 12 days late and returned 6 days after that.
const DAYS_TO_SETTLE = 55;

export const PAYING_STORY = {
  Model: PayingModel,
  // Ahead of Easter, Christmas, a leap day, and an Easter at a month's end.
  startsBy: ["2031-03-27", "2031-12-10", "2032-01-26", "2032-03-12"].map((date) => timeOn(dayFrom(date), 0)),
};

/** Some weeks of paying on later days, again and again, and by file. */
export async function payForWeeks(business: Business) {
  const office = new Office(business);
  const { world, random, today: firstDay } = office;
  await open(office);
  const pauses: [number, () => number][] = [
    [8, () => random.between(0, 10 * MINUTE)],
    [6, () => random.between(0, 16 * HOUR)],
    [1, () => nextMidnightMs(office.nowMs) - office.nowMs - random.between(0, 3 * SECOND)],
    [1, () => timeOn(office.today + 1, LEAVES_AT_HOUR) - office.nowMs + random.between(-SECOND, SECOND)],
  ];
  world.hasFaults = true;
  for (let count = 0; count < MOVES_PER_RUN; count++) {
    await world.runUntil(office.nowMs + random.weighted(pauses)());
    await random.weighted(MOVES)(office);
  }
  Object.assign(world, { hasFaults: false, abortsAfter: undefined });
  await close(office, firstDay);
}

async function open(office: Office) {
  const { world, business, model, random } = office;
  await world.finish("setting up", () => business.hire());
  await office.must("patch_policy", {
    agent_access: "execute",
    cooling_off_hours: random.pick([0, 24, 24]),
    ...someLimits(office),
  });
  await world.finish("setting up", () => business.mintKey(business.owner, "execute"));
  await world.finish("setting up", () => world.rail.call((object) => object.setFloat(1e9)));
  await office.must("set_bank_account", { bank: "FNB", account_number: "62009990009", name: "Kelp Works" });
  const format = FORMATS[world.seed % FORMATS.length];
  office.bank.showsCodes = format !== "absa";
  await office.must("set_file_layout", { format, ...(format === "template" && TEMPLATE) });
  for (const name of SUPPLIERS.slice(0, PAYEES)) await addPayee(office, name);
  const payee_ids = [...model.payees.keys()].slice(0, 3);
  const rule = { kind: "create_payout", payee_ids, max_amount_zar: "800", daily_budget_zar: "1000" };
  if (random.chance(0.7)) await office.must("patch_policy", { standing_approvals: [rule] });
}

async function close(office: Office, firstDay: number) {
  const { world, model, bank } = office;
  await lift(office);
  await world.runUntil(office.nowMs + DAY);
  await look(office);
  for (const repeat_id of model.repeats.keys()) await office.must("stop_repeat", { repeat_id });
  await world.runUntil(office.nowMs + DAYS_TO_SETTLE * DAY);
  await importStatement(office, firstDay, office.today);
  await look(office);
  const waiting = model.payouts.find(isWaiting);
  insist("settles", !waiting, "it still waits", waiting);

  const atRail = (await world.finish("winding down", () => world.rail.call((object) => object.state()))).payouts;
  for (const payout of model.payouts) {
    const isEarly = payout.records.some(({ atMs }) => dayOf(atMs) < (payout.sentDay ?? Infinity));
    insist("timely", !isEarly, "the rail has it from before it was sent", payout);
  }
  const books = await office.call("summarise_money", { from: dateOf(firstDay), to: dateOf(office.today) });
  const netCents = toCents(books.money_in_zar) - toCents(books.money_out_zar);
  const expected = total(bank.postings) - total(atRail.map(({ amount_zar }: Json) => ({ cents: toCents(amount_zar) })));
  insist(
    "shown",
    netCents === expected,
    `the books net to ${netCents} cents, and the bank and the rail to ${expected}`,
  );
  model.count("books agreed with the bank");
}
