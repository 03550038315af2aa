import { beforeEach, describe, expect, test } from "vitest";
import { DAY_MS, HOUR_MS, sastDay, sastMonth } from "../../core/values/calendar.ts";
import { toCents, toRands } from "../../core/values/money.ts";
import { api, approve, exportText, newAgent, rail } from "./support/actors.ts";
import { newVisitor } from "./support/production.ts";
import {
  recorded,
  recordedAgent,
  recordedLines,
  recordedPerson,
  recordedText,
  upgradeFromRelease,
} from "./support/released.ts";
import { problemInExport } from "./support/verification.ts";
import { advance, http, useFreshWorld } from "./support/world.ts";

// Once the recording is loaded, everything here goes through HTTP, so that it outlasts any change of tables or modules.

useFreshWorld();
let notifications: string[];
beforeEach(async () => void (notifications = await upgradeFromRelease()));

const ENVIRONMENTS = ["sandbox", "production"];
const NEVER_HAPPENS = ["failed", "rejected", "cancelled", "expired", "stuck", "written_off"];

const read = (environment: string, path: string) => api("GET", path, undefined, { environment });
const answersOf = (environment: string) => recordedLines(`${environment}.answers.jsonl.gz`);

function recordedIntents(environment: string): any[] {
  const { stories } = recorded[environment];
  return answersOf(environment)
    .filter(({ path }) => path.startsWith("/intents/"))
    .map(({ answer }) => ({ ...answer, story: stories[answer.line?.batch_id ?? answer.intent_id] ?? "executed" }));
}

function writtenOffCents(environment: string): number {
  return recordedIntents(environment)
    .filter(({ state, detail }) => state === "failed" && detail.startsWith("Settled by an operator"))
    .filter(({ operation }) => ["initiate_refund", "create_payout"].includes(operation))
    .reduce((cents, { preview }) => cents + toCents(preview.amount_zar), 0);
}

async function expectChainToContinue(environment: string) {
  const [before, now] = [recordedText(`${environment}.jsonl`), await exportText(environment)];
  expect(now.startsWith(before)).toBe(true);
  expect(await problemInExport(now, JSON.parse(recordedText(`${environment}.checkpoint.json`)))).toBeUndefined();
  const { checkpoint } = await read(environment, `/audit/verification?cursor=${recorded[environment].resume_cursor}`);
  expect(await problemInExport(await exportText(environment), checkpoint)).toBeUndefined();
  expect(checkpoint.seq).toBeGreaterThanOrEqual(before.trimEnd().split("\n").length);
}

describe.each(ENVIRONMENTS)("the release's %s", (environment) => {
  test("gives the answers that it gave then, and its chain verifies", async () => {
    for (const { path, answer } of answersOf(environment)) {
      // Advice may be worded anew.
      const { next_step: _, ...facts } = answer;
      // The release freed the amount of a write-off.
      if (path === "/spending") facts.held_zar = toRands(toCents(facts.held_zar) + writtenOffCents(environment));
      expect(await read(environment, path), path).toMatchObject(facts);
    }
    await expectChainToContinue(environment);
  });

  test("knows its agent key, its idempotency keys and its duplicates", async () => {
    const [agent, { replay }] = [recordedAgent(environment), recorded[environment]];
    expect(await agent.call("whoami")).toMatchObject({ name: "Books", access: "execute" });
    expect(await agent.call("create_payment", replay)).toMatchObject({ replayed: true, state: "executed" });
    const { preview } = recordedIntents(environment).find(({ story }) => story === "stuck");
    expect(await agent.payout(preview.payee.payee_id, preview.amount_zar, preview.reference)).toMatchObject({
      code: "DUPLICATE_SUSPECTED",
    });
  });

  test("gives its keys no new toolset, and its books what moved before the upgrade", async () => {
    expect(await recordedAgent(environment).tools()).not.toContain("summarise_money");
    const { books } = await read(environment, `/month?month=${sastMonth(Date.now())}`);
    expect(books.movements).toBeGreaterThan(0);
    expect(await read(environment, `/money?from=${sastMonth(Date.now())}-01&to=${sastDay(Date.now())}`)).toMatchObject({
      money_in_zar: books.in_zar,
      money_out_zar: books.out_zar,
    });
  });

  test("honours its OAuth grant's access token and refresh token", async () => {
    const { client_id, access_token, refresh_token } = recorded[environment].grant;
    const body = new URLSearchParams({ grant_type: "refresh_token", client_id, refresh_token });
    const granted = { name: "Chat", access: "propose", toolsets: ["payments"] };
    expect(await recordedAgent(environment, access_token).call("whoami")).toMatchObject(granted);
    const refreshed = await (await http("/oauth/token", { method: "POST", body })).json<any>();
    expect(await recordedAgent(environment, refreshed.access_token).call("whoami")).toMatchObject(granted);
  });

  test("remembers how much of a standing budget is used", async () => {
    const agent = recordedAgent(environment);
    const usedCents = recordedIntents(environment)
      .filter(({ operation, approved_by }) => operation === "create_payment" && approved_by[0] === "standing_approval")
      .reduce((sum, { preview }) => sum + toCents(preview.amount_zar), 0);
    const leftCents = 2000 - usedCents;
    const states = [];
    for (const [index, cents] of [900, leftCents - 900, 1].entries())
      states.push((await agent.link((cents / 100).toFixed(2), { reference: `MORE-${index}` })).state);
    expect(states).toEqual(["approved", "approved", "pending_approval"]);
  });
});

test("the release's sessions, passkeys and open invitation still work, and a removed person's do not", async () => {
  for (const person of [recordedPerson("owner"), recordedPerson("approver")]) {
    expect(await person.request("/production/payees")).toMatchObject({ status: 200 });
    expect(await person.signIn()).toMatchObject({ status: 303 });
  }
  const removed = recordedPerson("removed");
  expect(await removed.request("/production/payees")).toMatchObject({ status: 401 });
  expect((await removed.signIn()).status).toBeGreaterThanOrEqual(400);
  expect(await newVisitor().enrol(recorded.invitation)).toMatchObject({ status: 303 });
  expect(await recordedPerson("owner").submit("/production/keys", { name: "Later", access: "read" })).toMatchObject({
    copyable: expect.stringMatching(/^rg_agent_/),
  });
  await expectChainToContinue("production");
});

test("the messages that the release had queued are sent, to the address that it stored", async () => {
  await advance(DAY_MS);
  for (const start of ["Waiting for approval", "Outcome unknown", "Keep this checkpoint"])
    expect(notifications.filter((text) => text.startsWith(start)).length, start).toBeGreaterThanOrEqual(2);
});

test("the release's stored price is served with no source to ask", async () => {
  expect(await recordedAgent("sandbox").call("get_quote", { ticker: "NPN" })).toMatchObject(recorded.quote);
});

/** How often the rail did what the intent asks. No two of its records share an amount. */
function timesDone({ operation, preview }: any, atRail: any): number | undefined {
  const withAmount = (records: any[]) => records.filter(({ amount_zar }) => amount_zar === preview.amount_zar);
  const isCancelled = ({ state }: any) => state === "cancelled";
  const records: Record<string, any[]> = {
    // A resend can leave a spare link, which nobody is shown and which is cancelled.
    create_payment: withAmount(atRail.payments).filter((payment) => !isCancelled(payment)),
    cancel_payment: withAmount(atRail.payments).filter(isCancelled),
    initiate_refund: withAmount(atRail.refunds),
    create_payout: withAmount(atRail.payouts),
    create_debicheck_mandate: withAmount(atRail.mandates),
    cancel_mandate: withAmount(atRail.mandates).filter(isCancelled),
  };
  return records[operation]?.length;
}

async function approveAndSendWhatWaits(environment: string) {
  const waiting = recordedIntents(environment).filter(({ story, line }) => /approv/.test(story) && !line);
  for (const { intent_id, state, approved_by } of waiting) {
    if (state === "pending_approval" && environment === "sandbox") await approve(intent_id);
    if (state === "pending_approval" && environment === "production")
      await recordedPerson(approved_by.length === 0 ? "owner" : "approver").approve(intent_id);
    expect(await recordedAgent(environment).execute(intent_id)).toMatchObject({ status: "ok" });
  }
}

/** In cents, of the refunds and payouts that count against the limits. */
function moneyOut(intents: any[]): number {
  return intents
    .filter(({ operation }) => operation === "initiate_refund" || operation === "create_payout")
    .map(({ preview }) => toCents(preview.amount_zar))
    .filter((cents) => cents < 1_000_000)
    .reduce((sum, cents) => sum + cents, 0);
}

test("the release's open work is finished exactly once, and the limits add up", { timeout: 300_000 }, async () => {
  await advance(HOUR_MS);
  for (const environment of ENVIRONMENTS) await approveAndSendWhatWaits(environment);
  await advance(2 * DAY_MS);

  const atRail = await rail();
  for (const environment of ENVIRONMENTS) {
    const intents = recordedIntents(environment);
    const happens = ({ story }: any) => !NEVER_HAPPENS.includes(story);
    for (const intent of intents) {
      const about = `${environment} ${intent.operation} ${intent.story}`;
      const { state } = await read(environment, `/intents/${intent.intent_id}`);
      expect([undefined, Number(happens(intent))], about).toContain(timesDone(intent, atRail));
      // The rail finds a mandate only by the id that was in the lost reply.
      const hasLostId = intent.operation === "create_debicheck_mandate" && /reply_lost|after/.test(intent.story);
      expect(state, about).toBe(hasLostId ? "unknown" : happens(intent) ? "executed" : intent.state);
    }
    const { month_zar } = await read(environment, "/spending");
    expect(toCents(month_zar)).toBe(moneyOut(intents.filter(happens)));
  }
  expect(notifications).toContainEqual(expect.stringContaining("Outcome unknown"));

  // By now no record can turn up to overrule a write-off.
  await advance(40 * DAY_MS);
  for (const environment of ENVIRONMENTS) {
    const stuck = recordedIntents(environment).filter(({ story }) => story === "stuck");
    const { money_out, per_key } = (await recordedAgent(environment).call("whoami")).limits;
    expect(toCents(money_out.daily_zar) - toCents(money_out.daily_remaining_zar)).toBe(moneyOut(stuck));
    expect(toCents(money_out.monthly_zar) - toCents(money_out.monthly_remaining_zar)).toBe(moneyOut(stuck));
    const { totals } = await read(environment, "/intents?status=unknown");
    expect(per_key.open_intents - per_key.open_intents_remaining).toBe(totals.count);
    await expectChainToContinue(environment);
  }
  const later = await rail();
  for (const type of ["payments", "refunds", "payouts", "mandates"])
    expect(later[type]).toHaveLength(atRail[type].length);
});

test("a mandate that the release stored warns of a second on its account", async () => {
  const agent = await newAgent({ toolsets: ["mandates"] });
  const warns = async (more: object) => (await agent.mandate(more)).preview.warnings.join().includes("another mandate");
  expect([
    await warns({ reference: "NEW-1" }),
    await warns({ reference: "NEW-2", account_number: "1111119876" }),
  ]).toEqual([true, false]);
});
