import { createHash } from "node:crypto";
import { problemInExport } from "../workerd/support/verification.ts";
import { billForWeeks, BILLING_STORY } from "./billing/story.ts";
import { askForPrices, MARKET_STORY } from "./market/story.ts";
import { PAYSTACK_STORY, tradeOnPaystack } from "./paystack/story.ts";
import { COLLECTING_STORY, collectForWeeks } from "./collecting/story.ts";
import { type StoryName, storyOf } from "./coverage.ts";
import { checkBooks, checkPaid } from "./model/books.ts";
import { dateOf } from "./paying/calendar.ts";
import { checkAgainstRail, checkAtRest, checkHoldsHaveEnded, checkLeftForOperator } from "./model/ending.ts";
import { insist, type Json, movesMoneyOut, Violation } from "./model/facts.ts";
import { WRITE_OFF_HOLDS_MS } from "./model/limits.ts";
import { payForWeeks, PAYING_STORY } from "./paying/story.ts";
import { RECEIVER_URL } from "./receiver.ts";
import { payThroughRestores, RESTORE_STORY } from "./restores/story.ts";
import { DAY, dayOf, HOUR, MINUTE, nextMidnightMs, SECOND } from "./time.ts";
import { AGENT_MOVES } from "./workload/agents.ts";
import { Business } from "./workload/business.ts";
import { drill } from "./workload/drill.ts";
import { OPERATOR_MOVES, settle, somePolicies } from "./workload/operators.ts";
import { chooseRailBehaviour, OUTSIDE_MOVES, sellInShop, stopRailFaults } from "./workload/outside.ts";
import { type Setting, World } from "./world.ts";

const MOVES_PER_RUN = 300;
// A line can wait two days for its payee, lose its approval then, and lapse three days later.
const TIME_TO_SETTLE_MS = 6 * DAY;

const STORIES: Record<StoryName, { setting?: Setting; parts: ((business: Business) => Promise<void>)[] }> = {
  busy: { parts: [open, trade, windDown] },
  paying: { setting: PAYING_STORY, parts: [payForWeeks] },
  collecting: { setting: COLLECTING_STORY, parts: [collectForWeeks] },
  billing: { setting: BILLING_STORY, parts: [billForWeeks] },
  paystack: { setting: PAYSTACK_STORY, parts: [tradeOnPaystack] },
  restores: { setting: RESTORE_STORY, parts: [payThroughRestores] },
  market: { setting: MARKET_STORY, parts: [askForPrices] },
};

export async function runSeed(seed: number, storage: DurableObjectStorage, isTraced: boolean) {
  const trace: string[] = [];
  const { setting, parts } = STORIES[storyOf(seed)];
  const world = new World(seed, storage, (describe) => isTraced && trace.push(describe()), setting);
  const business = new Business(world);
  let failure: string | undefined;
  try {
    for (const part of parts) await part(business);
    await checkExport(world);
  } catch (error) {
    failure = error instanceof Violation ? error.message : String((error as Error).stack);
  }
  const { steps, counts, model } = world;
  const fingerprint = createHash("sha256")
    .update(JSON.stringify([model.chain.at(-1)?.hash, counts]))
    .digest("hex")
    .slice(0, 16);
  return { seed, steps, counts, fingerprint, failure, trace };
}

async function open(business: Business) {
  const { world } = business;
  const setPolicy = (policy: object) => business.operate(business.owner, "patch_policy", policy);
  await world.finish("setting up", async () => {
    await chooseRailBehaviour(business);
    await business.hire();
    await setPolicy({ agent_access: "execute", cooling_off_hours: 0 });
    await business.operate(business.owner, "set_notifications", { url: RECEIVER_URL });
    await sellInShop(business);
  });
  for (const access of ["execute", "execute", "propose", "read"]) {
    await world.finish("setting up", () => business.mintKey(business.owner, access));
  }
  if (world.random.chance(1 / 3)) await drill(business);
  await world.finish("setting up", () => setPolicy(Object.assign({}, ...somePolicies(business))));
}

async function trade(business: Business) {
  const { world } = business;
  const { random, timeline } = world;
  // Each seed leans on some moves and leaves others out, which reaches states that an even mix does not.
  const moves = Object.entries({
    "agent call": AGENT_MOVES,
    "operator call": OPERATOR_MOVES,
    "outside event": OUTSIDE_MOVES,
  }).flatMap(([who, group]) =>
    Object.entries(group).map(
      ([name, [weight, move]]) =>
        [weight * random.pick([0, 1, 1, 1, 1, 4]), { label: `${who}: ${name}`, move }] as const,
    ),
  );
  const pauses: [number, () => number][] = [
    [50, () => random.between(0, 300)],
    [35, () => random.between(0, 10 * SECOND)],
    [12, () => random.between(0, 10 * MINUTE)],
    [1, () => random.between(0, 12 * HOUR)],
    [0.7, () => nextMidnightMs(timeline.nowMs) - timeline.nowMs - random.between(0, 10 * SECOND)],
  ];
  world.hasFaults = true;
  for (let count = 0; count < MOVES_PER_RUN; count++) {
    const { label, move } = random.weighted(moves);
    await world.runUntil(timeline.after(random.weighted(pauses)(), label, () => move(business)).atMs);
  }
  await world.runUntil(timeline.nowMs + MINUTE);
}

async function windDown(business: Business) {
  const { world, owner, token, outsideIds } = business;
  const { model, timeline, rail } = world;
  world.hasFaults = false;
  world.network.comingOutage = undefined;
  world.receiver.mood = "prompt";
  await world.finish("winding down", () => stopRailFaults(business));
  await world.runUntil(timeline.nowMs + TIME_TO_SETTLE_MS);

  checkAtRest(model);
  const inbox = await world.finish("winding down", () => business.operate(token, "get_inbox", {}));
  for (const intent of model.where(({ state }) => state === "unknown")) {
    const alone = await world.finish("winding down", () =>
      business.operate(token, "get_intent", { intent_id: intent.id }),
    );
    checkLeftForOperator(model, intent, inbox, alone);
  }
  for (const intent of model.where(({ state }) => state === "unknown")) {
    await world.finish("winding down", () => settle(business, intent, true, owner));
  }
  await world.finish("winding down", () => business.operate(token, "get_spending", {}));
  if (world.random.chance(0.25)) {
    await world.runUntil(timeline.nowMs + WRITE_OFF_HOLDS_MS);
    checkHoldsHaveEnded(model);
    await world.finish("winding down", () => business.operate(token, "get_spending", {}));
  }
  await world.runUntil(timeline.nowMs + MINUTE);
  // The chain holds only changes of status, and not the one that a record had when it was first seen.
  for (const intent of model.where((each) => movesMoneyOut(each) && each.resultId && !each.railStatus)) {
    const shown = await world.finish("winding down", () =>
      business.operate(token, "get_intent", { intent_id: intent.id }),
    );
    intent.railStatus = shown.rail_status;
  }
  const atRail = await world.finish("winding down", () => rail.call((object) => object.state()));
  checkAgainstRail(model, atRail, outsideIds);

  const look = (action: string, input: Json) =>
    world.finish("winding down", () => business.operate(token, action, input));
  const pages = [await look("list_intents", { outcome: "paid" })];
  while (pages.at(-1).next_cursor)
    pages.push(await look("list_intents", { outcome: "paid", cursor: pages.at(-1).next_cursor }));
  checkPaid(
    model,
    pages.flatMap(({ items }) => items),
    atRail,
  );
  const period = { from: dateOf(dayOf(Date.parse(model.chain[0].at)) - 1), to: dateOf(dayOf(timeline.nowMs) + 1) };
  checkBooks(model, await look("summarise_money", period), atRail);

  insist(
    "provable",
    model.unsummarised.size === 0,
    `refusals were never recorded: ${[...model.unsummarised.keys()].join(", ")}`,
  );
}

async function checkExport({ ledger, model }: World) {
  const exported = await ledger.call(async (object) =>
    new Response((await object.exportAudit()) as ReadableStream).text(),
  );
  const followed = model.chain.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  insist("provable", exported === followed, "the export is not the chain that was followed");
  // Its signatures wait on workerd's own event loop, so it comes after the last step.
  const problem = await problemInExport(exported);
  insist("provable", problem === undefined, `the offline verifier says: ${problem}`);
  if (model.isProduction) model.count("chain verified offline");
}
