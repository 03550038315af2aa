import { expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { memberRow } from "../../members.ts";
import { upload } from "../invoices/support.ts";
import { notices } from "../paying/support.ts";
import { api, approved, exportText, fault, newAgent, rail } from "../support/actors.ts";
import { answer, choose, confirm, send } from "../support/imports.ts";
import { newVisitor, sandboxOperator } from "../support/production.ts";
import { advance, sql, useFreshWorld } from "../support/world.ts";
import { amend, authoriseAll, filed, gym, membersFile, run } from "./support.ts";

useFreshWorld();

const termsOf = async (agent: any, mandate_id: string) => (await agent.call("list_mandates", { mandate_id })).items[0];

test("a file's members are asked under one approval, and their labels are encrypted, erasable and not in the chain", async () => {
  const { agent, ids } = await gym();
  expect((await rail()).mandates).toMatchObject([1, 2, 3].map(() => ({ state: "granted", amount_zar: "450.00" })));
  const list = await agent.call("list_mandates", { search: "acmol" });
  expect(list).toMatchObject({
    items: [{ label: "Lerato Acmolefe", reference: "GYM-2" }],
    totals: { covers: "all_matches", count: 1, groups: [{ status: "granted", instalments_zar: "450.00" }] },
  });
  expect(JSON.stringify(list)).not.toMatch(/12345000|8001015/);
  await api("PUT", `/mandates/${ids[0]}/label`, { label: "Sipho's mother" });
  const stored = JSON.stringify([await sql("select * from parties"), await sql("select * from intents")]);
  expect(stored + (await exportText())).not.toMatch(/Lerato|Sipho|12345000|8001015/);
  expect((await agent.call("list_intents", { operation: "create_mandates" })).items).toMatchObject([
    { outcome: "authorised" },
  ]);

  await api("DELETE", `/customers/${list.items[0].intent_id}`);
  expect((await agent.call("list_mandates")).items.map(({ label }: any) => label)).toEqual([
    "Lerato Admolefe",
    "Name erased",
    "Sipho's mother",
  ]);
});

test("a title and a total do not get in the way", async () => {
  const file = `Members\n${membersFile(memberRow(1), memberRow(2))}\nTotal,,,,,900,`;
  expect(await upload("mandates", file)).toMatchObject({ ready: true, summary: "2 mandates" });
});

test("a list that is rejected leaves no label behind", async () => {
  const { intent_id } = await confirm(await upload("mandates", membersFile(memberRow(1))));
  expect(await sql("select id from parties")).toHaveLength(1);
  await api("POST", `/intents/${intent_id}/reject`);
  expect(await sql("select id from parties")).toEqual([]);
});

test("every bad row of a file is a problem that can be mended", async () => {
  const rows = [
    memberRow(1),
    memberRow(2).with(4, "gym 1"),
    memberRow(3, 450, 31),
    memberRow(4).with(1, "8001015009088"),
    memberRow(5).with(2, "Investec"),
  ];
  const draft = await upload("mandates", membersFile(...rows));
  expect(draft.problems.map(({ id }: any) => id)).toEqual([
    "cell.3.reference",
    "cell.4.collection_day",
    "cell.5.id_number",
    "cell.6.bank",
  ]);
  const mends = {
    "cell.3.reference": "GYM-2",
    "cell.4.collection_day": "1st",
    "row.5": "leave_out",
    "row.6": "leave_out",
  };
  const proposed = await confirm(await answer(draft, mends));
  expect(proposed.preview).toMatchObject({ summary: "Ask 3 customers to authorise a debit order", left_out_count: 2 });
  expect(await exportText()).not.toMatch(/Lerato/);
});

test("a member who has left is asked about, and two on one account are warned of", async () => {
  const file = membersFile(
    [...memberRow(1), "Active"],
    [...memberRow(1).with(4, "GYM-2"), ""],
    [...memberRow(3), "Left"],
  );
  const draft = await upload("mandates", file.replace("Day", "Day,Status"));
  expect(draft.questions).toMatchObject([{ text: expect.stringContaining("Left") }]);
  const { preview } = await confirm(await choose(draft, "leave_out"));
  expect(preview.warnings).toContain("With warnings of their own: 1 line.");
});

test("the same list again asks for nothing, and with new prices asks for changes", async () => {
  const { agent } = await gym();
  expect(await upload("mandates", membersFile(memberRow(1), memberRow(2)))).toMatchObject({ ready: false, rows: [] });
  const proposed = await confirm(
    await upload("mandates", membersFile(memberRow(1, 500), memberRow(2, 500), memberRow(3))),
  );
  expect(proposed.preview.summary).toBe("Change 2 debit orders");
  await send(proposed.intent_id);
  expect((await agent.call("list_mandates")).totals.groups).toMatchObject([{ instalments_zar: "1350.00" }]);
  await authoriseAll();
  expect((await agent.call("list_mandates")).totals.groups).toMatchObject([{ instalments_zar: "1450.00" }]);
});

test("a declined mandate says why, is in the inbox, and its contract number is refused at once", async () => {
  const agent = await newAgent();
  const { intent_id, result } = await agent.carryOut(agent.mandate());
  await newVisitor().post(result.url, { answer: "decline" });
  await advance(3 * DAY_MS);
  expect(await agent.get(intent_id)).toMatchObject({ outcome: "failed", detail: "The customer declined it." });
  expect(await notices()).toMatchObject([{ why: "declined" }]);
  expect(await agent.mandate()).toMatchObject({ code: "INVALID_ARGUMENT", field: "reference", intent_id });
  expect(await agent.mandate({ reference: "GYM-2" })).toMatchObject({ state: "pending_approval" });
});

test("a customer's stop is in the inbox, and the owner's own ending is not", async () => {
  const { agent, ids } = await gym(2);
  await agent.carryOut(agent.call("cancel_mandate", { idempotency_key: "end", mandate_id: ids[0] }));
  await advance(MINUTE_MS);
  expect(await notices()).toEqual([]);
  await (
    await sandboxOperator()
  ).post(`/sandbox/rail/mandates?mandate_id=${encodeURIComponent(ids[1] ?? "")}&answer=stop`, {});
  await advance(MINUTE_MS);
  expect(await notices()).toMatchObject([{ why: "stopped", count: 1 }]);
});

test("a second mandate on one account, at another price, warns", async () => {
  const agent = await newAgent();
  expect((await agent.carryOut(agent.mandate())).preview.warnings).toEqual([]);
  const { preview } = await agent.mandate({ reference: "GYM-2", instalment_zar: "300" });
  expect(preview.warnings).toEqual([expect.stringContaining("another mandate")]);
});

test("the approver and the customer both read every term in words", async () => {
  const agent = await newAgent();
  const first = { first_collection_date: "2080-03-20", first_collection_zar: "900" };
  const proposed = agent.mandate({
    instalment_zar: "450",
    maximum_zar: "600",
    frequency: "quarterly",
    collection_day: 99,
    ...first,
  });
  const approvers = await (await sandboxOperator()).request((await proposed).approval_url);
  const customers = await newVisitor().request((await agent.carryOut(proposed)).result.url);
  for (const { text } of [approvers, customers]) {
    expect(text).toMatch(
      /R450\.00 every three months, on the last day of the month.*R600\.00.*R900\.00 on 20 March 2080/,
    );
    expect(text).not.toMatch(/day 99|At most/);
  }
});

test("the old terms hold until an amendment succeeds, and for good if it is declined", async () => {
  const {
    agent,
    ids: [id = ""],
  } = await gym(1);
  const first = await agent.carryOut(amend(agent, id, { instalment_zar: "500" }));
  expect(first).toMatchObject({ outcome: "awaiting_customer", preview: { mandate_was: { instalment_zar: "450.00" } } });
  expect(await amend(agent, id, { collection_day: 1 })).toMatchObject({
    code: "WRONG_STATE",
    intent_id: first.intent_id,
  });
  expect(await run(agent, undefined, { lines: [{ mandate_id: id, amount_zar: "500" }] })).toMatchObject({
    message: expect.stringContaining("at most R450.00"),
  });
  await api("POST", `/rail/mandates/${id}/decline`);
  await advance(MINUTE_MS);
  expect(await termsOf(agent, id)).toMatchObject({ instalment_zar: "450.00", amendment: { outcome: "failed" } });
  expect(await notices()).toMatchObject([{ why: "declined" }]);

  const second = await agent.carryOut(amend(agent, id, { instalment_zar: "500", tracking: true }));
  await authoriseAll();
  expect([(await agent.get(first.intent_id)).outcome, (await agent.get(second.intent_id)).outcome]).toEqual([
    "failed",
    "authorised",
  ]);
  expect((await filed(run(agent))).lines).toMatchObject([{ amount: "500.00", tracking: "3" }]);
  expect(await amend(agent, id, { instalment_zar: "500" })).toMatchObject({ code: "INVALID_ARGUMENT" });
  expect(await amend(agent, id, { maximum_zar: "751" })).toMatchObject({ field: "maximum_zar" });
});

test.each(["lose_reply", "lose_request", "repeat_request"])("an amendment survives %s", async (name) => {
  const {
    agent,
    ids: [id = ""],
  } = await gym(1);
  const intentId = await approved(amend(agent, id, { collection_day: 28 }));
  await fault(name);
  await agent.execute(intentId);
  await advance(MINUTE_MS);
  await authoriseAll();
  expect(await agent.get(intentId)).toMatchObject({ state: "executed", outcome: "authorised" });
  expect((await rail()).mandates).toMatchObject([{ terms: { collection_day: 28 } }]);
});

test("under a yearly increase, which the bank does not ask about, the price rises only by that and once a year", async () => {
  const {
    agent,
    ids: [id = ""],
  } = await gym(1);
  await agent.carryOut(amend(agent, id, { yearly_increase_percent: "10" }));
  await authoriseAll();
  expect((await amend(agent, id, { instalment_zar: "460" })).message).toContain("next on 12 March 2081");
  await advance(366 * DAY_MS);
  expect((await amend(agent, id, { instalment_zar: "495.01" })).message).toContain("at most R45.00");
  await agent.carryOut(amend(agent, id, { instalment_zar: "495" }));
  expect(await termsOf(agent, id)).toMatchObject({ instalment_zar: "495.00", yearly_increase_percent: "10.00" });
  expect(await amend(agent, id, { instalment_zar: "496" })).toMatchObject({ code: "INVALID_ARGUMENT" });
  await agent.carryOut(amend(agent, id, { yearly_increase_zar: "0" }));
  await authoriseAll();
  expect(await termsOf(agent, id)).not.toHaveProperty("yearly_increase_percent");
});

test("a stop whose webhook is lost is found by the poll, also in a mandate's second year", async () => {
  const { agent, ids } = await gym(1);
  await advance(370 * DAY_MS);
  await fault("drop_webhook");
  await api("POST", `/rail/mandates/${ids[0]}/stop`);
  await advance(2 * DAY_MS);
  expect((await agent.call("list_mandates")).items).toMatchObject([{ mandate_status: "paused" }]);
});
