import { describe, expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import {
  addResults,
  amend,
  authoriseAll,
  collected,
  DUE,
  filed,
  gym,
  moneyIn,
  outcomes,
  run,
  toStitch,
} from "../debit-orders/support.ts";
import { MEMBER_HEADINGS, memberRow } from "../../members.ts";
import { upload } from "../invoices/support.ts";
import { download, inbox, until } from "../paying/support.ts";
import { api, approved, chain, newAgent, shopPayment } from "../support/actors.ts";
import { answer, confirm, send } from "../support/imports.ts";
import { sandboxOperator } from "../support/production.ts";
import { advance, useFreshWorld } from "../support/world.ts";
import { backUp, moveHouse, newRecoveryKey, restore } from "./backing-up.ts";
import { bookmark, lastRestore, levelAndUnfreeze, silenceWitness } from "./support.ts";

useFreshWorld();

test("no collection file is made while the witness cannot be asked", async () => {
  const { agent } = await gym(1);
  const id = await approved(run(agent));
  const silence = silenceWitness((note) => note !== undefined);
  expect(await download(id)).toMatchObject({ code: "WITNESS_UNAVAILABLE" });
  silence.mockRestore();
  expect((await download(id)).text).toContain("GYM-1");
});

describe("a collection file that a rollback forgot", () => {
  test.each(["members", "run", "approval", "start", "file"])(
    "with its %s is known again, takes its results and is not collected twice",
    async (forgotten) => {
      await newAgent();
      let putBack = await bookmark();
      const before = async (step: string) => step === forgotten && (putBack = await bookmark());
      const { agent: first } = await gym(2);
      await before("run");
      const proposal = await run(first);
      await before("approval");
      const id = await approved(Promise.resolve(proposal));
      await before("start");
      await first.execute(id);
      await before("file");
      const { text } = await download(id);
      const { reply, output } = await toStitch(text);
      await putBack();

      const owner = await sandboxOperator();
      for (const page of [`/intents/${id}`, "/restore", ""])
        expect(await owner.request(`/sandbox${page}`)).toMatchObject({ status: 200 });
      await levelAndUnfreeze();
      const agent = await newAgent({ toolsets: ["mandates", "books"] });
      expect(await lastRestore()).toMatchObject({ filed: { count: 2, amount_zar: "900.00" }, unsent: { count: 0 } });
      expect(await run(agent)).toMatchObject({ message: expect.stringContaining("may be collected for this period") });
      expect((await download(id)).text).toBe(text);
      await addResults(reply, output);
      expect([await outcomes(agent), await moneyIn(agent)]).toEqual([["paid", "paid"], "900.00"]);
      expect(await agent.get(id)).toMatchObject({ state: "executed" });
    },
  );

  test("takes no result while its mandate has yet to be found again", async () => {
    await newAgent();
    const putBack = await bookmark();
    const { output } = await toStitch((await filed(run((await gym(1)).agent))).text);
    await putBack();
    expect((await upload("collection_results", output)).left_out).toMatchObject([
      { why: expect.stringContaining("since the restore") },
    ]);
  });

  test("is still missed if no result comes", async () => {
    const { agent } = await gym(1);
    const putBack = await bookmark();
    await filed(run(agent));
    await putBack();
    await levelAndUnfreeze();
    await advance(16 * DAY_MS);
    expect(await chain("collection_overdue")).toHaveLength(1);
  });
});

test("a forgotten mandate still warns of a second on its account", async () => {
  const agent = await newAgent({ toolsets: ["mandates"] });
  const putBack = await bookmark();
  await agent.carryOut(agent.mandate());
  await advance(MINUTE_MS);
  await putBack();
  await levelAndUnfreeze();
  const second = await agent.mandate({ reference: "ANOTHER", instalment_zar: "77" });
  expect(JSON.stringify(second)).toContain("This account has another mandate");
});

test.each(["alone", "with its mandate"])("a lower price that was forgotten %s holds", async (how) => {
  await newAgent();
  let putBack = await bookmark();
  const { agent: first, ids } = await gym(1);
  if (how === "alone") putBack = await bookmark();
  await first.carryOut(amend(first, ids[0], { instalment_zar: "300" }));
  await authoriseAll();
  // Stitch shows only the last change.
  await first.carryOut(amend(first, ids[0], { tracking: true }));
  await authoriseAll();
  await putBack();
  await levelAndUnfreeze();
  const { lines } = await filed(run(await newAgent({ toolsets: ["mandates"] })));
  expect(lines).toMatchObject([{ amount: "300.00", tracking: "3" }]);
});

describe("a period that may have been collected after a backup", () => {
  const COLLECT = "/sandbox/debit-orders/collect";
  const AFTER_RESTORE = { code: "WRONG_STATE", message: expect.stringContaining("before the restore") };

  /** Backs up, and gives what restores that. */
  async function backedUp() {
    const { parts } = await backUp(await newRecoveryKey());
    return async () => {
      await moveHouse();
      await restore(parts);
      await levelAndUnfreeze();
    };
  }

  async function askAfterChecking() {
    const form = { collection_date: DUE, idempotency_key: crypto.randomUUID(), restore_checked: "true" };
    expect(await (await sandboxOperator()).post(COLLECT, form)).toMatchObject({ status: 303 });
    return api("GET", `/intents/${(await inbox()).pending[0].intent_id}`);
  }

  test("waits for a person's word, and then has the nonces that Stitch refuses", async () => {
    const { agent } = await gym(2);
    const lose = await backedUp();
    await toStitch((await filed(run(agent))).text);
    await lose();
    expect(await run(agent)).toMatchObject(AFTER_RESTORE);
    expect(await run(agent, DUE, { restore_checked: true })).toMatchObject({ code: "INVALID_ARGUMENT" });
    const form = { collection_date: DUE, idempotency_key: "form-collect-1" };
    expect((await (await sandboxOperator()).post(COLLECT, form)).html).toMatch(
      /before the restore.*name="restore_checked"/s,
    );

    const proposal = await askAfterChecking();
    expect(proposal.preview.warnings.join()).toContain("Randgate was restored");
    await addResults((await toStitch((await filed(Promise.resolve(proposal))).text)).reply);
    expect([(await collected()).length, await outcomes(agent)]).toEqual([2, ["unknown", "unknown"]]);
  });

  test("is not collected again in the next month of its quarter, while monthly members are", async () => {
    const agent = await newAgent({ toolsets: ["mandates"] });
    const rows = [
      [...MEMBER_HEADINGS, "Frequency"],
      [...memberRow(1), "Monthly"],
      [...memberRow(2), "Quarterly"],
    ];
    await send((await confirm(await upload("mandates", rows.join("\n")))).intent_id);
    await authoriseAll();
    const lose = await backedUp();
    await toStitch((await filed(run(agent))).text);
    await lose();
    await until("2080-04-15");
    await toStitch((await filed(run(agent, "2080-04-25"))).text);
    expect((await collected()).toSorted()).toEqual(["GYM-1", "GYM-1", "GYM-2"]);
  });

  test("is never said to have lapsed uncollected", async () => {
    const { agent } = await gym(1);
    const runId = await approved(run(agent));
    const lose = await backedUp();
    await download(runId);
    await until("2080-04-05");
    await lose();
    expect(await agent.get(runId)).toMatchObject({
      state: "cancelled",
      detail: expect.stringContaining("cannot know"),
    });
  });

  test("counts through the statement, where Stitch's line is not taken for other payments unasked", async () => {
    const { agent } = await gym(1);
    const lose = await backedUp();
    await toStitch((await filed(run(agent))).text);
    await lose();
    await until("2080-03-27");
    await shopPayment("800.00");
    const draft = await upload(
      "statement",
      "Date,Description,Money in,Money out\n2080-03-26,STITCH SETTLEMENT,450.00,",
    );
    expect(draft).toMatchObject({ ready: false, questions: [{ text: expect.stringContaining("R450.00") }] });
    await confirm(await answer(draft, { [draft.questions[0].id]: "other" }));
    expect(await api("GET", "/money?from=2080-03-01&to=2080-03-31")).toMatchObject({ money_in_zar: "1250.00" });
  });

  test("is named as a gap at month end", async () => {
    await gym(1);
    await (
      await backedUp()
    )();
    expect((await api("GET", "/month?month=2080-03")).books.gaps.join()).toContain("may have lost a debit order file");
  });

  test("is not filed on a word that was given before the backup", async () => {
    await gym(1);
    await (
      await backedUp()
    )();
    const proposal = await askAfterChecking();
    await advance(MINUTE_MS);
    await (
      await backedUp()
    )();
    expect(await api("GET", `/intents/${proposal.intent_id}`)).toMatchObject({
      state: "cancelled",
      detail: expect.stringContaining("press Collect again"),
    });
    expect(await download(proposal.intent_id)).toMatchObject({ status: "refused" });
  });
});
