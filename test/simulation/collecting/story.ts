import { CUSTOMER } from "../cast.ts";
import { insist, type Json, toCents, toRands } from "../model/facts.ts";
import { dateOf, dayFrom, timeOn } from "../paying/calendar.ts";
import { DAY, HOUR, MINUTE } from "../time.ts";
import type { Business } from "../workload/business.ts";
import { Desk } from "./desk.ts";
import { CollectingModel, isDue, type Line, type Member, periodsBetween } from "./model.ts";

const MOVES_PER_RUN = 170;
const SCHEDULES = [
  ["monthly", 30],
  ["monthly", 30],
  ["monthly", 5],
  ["weekly", 5],
  ["weekly", 5],
  ["fortnightly", 12],
] as const;
const BANK_FAULTS = [
  "fail_collection",
  "fail_collection",
  "close_account",
  "unpay_collection",
  "dispute_collection",
] as const;

export const COLLECTING_STORY = {
  Model: CollectingModel,
  // Ahead of a short February, a year's end and a leap February.
  startsBy: ["2031-02-10", "2031-12-10", "2032-02-10"].map((date) => timeOn(dayFrom(date), 0)),
};

const someMember = ({ random, model }: Desk): Member => random.pick([...model.members.values()]);
const recent = <Item>({ random }: Desk, items: Item[], count = 4): Item | undefined =>
  items.length > 0 ? random.pick(items.slice(-count)) : undefined;

function priced(desk: Desk) {
  const cents = desk.random.between(200, 600) * 100;
  return { instalment_zar: toRands(cents), maximum_zar: toRands(cents + 5000) };
}

function someRun(desk: Desk): Json {
  const { random, office } = desk;
  const member = someMember(desk);
  let day = office.today + random.pick([2, 3, 3, 3, 8]);
  const retry_of = random.chance(0.45) ? recent(desk, [...desk.files.keys()]) : undefined;
  if (retry_of) return { collection_date: dateOf(day + random.between(0, 4)), retry_of };
  if (random.chance(0.85)) while (!isDue(member.terms, day)) day++;
  const amount_zar = toRands(toCents(member.terms.maximum_zar) + random.pick([-100, 0, 1]));
  return {
    collection_date: dateOf(day),
    lines: random.chance(0.25) ? [{ mandate_id: member.id, amount_zar }] : undefined,
  };
}

/** Mostly it goes straight on, and sometimes it stops at any step. */
async function takeFurther(desk: Desk, runId: string) {
  const { random, office, model } = desk;
  if (random.chance(0.1)) return;
  model.consented.add(runId);
  await office.operate("approve_intents", { intent_ids: [runId], execute: false });
  if (random.chance(0.2)) return;
  await desk.download(runId);
  if (!desk.files.has(runId) || random.chance(0.2)) return;
  await desk.atRail((rail) => rail.armFault(random.pick([...BANK_FAULTS]), random.between(0, 2)));
  await desk.send(runId);
  for (const answer of desk.answers.slice(-2).toReversed()) if (random.chance(0.5)) await desk.addResults(answer);
}

async function proposeRun(desk: Desk, isRaced: boolean, input = someRun(desk)) {
  const { business, office } = desk;
  const rival = isRaced && desk.withKey(input);
  if (rival)
    business.soon("agent call: a rival run", () => business.call(business.someAgent(), "create_collection_run", rival));
  for (const asked of [desk.withKey(input), ...(rival ? [rival] : [])]) {
    const { status, intent_id } = await office.call("create_collection_run", asked);
    if (status !== "ok") continue;
    desk.runIds.push(intent_id);
    await takeFurther(desk, intent_id);
  }
}

/** Without asking Stitch, and so often falsely. */
async function withdraw(desk: Desk, runId: string) {
  const { status } = await desk.office.operate("withdraw_collections", { intent_id: runId });
  if (status === "ok") desk.model.count("collection withdrawn");
}

/** Stitch has the file, and before any result is added a person says that it never did, and tries again. */
async function doubtThenRetry(desk: Desk, runId: string) {
  const day = desk.linesOf(runId)[0]?.day ?? 0;
  await desk.send(runId);
  await withdraw(desk, runId);
  await proposeRun(desk, false, { collection_date: dateOf(Math.max(day, desk.office.today + 3)), retry_of: runId });
}

function amend(desk: Desk) {
  const { id, terms } = someMember(desk);
  const day = { collection_day: desk.random.between(1, terms.frequency === "monthly" ? 30 : 7) };
  return desk.carryOut("amend_mandate", { mandate_id: id, ...(desk.random.chance(0.5) ? priced(desk) : day) });
}

/** The whole list, with a new member or with some new prices. */
async function uploadMembers(desk: Desk) {
  const { random, model, office } = desk;
  const members: Json[] = [...model.members.values()].filter(({ terms }) => terms.isListed).map(({ terms }) => terms);
  const isNew = members.length < 2 || (members.length < 4 && random.chance(0.3));
  const joining = { reference: `CLUB-${model.chain.length}`, frequency: "monthly", collection_day: 5, isListed: true };
  const rows = (isNew ? [...members, joining] : members).map((terms) =>
    terms === joining || (!isNew && random.chance(0.7)) ? { ...terms, ...priced(desk) } : terms,
  );
  const cells = rows.map(({ reference, instalment_zar, maximum_zar, collection_day }) => {
    model.asked.set(`member ${reference}`, { ...rows.find((row) => row.reference === reference) });
    const { name, id_number, account_number } = CUSTOMER;
    return [
      name,
      reference,
      id_number,
      "Capitec",
      account_number,
      reference,
      instalment_zar,
      maximum_zar,
      collection_day,
    ];
  });
  const content = ["Name,Label,ID number,Bank,Account number,Contract number,Instalment,Maximum,Day", ...cells].join(
    "\n",
  );
  const { import_id, ready, rows: taken, left_out } = await office.must("start_import", { kind: "mandates", content });
  insist("read", taken.length + left_out.length === rows.length, "a member is neither asked nor shown as left out");
  if (!ready) {
    await office.operate("discard_import", { import_id });
    return;
  }
  const { status, intent_id } = await office.operate("confirm_import", { import_id });
  if (status !== "ok") return;
  const approval = await office.operate("approve_intents", { intent_ids: [intent_id], execute: true });
  if (approval.status !== "ok") await office.operate("reject_intent", { intent_id });
}

function withSome<Item>(pick: (desk: Desk) => Item | undefined, move: (desk: Desk, item: Item) => Promise<unknown>) {
  return async (desk: Desk) => {
    const item = pick(desk);
    if (item) await move(desk, item);
  };
}

const someFile = (desk: Desk) => recent(desk, [...desk.files.keys()]);

const MOVES: [number, (desk: Desk) => Promise<unknown>][] = [
  [10, (desk) => proposeRun(desk, false)],
  [3, (desk) => proposeRun(desk, true)],
  [4, withSome((desk) => recent(desk, desk.runIds), takeFurther)],
  [3, withSome(someFile, (desk, runId) => desk.send(runId))],
  [1, withSome(someFile, withdraw)],
  [3, withSome((desk) => [...desk.files.keys()].at(-1), doubtThenRetry)],
  [
    8,
    withSome(
      (desk) => recent(desk, desk.answers, 10),
      (desk, answer) => desk.addResults(answer),
    ),
  ],
  [2, amend],
  [2.5, uploadMembers],
  [
    3,
    (desk) =>
      desk.atRail(
        (rail) =>
          (desk.random.chance(0.7)
            ? rail.authoriseMandates()
            : rail.answerMandate(someMember(desk).id, "decline")) as Promise<unknown>,
      ),
  ],
  [0.2, (desk) => desk.atRail((rail) => rail.answerMandate(someMember(desk).id, "stop"))],
  [
    1.5,
    ({ office, random }) =>
      office.operate("patch_policy", {
        frozen: random.chance(0.15),
        money_in: { collections_monthly_zar: random.pick(["3000", "250000", "250000"]) },
      }),
  ],
];

/** Some weeks of debit orders, whose files are sent and answered in any order. */
export async function collectForWeeks(business: Business) {
  const desk = new Desk(business);
  const { office, random } = desk;
  const { world, today: firstDay } = office;
  await world.finish("setting up", () => business.hire());
  await office.must("patch_policy", { agent_access: "execute" });
  await world.finish("setting up", () => business.mintKey(business.owner, "execute"));
  for (const [index, [frequency, collection_day]] of SCHEDULES.entries()) {
    const terms = { instalment_zar: `${400 + index}.00`, maximum_zar: "500.00", frequency, collection_day };
    await desk.carryOut("create_debicheck_mandate", {
      ...CUSTOMER,
      label: CUSTOMER.name.toUpperCase(),
      bank: "Capitec",
      reference: `GYM-${index}`,
      ...terms,
    });
  }
  await world.runUntil(office.nowMs + MINUTE);
  await desk.atRail((rail) => rail.authoriseMandates());
  await world.runUntil(office.nowMs + HOUR);

  world.hasFaults = true;
  for (let count = 0; count < MOVES_PER_RUN; count++) {
    await world.runUntil(office.nowMs + random.between(0, random.pick([10 * MINUTE, DAY])));
    await random.weighted(MOVES)(desk);
    await desk.checkTerms();
    if (desk.model.isFrozen && random.chance(0.4)) await office.operate("patch_policy", { frozen: false });
  }
  world.hasFaults = false;
  await close(desk, firstDay);
}

/** By what the bank did, whatever the Ledger had heard. */
function checkOnceEach(held: Line[]) {
  for (const [index, line] of held.entries()) {
    const { member, dueDay = 0 } = line;
    const isInPeriod = (other: Line) =>
      other.member === member && periodsBetween(member.terms, Number(other.dueDay), dueDay) < 1;
    insist("period", !held.slice(0, index).some(isInPeriod), "the bank collected it twice for one period", line);
  }
}

async function close(desk: Desk, firstDay: number) {
  const { office, model } = desk;
  await office.world.runUntil(office.nowMs + 40 * DAY);
  // Too late to collect anything, this only fetches each batch's last OUTPUT.
  for (const runId of desk.files.keys()) {
    await desk.send(runId);
    for (const answer of desk.answers.slice(-1)) await desk.addResults(answer);
  }
  const { collections } = await desk.atRail((rail) => rail.state());
  const held: Line[] = collections
    .filter(({ state }: Json) => state === "success")
    .map(({ collection_id }: Json) => model.byCode.get(collection_id));
  checkOnceEach(held);

  for (const line of model.byCode.values())
    insist("shown", (line.status === "completed") === held.includes(line), `it shows as ${line.status}`, line);
  const { money_in_zar } = await office.call("summarise_money", { from: dateOf(firstDay), to: dateOf(office.today) });
  const heldCents = held.reduce((sum, { cents }) => sum + cents, 0);
  insist(
    "shown",
    toCents(money_in_zar) === heldCents,
    `the books have ${money_in_zar}, and the bank ${heldCents} cents`,
  );
  model.count("books agreed with the collections");
}
