import { describe, expect, test } from "vitest";
import { MINUTE_MS } from "../../core/values/calendar.ts";
import {
  type Agent,
  api,
  approved,
  chain,
  exportText,
  fault,
  newAgent,
  pay,
  PAYER,
  setSwitches,
  shopPayment,
  withoutHashes,
} from "./support/actors.ts";
import { invite, openProduction, sandboxOperator } from "./support/production.ts";
import { advance, sandboxRail, sql, useFreshWorld } from "./support/world.ts";

useFreshWorld();

const atTheBank = async (table: string, column = "beneficiary_reference") =>
  (await sql(`select ${column} as reference from ${table}`, sandboxRail())).map(({ reference }) => reference);

describe.each([
  ["0712345678", "****5678"],
  ["INV-2026-001", "INV-****6001"],
  ["8001015009087", "****9087"],
])("the reference %s", (reference, masked) => {
  async function withKnownAccount() {
    const agent = await newAgent();
    const { intent_id } = await agent.addPayee("Rejected", "2026001");
    await api("POST", `/intents/${intent_id}/reject`);
    return agent;
  }

  test.each<[string, string, (agent: Agent) => Promise<any>]>([
    ["a payout", "payouts", async (agent) => agent.payout(await agent.payee(), "5", reference)],
    ["a run", "payouts", async (agent) => agent.run([{ payee_id: await agent.payee(), amount_zar: "5", reference }])],
    ["a link", "payments", (agent) => agent.link("5", { reference })],
  ])("reaches the bank and the approver as given, and nobody else, in %s", async (_, table, propose) => {
    const agent = await withKnownAccount();
    const proposed = await propose(agent);
    expect((await (await sandboxOperator()).request(proposed.approval_url)).text).toContain(reference);
    await fault("lose_request");
    await agent.carryOut(Promise.resolve(proposed));
    await advance(MINUTE_MS);
    expect(await atTheBank(table)).toEqual([reference]);

    const listed = await agent.call("list_intents", { reference });
    expect(listed.items).toMatchObject([{ reference: masked }]);
    const seen = [
      proposed,
      listed,
      await agent.call("list_transactions"),
      await exportText(),
      await sql("select * from intents"),
    ];
    expect(JSON.stringify(seen)).not.toContain(reference.slice(0, 10));
  });
});

test("a refund carries its payment's reference as it was given", async () => {
  const agent = await newAgent();
  const { payment_id } = (await agent.carryOut(agent.link("5", { reference: "0712345678" }))).result;
  await pay(payment_id);
  await advance(MINUTE_MS);
  const refund = await agent.carryOut(agent.refund(payment_id, "5"));
  expect(await atTheBank("refunds")).toEqual(["Refund 0712345678"]);
  expect(withoutHashes(refund)).not.toContain("0712");
});

test("half of an ID number that a bank's length cut does not come back from a spare link", async () => {
  const agent = await newAgent();
  const intentId = await approved(agent.link("5", { reference: "Rent for 8001015009087" }));
  await setSwitches({ lookup_lag_seconds: 20 });
  await fault("lose_reply");
  await agent.execute(intentId);
  await advance(30_000);
  const { items } = await agent.call("list_transactions");
  expect(items.map(({ reference }: any) => reference)).toEqual(["Rent for ****9087", "Rent for ****9087"]);
});

test("a payee's name reaches the bank as given", async () => {
  const agent = await newAgent();
  await agent.carryOut(agent.payout(await agent.payee("Vusi 0712345678")));
  expect(await atTheBank("payouts", "beneficiary ->> 'name'")).toEqual(["Vusi 0712345678"]);
  expect(JSON.stringify(await agent.call("list_payees"))).not.toContain("0712");
});

test("in production an approver sees a reference whole, in the inbox too, and an auditor does not", async () => {
  const { owner, agent } = await openProduction();
  const auditor = await invite(owner, "auditor");
  const { approval_url } = await agent.link("5", { reference: "0712345678" });
  for (const path of ["/production", approval_url]) {
    expect((await owner.request(path)).text).toContain("0712345678");
    expect((await auditor.request(path)).text).not.toContain("0712345678");
  }
});

test("erasing a payee destroys the references that were sealed for it", async () => {
  const agent = await newAgent();
  const payee = await agent.payee();
  const { approval_url } = await agent.carryOut(agent.payout(payee, "5", "8001015009087"));
  await api("DELETE", `/payees/${payee}`);
  expect((await (await sandboxOperator()).request(approval_url)).text).not.toContain("8001015009087");
});

// The card numbers are the schemes' published test numbers.
test.each([
  ["CUST-0821234567", "CUST-****4567"],
  ["ACC0721234567", "ACC****4567"],
  ["Card 4111 1111 1111 1111", "Card ****1111"],
  ["x5555555555554444", "x****4444"],
  ["3782-822463-10005", "****0005"],
  ["INV-4111111111111112", "INV-4111111111111112"],
  ["INV0712345678", "INV0712345678"],
  ["20260312080005", "20260312080005"],
])("an agent sees the reference %s as %s", async (reference, shown) => {
  expect((await (await newAgent()).link("1", { reference })).preview.reference).toBe(shown);
});

test("a search finds its own reference, and not another that ends in the same digits", async () => {
  const [agent, reader] = [await newAgent(), await newAgent({ access: "read" })];
  for (const reference of ["INV-6001", "0712345678"]) await agent.carryOut(agent.link("5", { reference }));
  await shopPayment("5", { reference: "1042" });
  await shopPayment("5", { reference: "Tel 0721112222" });
  for (const list of ["list_intents", "list_transactions"]) {
    const found = async (key: Agent, reference: string) => (await key.call(list, { reference })).items?.length;
    for (const other of ["INV-2026-001", "2026-03-1042", "0799995678"]) expect(await found(agent, other)).toBe(0);
    expect([
      await found(agent, "0712345678"),
      await found(reader, "****5678"),
      await found(reader, "inv 6001"),
    ]).toEqual([1, 1, 1]);
    expect(await found(reader, "INV-2026-001")).toBe(0);
    expect((await reader.call(list, { reference: "0712345678" })).message).toContain("as it is shown: ****5678");
  }
  const recorded = (await chain("accounts_looked_up")).length;
  expect((await agent.call("list_transactions", { reference: "Tel 072!111!2222" })).items).toHaveLength(1);
  expect(await chain("accounts_looked_up")).toHaveLength(recorded + 1);
});

test("the start of a number that a bank's length cut is never shown beside its last four digits", async () => {
  const agent = await newAgent();
  const { intent_id, result } = await agent.carryOut(agent.link("5", { reference: `Acc ${PAYER.account_number}` }));
  expect(withoutHashes(await exportText())).not.toContain("6298");
  await pay(result.payment_id);
  expect(withoutHashes(await agent.get(intent_id))).not.toContain("6298");
});
