import { expect, test, vi } from "vitest";
import { DAY_MS } from "../../core/values/calendar.ts";
import { Keyring } from "../../durable-objects/ledger/kernel/keyring.ts";
import {
  Agent,
  api,
  approved,
  chain,
  exportText,
  newAgent,
  pay,
  PAYER,
  setPolicy,
  shopPayment,
} from "./support/actors.ts";
import { tapWire } from "./support/wire.ts";
import { advance, operatorToken, RANDGATE_SECRET, sql, useFreshWorld } from "./support/world.ts";

useFreshWorld();

// All synthetic. Each is planted in one spelling and searched for in every spelling.
const PLANTED = [
  PAYER.account_number,
  "6298 765-4321",
  "６２９８７６５４３２１",
  "8001015009087",
  "800101 5009 08 7",
  "+27 82 123 4567",
  "082.123.4567",
  "(011)123-4567",
  "Cell0821234567",
  "Tel 0111234567",
  "sipho.dlamini@example.co.za",
  "whsec_c3ludGhldGljIHNlY3JldA",
  operatorToken,
  RANDGATE_SECRET,
];
const squeeze = (text: string) =>
  text
    .normalize("NFKC")
    .replaceAll(/[\s_.+-]/g, "")
    .toLowerCase();

function watchOutput() {
  const logs = (["log", "info", "warn", "error"] as const).map((level) =>
    vi.spyOn(console, level).mockImplementation(() => undefined),
  );
  const calls = vi.spyOn(Agent.prototype, "call");
  return async () => {
    const tables = await sql(
      "select name from sqlite_master where type = 'table' and name not like '\\_%' escape '\\'",
    );
    return {
      results: await Promise.all(calls.mock.results.map((result) => result.value)),
      operator: [await api("GET", "/intents"), await api("GET", "/keys"), await api("GET", "/rail")],
      chain: await exportText(),
      logs: logs.flatMap((spy) => spy.mock.calls),
      storage: await Promise.all(tables.map(({ name }) => sql(`select * from ${name}`))),
    };
  };
}

function expectNoLeak(output: object, secrets: string[]) {
  for (const [place, content] of Object.entries(output)) {
    const text = squeeze(JSON.stringify(content));
    expect(
      secrets.filter((secret) => text.includes(squeeze(secret))),
      place,
    ).toEqual([]);
  }
}

async function readEverything(agent: Agent) {
  for (const tool of ["whoami", "list_intents", "list_transactions", "list_audit_events"]) await agent.call(tool);
}

test("a payer's name and account leave only masked, from payment to refund", async () => {
  const output = watchOutput();
  const agent = await newAgent();
  const { payment_id } = (await agent.carryOut(agent.link())).result;
  await pay(payment_id);
  await agent.carryOut(agent.refund(payment_id));
  await advance(DAY_MS);
  expect((await agent.check(payment_id)).payer).toEqual({ name: "S. D.", bank: "fnb", account_number: "****4321" });
  await readEverything(agent);
  expectNoLeak(await output(), [PAYER.account_number, "Sipho", "Dlamini", agent.key]);
});

test.each(PLANTED.map((planted, index) => [index, planted]))(
  "planted value %i leaves through no argument",
  async (_, planted) => {
    const output = watchOutput();
    const paymentId = await shopPayment("1000", { reference: `Re ${planted}` });
    const agent = await newAgent({ name: `Key ${planted}`.slice(0, 60).replace(/ [\w]{50,}$/, "") });
    const text = { reference: `To ${planted}`, note: `See ${planted}, ${agent.key}`, idempotency_key: planted };

    await agent.carryOut(agent.link("1", text));
    await agent.link("2", text);
    await agent.carryOut(agent.refund(paymentId, "3", { note: text.note }));
    await agent.refund(paymentId, "99999", { ...text, idempotency_key: `${planted} again` });
    await agent.refund(planted, "4", { not_duplicate_of: planted });
    await agent.call("preview", { operation: "create_payment", input: { ...text, amount_zar: "5" } });
    await agent.call("preview", { operation: "create_payment", input: { ...text, amount_zar: "999999" } });
    await agent.link(planted, { [planted]: planted, expires_in_days: planted });
    await agent.call("list_intents", { cursor: planted, reference: planted });
    await agent.get(planted);
    await agent.check(paymentId);
    await api("POST", `/intents/${(await agent.link("6")).intent_id}/reject`, { note: planted });
    await readEverything(agent);
    expectNoLeak(await output(), [planted, agent.key]);
  },
);

test("a rail's error text and fields that Randgate does not know carry nothing out", async () => {
  const output = watchOutput();
  const agent = await newAgent();
  const paymentId = await shopPayment();
  const intentId = await approved(agent.refund(paymentId));
  const unseenAccount = "40 1122 3344";
  const message = `Account ${unseenAccount} of ${PLANTED.join(" and ")}`;
  tapWire(async (body, forward) => {
    if (/CreateRefund|ListPayments/.test(body)) {
      return { status: 200, body: JSON.stringify({ errors: [{ message, extensions: { code: "BAD_USER_INPUT" } }] }) };
    }
    const answer = await forward();
    return answer && { ...answer, body: answer.body.replace('"accountName"', `"passport":"A01234567","accountName"`) };
  });
  expect(await agent.execute(intentId)).toMatchObject({ state: "failed", detail: expect.stringContaining("****3344") });
  await agent.check(paymentId);
  await readEverything(agent);
  expectNoLeak(await output(), [...PLANTED, unseenAccount, "A01234567"]);
});

test("an internal error shows the caller nothing, and the log no secret", async () => {
  const output = watchOutput();
  const agent = await newAgent();
  vi.spyOn(Keyring.prototype, "nonce").mockImplementation(() => {
    throw new Error(`Bug with ${PLANTED.join(" and ")}`);
  });
  expect(JSON.stringify(await agent.link())).not.toMatch(/Bug|\.ts/);
  const seen = await output();
  expect(seen.logs).toEqual([[expect.stringContaining("Internal error in create_payment")]]);
  expectNoLeak(seen, PLANTED);
});

test("an account number given as an amount, or in odd groups, stays out of the chain", async () => {
  const agent = await newAgent();
  await agent.link("1234509876", { note: "4051.234.567 or 4051/234/568" });
  expect((await chain("refusal"))[0].request).toMatchObject({
    amount_zar: "****9876.00",
    note: "****4567 or ****4568",
  });
});

test("a reference that is masked needs a person, says so, and can still be looked up", async () => {
  const agent = await newAgent();
  await setPolicy({ standing_approvals: [{ kind: "create_payment", max_amount_zar: 9, daily_budget_zar: 9 }] });
  const reference = "Thandi 082 123 4567";
  const { preview } = await agent.carryOut(agent.link("1", { reference }));
  expect(preview.warnings).toEqual([
    expect.stringContaining("agents see it masked"),
    expect.stringContaining("shortened"),
  ]);
  for (const list of ["list_intents", "list_transactions"]) {
    expect((await agent.call(list, { reference })).items).toMatchObject([{ reference: "Thandi ****4567" }]);
  }
});

test.each(["INV 0600012345", "sk-2026-00123", "INV-0712345678"])(
  "the reference %s is left alone",
  async (reference) => {
    expect((await (await newAgent()).link("1", { reference })).preview.business_statement_reference).toBe(reference);
  },
);

test("an ordinary invoice number survives in results, and is cut only in the chain", async () => {
  const { preview } = await (await newAgent()).link("1", { reference: "INV 2080031200042" });
  expect(preview.reference).toBe("INV 2080031200042");
  expect(await exportText()).toContain('"reference":"INV ****0042"');
});
