import { describe, expect, test, vi } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import {
  api,
  approved,
  chain,
  exportText,
  fault,
  newAgent,
  rail,
  setPolicy,
  setSwitches,
  times,
  withoutHashes,
} from "../support/actors.ts";
import { answer, choose, confirm, csv, propose, send, startImport } from "../support/imports.ts";
import { listen } from "../support/notifications.ts";
import { invite, openProduction, productionApi, sandboxOperator } from "../support/production.ts";
import { problemInExport } from "../support/verification.ts";
import { advance, restart, sql, useFreshWorld } from "../support/world.ts";

useFreshWorld();

const [OLD, NEW] = ["62001110001", "62009990009"];
const karoo = (account: string, amount: number, reference: string) =>
  `Karoo Packaging,FNB,${account},${amount},${reference}`;
const VELD = "Veld Tools,FNB,62005550005,60,V-1";
const paid = async () =>
  (await rail()).payouts.map(({ reference, account_number }: any) => `${reference} ${account_number}`).toSorted();
const sendDraft = async (draft: any) => send((await confirm(draft)).intent_id);
const stateOf = async (intentId: string) => (await api("GET", `/intents/${intentId}`)).state;

describe("a draft", () => {
  const UNCLEAR = `Name,Bank,Account,Total,Outstanding,Ref\nKaroo Packaging,FNB,${OLD},900,150,INV-1`;

  test("changes nothing, is stored encrypted, and is gone after a day", async () => {
    await newAgent();
    const before = await exportText();
    const draft = await answer(await startImport(csv(karoo(OLD, 5, "INV-1"))), { "cell.2.account_number": NEW });
    expect(draft).toMatchObject({
      ready: true,
      questions: [],
      problems: [],
      rows: [{ row: 2, name: "Karoo Packaging", account_number: NEW, amount_zar: "5.00", reference: "INV-1" }],
      left_out: [],
    });
    expect(await exportText()).toBe(before);
    expect(withoutHashes(await sql("select * from drafts"))).not.toMatch(/Karoo|6200/);
    await restart();
    await advance(DAY_MS - MINUTE_MS);
    expect(await api("GET", "/imports")).toMatchObject({ items: [{ import_id: draft.import_id }] });
    vi.setSystemTime(Date.now() + MINUTE_MS);
    expect(await confirm(draft)).toMatchObject({ code: "NOT_FOUND" });
    await advance(0);
    expect(await sql("select * from drafts")).toEqual([]);
  });

  test("is confirmed only when it is ready, and once, and then holds nothing of the file", async () => {
    const asked = await startImport(UNCLEAR);
    expect(asked).toMatchObject({ ready: false, questions: [{ text: expect.stringContaining("amount") }] });
    expect(await confirm(asked)).toMatchObject({ code: "WRONG_STATE", message: expect.stringContaining("1 question") });
    const draft = await choose(asked, "E");
    const runs = await times(3, () => confirm(draft));
    expect(runs.map(({ preview, replayed }) => [preview.amount_zar, replayed]).toSorted((a, b) => a[1] - b[1])).toEqual(
      [
        ["150.00", false],
        ["150.00", true],
        ["150.00", true],
      ],
    );
    expect(await sql("select sealed_tables, sealed_answers from drafts")).toEqual([
      { sealed_tables: null, sealed_answers: null },
    ]);
    expect(await api("DELETE", `/imports/${draft.import_id}`)).toMatchObject({ code: "WRONG_STATE" });
  });

  test("has its answer remembered for those headings, but only once it is confirmed", async () => {
    await choose(await startImport(UNCLEAR), "D");
    const draft = await startImport(UNCLEAR);
    expect(draft.ready).toBe(false);
    await send((await confirm(await choose(draft, "E"))).intent_id);
    const next = await startImport(UNCLEAR.replace("150,INV-1", "70,INV-2"));
    expect(next).toMatchObject({ ready: true, rows: [{ amount_zar: "70.00" }] });
    expect(await answer(next, { [next.answered[0].id]: "D" })).toMatchObject({ rows: [{ amount_zar: "900.00" }] });
  });

  test("is refused if what it would do has changed since it was shown", async () => {
    const agent = await newAgent();
    const draft = await startImport(csv(karoo(NEW, 5, "INV-1")));
    await agent.payee();
    expect(await confirm(draft)).toMatchObject({
      code: "WRONG_STATE",
      message: expect.stringContaining("has changed"),
    });
    await api("GET", `/imports/${draft.import_id}`);
    const stale = await api("POST", `/imports/${draft.import_id}/confirm`, { reading: draft.reading });
    expect(stale).toMatchObject({ code: "WRONG_STATE" });
    expect(await confirm(draft)).toMatchObject({ preview: { batch: { changed_accounts: 1 } } });
  });

  test("gives its run every row that was left out, with name, amount and why, and no account", async () => {
    await send(await propose(csv(VELD)));
    const draft = await startImport(
      csv(VELD, "Nobody,FNB,62003330003,0,Z", ",FNB,2026001,9,X", karoo(OLD, 5, "INV-1")),
    );
    const run = await confirm(await answer(draft, { "row.4": "leave_out" }));
    expect(run.preview.batch.left_out).toMatchObject([
      { row: 3, name: "Nobody", amount_zar: "0.00", why: "The amount is zero." },
      { row: 4, name: "****6001", amount_zar: "9.00", why: "You left it out." },
      { row: 2, name: "Veld Tools", amount_zar: "60.00", why: "It was paid on 12 March 2080." },
    ]);
    expect((await (await sandboxOperator()).request(run.approval_url)).text).toMatch(
      /R60\.00 Veld Tools Row 2\. It was paid on/,
    );
  });

  test("is for people who may see whole accounts, in production", async () => {
    const { owner } = await openProduction();
    expect(await startImport(csv(VELD), "production")).toMatchObject({ code: "NOT_PERMITTED" });
    const { location } = await owner.upload("production", csv(VELD), { review: "true" });
    expect((await owner.request(location ?? "")).text).toContain("62005550005");
    expect(await (await invite(owner, "auditor")).request(location ?? "")).toMatchObject({ status: 403 });
    expect(await productionApi("GET", location?.replace("/production", "") ?? "")).toMatchObject({
      code: "NOT_PERMITTED",
    });
  });
});

describe("changed bank details", () => {
  test("on a running sheet show old beside new, with the warning, and retire the old account", async () => {
    await send(await propose(csv(karoo(OLD, 5, "INV-1"))), 3 * DAY_MS);
    const runId = await propose(csv(karoo(OLD, 5, "INV-1"), karoo(NEW, 6, "INV-2")));
    expect((await (await sandboxOperator()).request(`/sandbox/intents/${runId}`)).text).toMatch(
      new RegExp(`commonest invoice fraud.*Until now .*${OLD} .*From now on .*${NEW}`),
    );
    await send(runId);
    expect(await paid()).toEqual(["INV-1 ****0001", "INV-2 ****0009"]);
    expect((await api("GET", "/payees")).items).toMatchObject([
      { payee_status: "active" },
      { payee_status: "replaced" },
    ]);
  });

  test("cannot be undone by an agent, by an erasure, or by a request from before, but only by an owner", async () => {
    const { owner, agent } = await openProduction();
    const approver = await invite(owner, "approver");
    const add = async (proposal: Promise<any>) => {
      const { intent_id } = await proposal;
      await owner.approve(intent_id);
      return agent.execute(intent_id);
    };
    const old = (await add(agent.addPayee())).result.payee_id;
    const early = agent.addPayee("Karoo Crates", OLD);
    await early;
    await add(agent.addPayee("Karoo Packaging", NEW, { replaces: old }));
    expect(await add(early)).toMatchObject({ code: "PAYEE_NOT_ACTIVE" });
    await owner.submit(`/production/payees/${old}/erase`);
    expect(await agent.addPayee("Other", `0${OLD}`)).toMatchObject({
      code: "PAYEE_NOT_ACTIVE",
      message: expect.stringContaining("owner"),
    });
    const { location } = await owner.upload("production", csv(karoo(OLD, 5, "INV-1")));
    expect((await owner.request(location ?? "")).text).toContain("retired for good");

    const lift = `/production/payees/${old}/lift-retirement`;
    expect(await approver.submit(lift)).toMatchObject({ status: 403 });
    expect(await owner.submit(lift)).toMatchObject({ status: 303 });
    expect(await agent.addPayee("Other", OLD)).toMatchObject({ state: "pending_approval" });
    expect(await problemInExport(await exportText("production"))).toBeUndefined();
  });

  test("can be only the bank, which retires no account", async () => {
    await (await newAgent()).payee();
    const draft = await startImport(csv(`Karoo Packaging,Absa,${OLD},5,INV-1`));
    await send((await confirm(await choose(draft, "given"))).intent_id);
    expect((await rail()).payouts).toMatchObject([{ bank: "absa", account_number: "****0001" }]);
    const [{ payee_id }] = (await api("GET", "/payees?status=active")).items;
    await api("DELETE", `/payees/${payee_id}`);
    expect(await startImport(csv(`Karoo Packaging,Absa,${OLD},6,INV-2`))).toMatchObject({ ready: true });
  });
});

describe("a file that is mended and uploaded again", () => {
  const [MISTYPED, MENDED] = [csv(karoo("62001110010", 9000, "INV-1"), VELD), csv(karoo(OLD, 9000, "INV-1"), VELD)];

  test("replaces the run that waits, whose amount then no longer counts against the limits", async () => {
    await setPolicy({ money_out: { daily_zar: "10000" } });
    const firstId = await propose(MISTYPED);
    const draft = await startImport(MENDED);
    expect(draft).toMatchObject({ ready: true, consequences: [expect.stringContaining("takes the place")] });
    expect(await stateOf(firstId)).toBe("pending_approval");
    const run = await confirm(draft);
    expect(run).not.toHaveProperty("needs_allowance");
    expect(await api("POST", `/intents/${firstId}/approve`)).toMatchObject({ code: "INTENT_CLOSED" });
    await send(run.intent_id);
    expect(await paid()).toEqual(["INV-1 ****0001", "V-1 ****0005"]);
  });

  test.each([[[]], [[VELD]]])("replaces a run that would change a known payee to a mistyped account", async (more) => {
    await (await newAgent()).payee();
    const firstId = await propose(csv(karoo("62001110010", 900, "INV-1"), ...more));
    const draft = await startImport(csv(karoo(OLD, 900, "INV-1"), ...more));
    expect(draft).toMatchObject({ ready: true, answered: [{ text: expect.stringContaining("All of its payouts") }] });
    await sendDraft(draft);
    expect(await stateOf(firstId)).toBe("cancelled");
    expect(await paid()).toEqual(["INV-1 ****0001", ...more.map(() => "V-1 ****0005")]);
  });

  test("says how the right account comes back, if the mistyped one is already cooling off", async () => {
    const payeeId = await (await newAgent()).payee();
    await setPolicy({ cooling_off_hours: 24 });
    await send(await propose(csv(karoo("62001110010", 900, "INV-1"))));
    const draft = await choose(await startImport(csv(karoo(OLD, 900, "INV-1"))), "replace");
    expect(draft).toMatchObject({ questions: [], problems: [{ message: expect.stringContaining("bring it back") }] });
    await (await sandboxOperator()).submit(`/sandbox/payees/${payeeId}/lift-retirement`);
    await send((await confirm(await answer(draft, {}))).intent_id, 2 * DAY_MS);
    expect(await paid()).toEqual(["INV-1 ****0001"]);
  });

  test("replaces a run that the owner let through to another payee's account", async () => {
    await send(await propose(csv(karoo(OLD, 5, "INV-0"), VELD)), 2 * DAY_MS);
    const wrong = await startImport(csv(karoo("62005550005", 900, "INV-1")));
    expect(wrong.questions).toMatchObject([{ text: expect.stringMatching(/of “Veld Tools”.*is another payee/) }]);
    const typed = await answer(await choose(wrong, "type"), { "cell.2.account_number": "" });
    expect(typed.rows).toMatchObject([{ name: "Karoo Packaging", account_number: OLD }]);

    const first = await choose(await startImport(csv(karoo("62005550005", 900, "INV-1"))), "holder");
    expect(first.rows).toMatchObject([{ name: "Veld Tools" }]);
    const firstId = (await confirm(first)).intent_id;
    await sendDraft(await choose(await startImport(csv(karoo(OLD, 900, "INV-1"))), "replace"));
    expect(await stateOf(firstId)).toBe("cancelled");
    expect(await paid()).toEqual(["INV-0 ****0001", "INV-1 ****0001", "V-1 ****0005"]);
  });

  test("does not drop what the owner chose to pay again, unless they say so twice", async () => {
    const rent = karoo(OLD, 48, "RENT");
    await send(await propose(csv(rent)), 30 * DAY_MS);
    const first = await startImport(csv(rent, VELD.replace("0005", "0050")));
    await confirm(await answer(first, { [first.answered[0].id]: "pay" }));
    const mended = await startImport(csv(rent, VELD));
    expect(await choose(mended, "leave_out")).toMatchObject({
      questions: [{ text: expect.stringMatching(/drops 1 payout.*R48.00 to “Karoo/) }],
    });
    await sendDraft(await choose(mended, "pay"));
    expect(await paid()).toEqual(["RENT ****0001", "RENT ****0001", "V-1 ****0005"]);
  });

  test("can replace one run and keep another", async () => {
    await propose(csv(karoo(OLD, 5, "INV-1")));
    const keptId = await propose(csv(VELD));
    const draft = await startImport(csv(karoo(OLD, 5, "INV-1"), VELD));
    await sendDraft(await answer(draft, { [draft.answered[0].id]: "replace" }));
    await send(keptId);
    expect(await paid()).toEqual(["INV-1 ****0001", "V-1 ****0005"]);
  });

  test("leaves that run alone if it was sent meanwhile", async () => {
    const firstId = await propose(MISTYPED);
    const draft = await startImport(MENDED);
    await send(firstId);
    expect(await confirm(draft)).toMatchObject({ code: "WRONG_STATE" });
    expect(await paid()).toHaveLength(2);
  });

  test("leaves that run alone if the new one is refused after all", async () => {
    const agent = await newAgent();
    const lostId = await approved(agent.payout(await agent.payee("Cape Couriers", "62002220002"), "7", "C-1"));
    await setSwitches({ lookup_lag_seconds: 10 });
    await fault("lose_reply");
    await agent.execute(lostId);
    await api("POST", `/intents/${lostId}/settle`, { outcome: "failed" });
    const firstId = await propose(MISTYPED);
    const draft = await startImport(`${MENDED}\nCape Couriers,,,7,C-1`);
    await advance(20_000);
    expect(await confirm(draft)).toMatchObject({ code: "WRONG_STATE" });
    expect([await stateOf(lostId), await stateOf(firstId)]).toEqual(["executed", "pending_approval"]);
    expect(await chain("intent_cancelled")).toEqual([]);
    expect(await agent.dailyRemaining()).toBe("15933.00");
  });
});

describe("an account that is replaced while a run to it waits", () => {
  async function stranded() {
    const agent = await newAgent();
    const replaces = await agent.payee();
    const runId = await propose(csv(karoo(OLD, 5, "0712345678"), VELD));
    const current = await agent.payee("Karoo Packaging", NEW, { replaces });
    return { agent, runId, current, operator: await sandboxOperator() };
  }

  test("is said before the approval, and its line can go to the new account", async () => {
    const { agent, runId, operator } = await stranded();
    expect(await agent.get(runId)).toMatchObject({ stranded: { count: 1, amount_zar: "5.00" } });
    for (const path of ["/sandbox", `/sandbox/intents/${runId}`])
      expect((await operator.request(path)).text).toContain("will not be sent");
    const draft = await choose(await api("POST", `/intents/${runId}/redirect`), "current");
    expect(draft.rows).toMatchObject([{ account_number: NEW, reference: "0712345678" }]);
    await send((await confirm(draft)).intent_id);
    await send(runId);
    expect(await paid()).toEqual(["****5678 ****0009", "V-1 ****0005"]);
    expect(await stateOf(runId)).toBe("executed");
  });

  test("is announced if the run is sent anyway, and the file can be uploaded again", async () => {
    const service = await listen();
    const { runId } = await stranded();
    await send(runId, HOUR_MS);
    expect(service.messages.map(({ body }) => body)).toContainEqual(expect.stringContaining("could not be sent"));
    await send(await propose(csv(karoo(NEW, 5, "0712345678"), VELD)));
    expect(await paid()).toEqual(["****5678 ****0009", "V-1 ****0005"]);
    expect(await stateOf(runId)).toBe("executed");
  });

  test.each([
    ["uploaded again", (_: string, file: string) => startImport(file), "0033"],
    ["redirected", async (id: string) => choose(await api("POST", `/intents/${id}/redirect`), "current"), "0022"],
  ])("strands another change of it, whose payout can be %s", async (_, wayOn, ending) => {
    await (await newAgent()).payee();
    const firstId = await propose(csv(karoo("62001110022", 900, "INV-1")));
    const file = csv(karoo("62001110033", 700, "INV-2"));
    const second = await startImport(file);
    expect(second.consequences).toEqual([expect.stringMatching(/invoice fraud.*Another change/)]);
    const secondId = (await confirm(second)).intent_id;
    await send(firstId);
    expect(await api("GET", `/intents/${secondId}`)).toMatchObject({ stranded: { amount_zar: "700.00" } });
    await send(secondId);
    await sendDraft(await wayOn(secondId, file));
    expect(await paid()).toEqual(["INV-1 ****0022", `INV-2 ****${ending}`]);
    expect(await api("GET", `/intents/${secondId}`)).not.toHaveProperty("stranded");
  });

  test("does not stop an agent from paying the new one", async () => {
    const { agent, current } = await stranded();
    expect(await agent.payout(current, "5", "0712345678")).toMatchObject({ state: "pending_approval" });
  });
});

const amountsPaid = async () => (await rail()).payouts.map(({ amount_zar }: any) => Number(amount_zar));

async function markRecurring() {
  for (const { payee_id } of (await api("GET", "/payees")).items)
    await api("PATCH", `/payees/${payee_id}`, { recurring: true });
}

describe("a row that was paid", () => {
  test("says when, and is asked about next month for a recurring payee, by name", async () => {
    const file = csv(karoo(OLD, 48, "Rent"), VELD);
    await send(await propose(file), 30 * DAY_MS);
    const again = await startImport(file);
    expect(again).toMatchObject({ ready: false, summary: "All of these were paid on 12 March 2080.", problems: [] });
    expect((await confirm(again)).message).toContain("All of these were paid on");
    await markRecurring();
    const draft = await startImport(file);
    expect(draft.questions).toMatchObject([
      { text: expect.stringMatching(/12 March 2080.*\nRow 2: Karoo Packaging, R48.00, Rent\nRow 3: Veld Tools, R60/) },
    ]);
    await sendDraft(await choose(draft, "pay"));
    expect(await paid()).toHaveLength(4);
    expect(await startImport(file)).toMatchObject({ summary: "All of these were paid on 11 April 2080." });
  });

  test("is known among any number of payouts under one reference", async () => {
    const rows = Array.from({ length: 26 }, (_, index) => karoo(OLD, 100 + index, "ACC 7731"));
    await send(await propose(csv(...rows.slice(0, 25))), 2 * DAY_MS);
    const draft = await startImport(csv(...rows));
    expect(draft.questions).toMatchObject([{ text: expect.stringMatching(/^Row 27:/) }]);
    await send((await confirm(await choose(draft, "pay"))).intent_id, 2 * DAY_MS);
    await markRecurring();
    await sendDraft(await startImport(csv(...rows, VELD)));
    expect((await amountsPaid()).toSorted()).toEqual([...rows.map((_, index) => 100 + index), 60]);
  });

  test.each([
    ["is left out", [karoo(OLD, 48, "RENT APR")], { "row.4": "leave_out" }],
    ["is for zero", [karoo(OLD, 0, "RENT APR")], {}],
    ["is not there", [], {}],
  ])("stays left out, as the owner said, if its recurring payee's other row %s", async (_, april, ticks) => {
    await send(await propose(csv(karoo(OLD, 48, "RENT MAR"))), 15 * DAY_MS);
    await markRecurring();
    const draft = await choose(await startImport(csv(VELD, karoo(OLD, 48, "RENT MAR"), ...april)), "leave_out");
    await sendDraft(await answer(draft, ticks));
    expect(await paid()).toEqual(["RENT MAR ****0001", "V-1 ****0005"]);
  });

  test("does not account for a second row like it", async () => {
    const row = karoo(OLD, 500, "ACC 7731");
    await send(await propose(csv(row)), 20 * DAY_MS);
    const draft = await startImport(csv(row, row));
    expect(await choose(draft, "leave_out")).toMatchObject({ summary: "There is nothing to pay." });
    await sendDraft(await choose(draft, "pay"));
    expect(await amountsPaid()).toEqual([500, 500]);
  });

  test("does not pass its answer on to that second row", async () => {
    const row = karoo(OLD, 500, "ACC 7731");
    await send(await propose(csv(row)), 20 * DAY_MS);
    const draft = await choose(await startImport(csv(row, row, VELD)), "leave_out");
    await sendDraft(await answer(draft, { [draft.answered[0].id]: "pay", "row.2": "leave_out" }));
    expect(await amountsPaid()).toEqual([500, 60]);
  });
});
