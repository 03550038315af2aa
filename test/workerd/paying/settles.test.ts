import { describe, expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { upload } from "../invoices/support.ts";
import { api, approved, exportText, fault, newAgent, setPolicy } from "../support/actors.ts";
import { choose, confirm } from "../support/imports.ts";
import { sandboxOperator } from "../support/production.ts";
import { problemInExport } from "../support/verification.ts";
import { advance, useFreshWorld } from "../support/world.ts";
import { inbox, OWN_ACCOUNT, sent, until, withPayees } from "./support.ts";

useFreshWorld();

const LIST = "INV1041, INV1042, INV1057 less CN12";
const of = (amounts: Record<string, string>) => ({
  settles: Object.entries(amounts).map(([number, amount_zar]) => ({ number, amount_zar })),
});
const SETTLES = of({ INV1041: "100", INV1042: "200", INV1057: "50", CN12: "-30" });
const DUPLICATE = { code: "DUPLICATE_SUSPECTED" };

describe.each([
  ["as a list in its reference", LIST, {}],
  ["in settles", "March", SETTLES],
])("a payout that names its invoices %s", (_, reference, more) => {
  async function paid() {
    const world = await withPayees();
    const first = await world.agent.carryOut(world.agent.payout(world.karoo, "320", reference, more));
    await advance(2 * DAY_MS);
    return { ...world, first };
  }

  test("is one payment, whose preview lists them", async () => {
    const { first } = await paid();
    expect(first.preview.settles).toMatchObject([
      { number: "INV1041" },
      { number: "INV1042" },
      { number: "INV1057" },
      { number: "CN12", is_credit: true },
    ]);
    expect(first.preview.payer_statement_reference).toBe(reference === LIST ? "INV1041 and 3 more" : "March");
    expect([await sent(), await problemInExport(await exportText())]).toEqual([["320.00"], undefined]);
  });

  test("guards each: alone, in another combination, in a run, on another rail, at any age", async () => {
    const { agent, karoo, protea, first } = await paid();
    await api("PUT", "/bank-account", OWN_ACCOUNT);
    await until("2080-07-01");
    const again = { ...DUPLICATE, intent_id: first.intent_id };
    expect(await agent.payout(karoo, "200", "inv-1042")).toMatchObject({
      ...again,
      message: expect.stringContaining("1042"),
    });
    expect(await agent.payout(karoo, "9", "INV1057 & INV2000", { rail: "bank" })).toMatchObject(again);
    expect(await agent.payout(karoo, "9", "April", of({ INV2000: "4", INV1041: "5" }))).toMatchObject(again);
    expect(await agent.run([{ payee_id: karoo, amount_zar: "7", reference: "INV1042" }])).toMatchObject(again);
    const line = { payee_id: karoo, amount_zar: "7", reference: "X", ...of({ INV1057: "7" }) };
    expect(await agent.run([line])).toMatchObject(again);
    expect(await agent.payout(protea, "200", "INV1042")).toMatchObject({ status: "ok" });
    expect(await agent.run([{ ...line, not_duplicate_of: first.intent_id }])).toMatchObject({ status: "ok" });
  });

  test("guards them through a change of account, for a recurring payee, and in an upload", async () => {
    const { agent, karoo } = await paid();
    const moved = await agent.payee("Karoo Packaging", "62003330003", { replaces: karoo });
    await api("PATCH", `/payees/${moved}`, { recurring: true });
    await advance(20 * DAY_MS);
    expect(await agent.payout(moved, "200", "INV1042")).toMatchObject(DUPLICATE);
    const draft = await upload("run", "Name,Amount,Reference\nKaroo Packaging,200,INV1042");
    expect(draft.questions).toMatchObject([{ text: expect.stringContaining("INV1042") }]);
    expect(await choose(draft, "leave_out")).toMatchObject({ rows: [] });
  });

  test("uses up its credit note, whoever says otherwise", async () => {
    const { agent, karoo, first } = await paid();
    const refused = { status: "refused", message: expect.stringContaining("CN12") };
    const insisting = { not_duplicate_of: first.intent_id };
    expect(await agent.payout(karoo, "70", "INV3 less CN12")).toMatchObject(refused);
    expect(await agent.payout(karoo, "70", "INV1041 less CN12", insisting)).toMatchObject(refused);
    const line = { payee_id: karoo, amount_zar: "70", reference: "INV3 less CN12", ...insisting };
    expect(await agent.run([line])).toMatchObject(refused);
  });

  test("frees them if it is cancelled", async () => {
    const { agent, karoo } = await withPayees();
    const { intent_id } = await agent.payout(karoo, "320", reference, more);
    expect(await agent.payout(karoo, "170", "INV1042 less CN12")).toMatchObject(DUPLICATE);
    await agent.call("cancel_intent", { intent_id });
    expect(await agent.payout(karoo, "170", "INV1042 less CN12")).toMatchObject({ status: "ok" });
  });

  test("repeats without them", async () => {
    const { agent, first } = await paid();
    await api("POST", `/intents/${first.intent_id}/repeat`, { every: "week", first_on: "2080-03-27" });
    await until("2080-03-24");
    const [next] = (await inbox()).pending;
    const { preview } = await agent.get(next.intent_id);
    expect([preview.reference, preview.settles]).toEqual([reference, undefined]);
  });

  test("keeps them, and its day, when it is sent to a new account", async () => {
    const { agent, karoo } = await withPayees();
    const id = await approved(agent.payout(karoo, "320", reference, { ...more, pay_on: "2080-04-15" }));
    const moved = await agent.payee("Karoo Packaging", "62003330003", { replaces: karoo });
    const run = await confirm(await choose(await api("POST", `/intents/${id}/redirect`), "current"));
    expect([run.preview.pay_on, (await agent.get(id)).state]).toEqual(["2080-04-15", "cancelled"]);
    expect(run.preview.amount_zar).toBe("320.00");
    const [line] = (await agent.call("list_intents", { batch_id: run.intent_id })).items;
    expect((await agent.get(line.intent_id)).preview).toMatchObject({
      payee: { payee_id: moved },
      settles: { length: 4 },
    });
  });
});

test("Pay again keeps the invoices of one that failed, and the form says which is paid already", async () => {
  const { agent, karoo } = await withPayees();
  await fault("fail_payout");
  const { intent_id } = await agent.carryOut(agent.payout(karoo, "320", "March", SETTLES));
  await advance(DAY_MS);
  const [operator, path] = [await sandboxOperator(), `/sandbox/payees/${karoo}/pay`];
  const { html } = await operator.request(`${path}?again=${intent_id}`);
  const settles = /name="settles" value="([^"]*)"/.exec(html)?.[1]?.replaceAll("&quot;", '"') ?? "";
  const form = { amount_zar: "320", reference: "March", idempotency_key: "form-again-1" };
  expect(await operator.post(path, { ...form, settles })).toMatchObject({ status: 303 });
  const refused = await operator.post(path, { amount_zar: "1", reference: "INV1042", idempotency_key: "form-again-2" });
  expect(refused.text).toContain("has invoice INV1042 too");
});

test("a file that replaces a run keeps the invoices of its lines", async () => {
  const { agent, karoo } = await withPayees();
  await agent.run([{ payee_id: karoo, amount_zar: "320", reference: "March", ...SETTLES }]);
  const run = await confirm(await upload("run", "Name,Amount,Reference\nKaroo Packaging,320,March\nProtea Print,1,A"));
  expect(run.preview.amount_zar).toBe("321.00");
  expect(await agent.payout(karoo, "200", "INV1042")).toMatchObject(DUPLICATE);
});

test("an invoice that was paid alone is caught in a list", async () => {
  const { agent, karoo } = await withPayees();
  await agent.carryOut(agent.payout(karoo, "200", "INV-1042"));
  await advance(MINUTE_MS);
  for (const reference of [LIST, "INV1041, 1042", "INV 1041 and INV 1042", "INV1041 INV1042"]) {
    expect(await agent.payout(karoo, "320", reference), reference).toMatchObject(DUPLICATE);
    expect(await agent.run([{ payee_id: karoo, amount_zar: "320", reference }]), reference).toMatchObject(DUPLICATE);
  }
});

test.each(["Unit 4, March 2080", "Rent, Flat4", "Flat4, Mar2080", "12,50", "ACC 7710", "2080 03", "INV-1 less 10%"])(
  "%s is no list of invoices",
  async (reference) => {
    const { agent, karoo } = await withPayees();
    expect((await agent.payout(karoo, "1", reference)).preview).not.toHaveProperty("settles");
  },
);

test.each([
  ["INV1, INV2", "INV2"],
  ["INV2", "INV2, INV3"],
  ["INV1 less CN1", "INV2 less CN1"],
])("one run cannot have both %s and %s", async (...references) => {
  const { agent, karoo } = await withPayees();
  const lines = references.map((reference, index) => ({ payee_id: karoo, amount_zar: index + 1, reference }));
  expect(await agent.run(lines)).toMatchObject({ ...DUPLICATE, problems: [{ row: 2 }] });
});

test.each([
  [of({ A1: "60", A2: "50" }), "110.00"],
  [of({ A1: "50", "a-1": "50" }), "twice"],
  [of({ A1: "100", A2: "0" }), "zero"],
  [of({ "62001110001": "100" }), "an account"],
])("settles that cannot be right is refused (%#)", async (more, cause) => {
  const { agent, karoo } = await withPayees();
  const refused = { code: "INVALID_ARGUMENT", message: expect.stringContaining(cause) };
  expect(await agent.payout(karoo, "100", "X", more)).toMatchObject(refused);
  expect(await agent.run([{ payee_id: karoo, amount_zar: "100", reference: "X", ...more }])).toMatchObject(refused);
});

test("a key that can only read learns of no account through settles", async () => {
  const { karoo } = await withPayees();
  const reader = await newAgent({ access: "read" });
  const input = { payee_id: karoo, amount_zar: "1", reference: "X", ...of({ INV62001110001: "1" }) };
  const { preview } = await reader.call("preview", { operation: "create_payout", input });
  expect(preview.settles[0].number).toBe("INV62001110001");
});

describe("the way out", () => {
  test("of a repeated reference is the recurring mark, and of a run over the limit an allowance", async () => {
    const { agent, karoo } = await withPayees();
    await agent.payout(karoo, "100", "Rent");
    const line = { payee_id: karoo, amount_zar: "200", reference: "Rent" };
    expect((await agent.payout(karoo, "200", "Rent")).message).toContain("recurring");
    expect((await agent.run([line])).message).toContain("recurring");
    expect((await agent.payout(karoo, "100", "Other")).message).not.toContain("recurring");
    for (const per_payment_zar of ["150", "250"]) {
      await setPolicy({ money_out: { per_payment_zar, daily_zar: "250", monthly_zar: "250" } });
      expect((await agent.run([{ ...line, reference: "B" }])).message).toContain("ask_allowance");
    }
  });

  test("for tax is eFiling", async () => {
    const { agent, karoo } = await withPayees();
    const warns = async (proposal: Promise<any>) => (await proposal).preview.warnings.join().includes("eFiling");
    expect([
      await warns(agent.addPayee("SARS-PAYE", "62004440004")),
      await warns(agent.addPayee("South African Revenue Service", "62005550005")),
      await warns(agent.payout(karoo, "1", "7123456789LC2080031")),
      await warns(agent.payout(karoo, "2", "1234567899 T00000000")),
      await warns(agent.addPayee("Sarsfield Caesars", "62006660006")),
      await warns(agent.payout(karoo, "3", "INV-1")),
    ]).toEqual([true, true, true, true, false, false]);
  });
});
