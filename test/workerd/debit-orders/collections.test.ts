import { describe, expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { upload } from "../invoices/support.ts";
import { download, notices, until } from "../paying/support.ts";
import { api, approved, chain, exportText, fault, newAgent, setPolicy, times } from "../support/actors.ts";
import { choose, confirm } from "../support/imports.ts";
import { openProduction, productionApi, productionChain } from "../support/production.ts";
import { prove } from "../support/verification.ts";
import { advance, sandboxRail, useFreshWorld } from "../support/world.ts";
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
  output,
  run,
  toStitch,
} from "./support.ts";

useFreshWorld();

describe("a run", () => {
  test("takes what is due, needs a person, and collects once however often its file is sent", async () => {
    const { agent, ids } = await gym();
    await api("POST", `/rail/mandates/${ids[2]}/stop`);
    await advance(MINUTE_MS);
    const proposed = run(agent);
    const { intent_id, preview } = await proposed;
    expect(preview).toMatchObject({ amount_zar: "900.00", left_out: [{ name: "GYM-3" }] });
    expect(await download(intent_id)).toMatchObject({ code: "APPROVAL_REQUIRED" });
    const { text } = await filed(proposed);
    expect(text.replaceAll(/RG[A-Z]{12}|\b[\da-f]{32}\b|bWFu[^,]+/g, "*")).toMatch(
      /^RECORD_TYPE,CLIENT_ID.*\nP,test-sandbox-rail,COLLECTIONS,DEBICHECK,COLLECTION\n.*\nH,\*,2080-03-12T08:\d\d:\d\dZ\n.*\nD,\*,\*,GYM-1,450.00,\*,2080-03-25,0\nD.*\n.*\nT,2,900.00,0,0.00\n$/,
    );
    expect(await outcomes(agent)).toEqual(["unknown", "unknown"]);

    await advance(DAY_MS);
    expect(await download(intent_id)).toMatchObject({ text, warning: expect.stringContaining("same file") });
    const [first, second] = [await toStitch(text), await toStitch(text)];
    expect(await collected()).toEqual(["GYM-1", "GYM-2"]);
    await addResults(second.reply);
    expect(await outcomes(agent)).toEqual(["unknown", "unknown"]);
    await addResults(first.reply);
    expect(await outcomes(agent)).toEqual(["on_its_way", "on_its_way"]);
    await addResults(first.output);
    expect(await addResults(second.output)).toMatchObject({ added: 0, already_known: 2 });
    expect(await agent.get(intent_id)).toMatchObject({ outcome: "paid", paid_zar: "900.00" });
    expect(await moneyIn(agent)).toBe("900.00");
    expect((await run(agent)).message).toContain("was collected for this period");
    expect(await exportText()).not.toMatch(/Lerato/);
  });

  test("waits in the inbox for its file, which no agent can send, and lapses when its notice runs out", async () => {
    const { agent } = await gym(1);
    await until("2080-03-22");
    const id = await approved(run(agent));
    await advance(MINUTE_MS);
    expect(await notices()).toMatchObject([{ why: "file_due" }]);
    const [line] = (await agent.call("list_collections")).items;
    expect(await agent.execute(line.intent_id)).toMatchObject({ code: "FILE_NEEDED" });
    await until("2080-03-23", 0);
    expect(await download(id)).toMatchObject({ code: "WRONG_STATE" });
    expect(await notices()).toMatchObject([{ why: "lapsed" }]);
  });

  test("that is raced is proposed once", async () => {
    const { agent } = await gym();
    const raced = await times(5, () => run(agent));
    expect(raced.filter(({ status }) => status === "ok")).toHaveLength(1);
  });

  test("refuses what is outside the terms or the notice", async () => {
    const {
      agent,
      ids: [mandate_id],
    } = await gym(1);
    const why = async (date: string, ...lines: object[]) => (await run(agent, date, { lines })).message;
    expect(await why("2080-03-26", { mandate_id })).toContain("not due on that day");
    expect(await why(DUE, { mandate_id, amount_zar: "450.01" })).toContain("at most R450.00");
    expect(await why(DUE, { mandate_id }, { mandate_id })).toContain("twice");
    expect(await why(DUE, { mandate_id: "other" })).toContain("not one that Randgate has");
    expect(await why("2080-04-25", { mandate_id })).toContain("to 2080-04-16");
    await until("2080-03-23");
    expect(await why(DUE, { mandate_id })).toContain("from 2080-03-26");
  });

  test("has a monthly limit of its own, which is asked again for the file, as the freeze is", async () => {
    const { agent, ids } = await gym();
    await setPolicy({ money_in: { collections_monthly_zar: "1000" } });
    expect(await run(agent)).toMatchObject({ code: "LIMIT_MONTHLY" });
    const id = await approved(run(agent, DUE, { lines: ids.slice(1).map((mandate_id) => ({ mandate_id })) }));
    expect(await run(agent)).toMatchObject({ code: "LIMIT_MONTHLY", remaining_zar: "100.00" });
    await setPolicy({ money_in: { collections_monthly_zar: "899" } });
    expect(await download(id)).toMatchObject({ code: "LIMIT_MONTHLY" });
    await setPolicy({ frozen: true });
    expect(await download(id)).toMatchObject({ code: "FROZEN" });
  });

  test("drops a mandate that is stopped before its file is made, and gives no outdated file", async () => {
    const { agent, ids } = await gym();
    const id = await approved(run(agent));
    await api("POST", `/rail/mandates/${ids[0]}/stop`);
    await advance(MINUTE_MS);
    expect((await download(id)).text).toMatch(/\nT,2,900.00/);
    expect(await outcomes(agent)).toEqual(["cancelled", "unknown", "unknown"]);
    await api("POST", `/rail/mandates/${ids[1]}/stop`);
    await advance(MINUTE_MS);
    expect((await download(id)).message).toContain("out of date");
  });

  test("gets no second collection from a change of day", async () => {
    const {
      agent,
      ids: [id = ""],
    } = await gym(1);
    await filed(run(agent));
    await agent.carryOut(amend(agent, id, { collection_day: 28 }));
    await authoriseAll();
    expect((await run(agent, "2080-03-28")).message).toContain("for this period");
  });

  test.each([
    [{ frequency: "weekly", collection_day: 5 }, ["03-15", "03-22", "03-29", "04-05", "04-12"]],
    [{ frequency: "fortnightly", collection_day: 12 }, ["03-15", "03-29", "04-12"]],
    [{ frequency: "quarterly", collection_day: 15 }, ["03-15"]],
    [{ frequency: "biannually", collection_day: 99 }, ["03-31"]],
    [{ frequency: "ad_hoc", collection_day: 5 }, ["03-29"]],
    [{ frequency: "ad_hoc", collection_day: 7 }, ["04-01"]],
    [{ frequency: "ad_hoc", collection_day: 14 }, ["03-30"]],
    [{ collection_day: 15, first_collection_date: "2080-03-18", first_collection_zar: "900" }, ["03-18", "04-15"]],
  ])("collects %j on %j", async (terms, expected) => {
    const agent = await newAgent();
    await agent.carryOut(agent.mandate(terms));
    await authoriseAll();
    const taken = [];
    for (const { date } of (await api("GET", "/collections/due")).items)
      if ((await run(agent, date)).status === "ok") taken.push(date.slice(5));
    expect(taken).toEqual(expected);
  });
});

describe("results", () => {
  test.each<[string, (line: any, row: number, verdict: string) => string]>([
    [
      "LINE,CONSENT_ID,CONTRACT_REFERENCE,STATUS,STATUS_CODE,STATUS_REASON",
      (l, row, v) => `${row},${l.mandate},${l.contract},${v}`,
    ],
    [
      "LINE,EXTERNAL_BATCH_REFERENCE,EXTERNAL_COLLECTION_REFERENCE,CONTRACT_REFERENCE,STATUS,STATUS_CODE,STATUS_REASON",
      (l, row, v) => `${row},B,${l.code},${l.contract},${v}`,
    ],
    ["LINE,ID,STATUS,ERROR_CODE,ERROR_REASON", (l, row, v) => `${row},${l.mandate},${v}`],
    [
      "LINE,EXTERNAL_BATCH_REFERENCE,EXTERNAL_COLLECTION_REFERENCE,CONSENT_ID,STATUS,ERROR_CODE,ERROR_REASON",
      (l, row, v) => `${row},B,${l.code},${l.mandate},${v}`,
    ],
  ])("a REPLY headed %s is read", async (headings, write) => {
    const { agent } = await gym(4);
    const { lines } = await filed(run(agent));
    const verdicts = [
      "SUCCESS",
      "FAILED,DATA_VALIDATION_ERROR,UNMATCHED_MANDATE",
      "FAILED,DATA_VALIDATION_ERROR,DUPLICATE_COLLECTION_NONCE",
    ];
    await addResults(
      [`RECORD_TYPE,${headings}`, ...verdicts.map((each, at) => `D,${write(lines[at], 6 + at, each)}`)].join("\r\n"),
    );
    expect(await outcomes(agent)).toEqual(["on_its_way", "failed", "unknown", "unknown"]);
  });

  test("a REPLY whose trailer failed settles no good line, and one that fits two runs is asked about", async () => {
    const { agent } = await gym(1);
    const march = await filed(run(agent));
    const reply = `RECORD_TYPE,LINE,ID,STATUS,ERROR_CODE,ERROR_REASON\nD,6,${march.lines[0]?.mandate},SUCCESS`;
    expect(await upload("collection_results", `${reply}\nT,8,,FAILED,X,MISMATCHED_TOTAL_VALUE`)).toMatchObject({
      ready: false,
      notes: [expect.stringContaining("MISMATCHED_TOTAL_VALUE")],
    });
    await until("2080-04-01");
    await filed(run(agent, "2080-04-25"));
    const draft = await upload("collection_results", reply);
    expect(draft).toMatchObject({ ready: false, questions: [{ choices: [{}, { value: march.id }] }] });
    await confirm(await choose(draft, march.id));
    expect(await outcomes(agent)).toEqual(["on_its_way", "unknown"]);
  });

  test("what is not Randgate's, or is for another sum, is left out, and another kind of file is refused", async () => {
    const { agent } = await gym(1);
    const {
      lines: [line],
      text,
    } = await filed(run(agent));
    const draft = await upload(
      "collection_results",
      output([{ ...line, amount: "45.00" }, "SUCCESS"], [{ ...line, code: "X1" }, "SUCCESS"]),
    );
    expect(draft).toMatchObject({ ready: false, left_out: [{ row: 2 }, { row: 3 }] });
    for (const file of [text, "Name,Amount\nA,1"])
      expect(await upload("collection_results", file)).toMatchObject({ code: "INVALID_ARGUMENT" });
  });

  test.each([[[0, 1, 2]], [[2, 1, 0]], [[1, 0, 2, 1, 0]]])(
    "give the same outcomes and books in the order %j",
    async (order) => {
      const { agent } = await gym(5);
      const {
        lines: [a, b, c, d, e],
      } = await filed(run(agent));
      await until("2080-03-27");
      const files = [
        output([a, "PENDING"], [b, "SUCCESS"], [c, "SUCCESS"], [d, "SUCCESS"], [e, "SUCCESS"]),
        output([a, "SUCCESS"], [b, "UNPAID", "INSUFFICIENT_FUNDS"], [e, "REVERSED"]),
        output([c, "DISPUTED"], [d, "FAILED", "BANK_ERROR"]),
      ];
      await addResults(...order.map((index) => files[index] ?? ""));
      const { items, totals } = await agent.call("list_collections");
      expect(items.toReversed()).toMatchObject([
        { outcome: "paid", label: "Lerato Abmolefe" },
        { outcome: "returned", can_retry: true },
        { outcome: "returned", can_retry: false },
        { outcome: "unknown" },
        { outcome: "unknown" },
      ]);
      expect([totals.collected_zar, await moneyIn(agent)]).toEqual(["450.00", "450.00"]);
      const { books } = await api("GET", "/month?month=2080-03&format=csv");
      expect(books).toMatchObject({
        in_zar: "450.00",
        out_zar: "0.00",
        movements: 5,
        gaps: [expect.stringContaining("2 debit orders")],
      });
      expect(books.file).toContain("2080-03-27,collection_reversal,-450.00");
    },
  );

  test("a line with no answer stays unknown, is not tried again, and comes to the inbox", async () => {
    const { agent } = await gym(2);
    const { id, lines } = await filed(run(agent));
    await addResults(output([lines[0], "SUCCESS"]));
    await until("2080-03-28");
    expect([await outcomes(agent), await notices()]).toMatchObject([
      ["paid", "unknown"],
      [{ why: "no_result", count: 1 }],
    ]);
    expect((await run(agent, "2080-04-01", { retry_of: id })).message).toContain(
      "Nothing in that run has surely failed",
    );
  });

  test("lines that failed for different reasons are not all given the first one's", async () => {
    const { agent } = await gym(3);
    const {
      lines: [a, b, c],
    } = await filed(run(agent));
    await addResults(output([a, "FAILED", "INSUFFICIENT_FUNDS"], [b, "FAILED", "INSUFFICIENT_FUNDS"]));
    expect(await notices()).toMatchObject([{ count: 2, detail: "INSUFFICIENT_FUNDS" }]);
    await addResults(output([c, "FAILED", "INACTIVE_ACCOUNT"]));
    expect((await notices()).map(({ count, detail }: any) => [count, detail])).toEqual([[3, undefined]]);
  });
});

describe("a retry", () => {
  test("is for the new instalment once the price has come down", async () => {
    const {
      agent,
      ids: [id = ""],
    } = await gym(1);
    const first = await filed(run(agent));
    await addResults(output([first.lines[0], "FAILED", "INSUFFICIENT_FUNDS"]));
    await agent.carryOut(amend(agent, id, { instalment_zar: "300" }));
    await authoriseAll();
    expect((await agent.call("list_collections")).items).toMatchObject([{ can_retry: true }]);
    expect(await run(agent, "2080-04-01", { retry_of: first.id })).toMatchObject({ preview: { amount_zar: "300.00" } });
  });

  test("takes only what may pass with time, once, and within the period", async () => {
    const { agent } = await gym(4);
    const first = await filed(run(agent));
    await fault("fail_collection", 2);
    await fault("close_account");
    await addResults((await toStitch(first.text)).output);
    expect(await notices()).toMatchObject([{ why: "failed", count: 3 }]);
    await until("2080-03-26");
    expect((await run(agent, "2080-04-25", { retry_of: first.id })).message).toContain("only before 25 April");
    const proposed = run(agent, "2080-04-01", { retry_of: first.id });
    expect((await proposed).preview).toMatchObject({
      amount_zar: "900.00",
      left_out: [{ why: expect.stringContaining("INACTIVE_ACCOUNT") }],
    });
    expect(await run(agent, "2080-04-02", { retry_of: first.id })).toMatchObject({ status: "refused" });
    const second = await filed(proposed);
    await fault("fail_collection");
    await addResults((await toStitch(second.text)).output);
    expect(await collected()).toEqual(["GYM-4", "GYM-2"]);
    expect((await run(agent, "2080-04-05", { retry_of: second.id })).message).toContain("failed twice");
    expect((await run(agent, "2080-04-25")).preview.amount_zar).toBe("1800.00");
  });

  test("of a line that only seemed refused has the same nonce, so Stitch takes it once", async () => {
    const { agent } = await gym(1);
    const first = await filed(run(agent));
    const accepted = await toStitch(first.text);
    await until("2080-03-26");
    await addResults((await toStitch(first.text)).reply);
    expect(await outcomes(agent)).toEqual(["failed"]);
    await toStitch((await filed(run(agent, "2080-04-01", { retry_of: first.id }))).text);
    expect(await collected()).toEqual(["GYM-1"]);
    await addResults(accepted.output);
    expect([await outcomes(agent), await notices()]).toMatchObject([["paid", "unknown"], [{ why: "overruled" }]]);
  });

  test("does not take a duplicate, even once a person has withdrawn it", async () => {
    const { agent } = await gym(1);
    const { id, text } = await filed(run(agent));
    await toStitch(text);
    await addResults((await toStitch(text)).reply);
    await api("POST", `/intents/${id}/withdraw`);
    expect((await run(agent, "2080-04-01", { retry_of: id })).message).toContain("no OUTPUT has shown as failed");
  });

  test("of what a person withdrew is dropped if a result shows it after all", async () => {
    const { agent } = await gym(2);
    const first = await filed(run(agent));
    await api("POST", `/intents/${first.id}/withdraw`);
    expect(await download(first.id)).toMatchObject({ code: "WRONG_STATE" });
    const proposed = run(agent, DUE, { retry_of: first.id });
    await proposed;
    await addResults(output([first.lines[0], "SUCCESS"]));
    expect((await filed(proposed)).lines).toMatchObject([{ nonce: first.lines[1]?.nonce }]);
    expect(await outcomes(agent)).toEqual(["paid", "failed", "cancelled", "unknown"]);
    expect(await chain("outcome_overruled")).toHaveLength(1);
  });
});

test("in production only a person makes the file or withdraws a line, and the chain proves it", async () => {
  const { owner, agent } = await openProduction();
  const mandate = await agent.mandate();
  await owner.submit(`/production/intents/${mandate.intent_id}/approve`, { execute: "true" });
  await advance(MINUTE_MS);
  await sandboxRail().authoriseMandates();
  await advance(10 * MINUTE_MS);
  const { intent_id } = await run(agent);
  await owner.submit(`/production/intents/${intent_id}/approve`, {});
  for (const step of ["file", "withdraw"])
    expect(await productionApi("POST", `/intents/${intent_id}/${step}`)).toMatchObject({ code: "NOT_PERMITTED" });
  expect((await owner.post(`/production/debit-orders/runs/${intent_id}`, {})).text).toContain("Your file is ready");
  await owner.submit(`/production/debit-orders/runs/${intent_id}/withdraw`, {});
  expect(await outcomes(agent)).toEqual(["failed"]);
  expect(await prove(await productionChain())).toHaveLength(3);
});
