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
import { upload } from "../invoices/support.ts";
import { download } from "../paying/support.ts";
import { approved, chain, newAgent } from "../support/actors.ts";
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

test("a period that was collected after a backup has a warning, and the nonces that Stitch refuses", async () => {
  const { agent } = await gym(2);
  const { parts } = await backUp(await newRecoveryKey());
  const first = await filed(run(agent));
  await toStitch(first.text);
  await moveHouse();
  await restore(parts);
  await levelAndUnfreeze();
  const proposal = await run(agent, DUE);
  expect(proposal.preview.warnings.join()).toContain("Randgate was restored");
  const second = await filed(Promise.resolve(proposal));
  await addResults((await toStitch(second.text)).reply);
  expect([(await collected()).length, await outcomes(agent)]).toEqual([2, ["unknown", "unknown"]]);
});
