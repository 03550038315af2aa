import { describe, expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../core/values/calendar.ts";
import { type Agent, api, chain, newAgent, PAYER, setPolicy, shopPayment, withoutHashes } from "./support/actors.ts";
import { listen } from "./support/notifications.ts";
import { sandboxOperator } from "./support/production.ts";
import { tapWire } from "./support/wire.ts";
import { advance, useFreshWorld } from "./support/world.ts";

useFreshWorld();

const STORED = "62001110001";
const guesses = (count: number, from = 0) =>
  Array.from({ length: count }, (_, index) => `${7000000 + from + index}0001`);
const linesTo = (accounts: string[]) =>
  accounts.map((account_number) => ({ name: "Guess", bank: "FNB", account_number, amount_zar: "1", reference: "A" }));
const preview = (agent: Agent, operation: string, input: object) => agent.call("preview", { operation, input });
const previewRun = (agent: Agent, accounts: string[]) =>
  preview(agent, "create_payout_batch", { lines: linesTo(accounts) });

describe.each([
  ["an account of 11 digits", STORED, "62009990001"],
  ["an account of 7 digits", "2026001", "3036001"],
  ["a phone number in a reference", "0712345678", "0729995678"],
])("a key that can only read learns nothing of %s", (_, stored, wrong) => {
  const spellings = (number: string) => [
    number,
    number.replaceAll(/(?<=\d)(?=(?:\d{3})+$)/g, ","),
    `INV-${number}`,
    `9${number}9`,
    number.split("").join("!"),
  ];

  test("from any answer, or from what the chain keeps of its calls", async () => {
    const [agent, reader] = [await newAgent(), await newAgent({ access: "read" })];
    const early = await agent.payee(`Shop ${stored}`, "62007770007");
    await agent.carryOut(agent.link("7", { reference: stored }));
    const payee = await agent.payee("Karoo Packaging", stored.startsWith("0") ? STORED : stored);
    await agent.carryOut(agent.link("5", { reference: stored }));
    await agent.carryOut(agent.payout(payee, "6", stored));
    const payment_id = await shopPayment("100", { reference: `Order of ${stored}` });
    tapWire(async (body, forward) => {
      const id = /"id":"(guess[^"]*)"/.exec(body)?.[1];
      return id
        ? { status: 400, body: JSON.stringify({ errors: [{ message: id, extensions: { code: "FORBIDDEN" } }] }) }
        : forward();
    });

    const answersTo = async (text: string) => {
      const calls: [string, object][] = [
        ["preview", { operation: "create_payment", input: { amount_zar: "5", reference: text, note: text } }],
        ["preview", { operation: "create_payment", input: { amount_zar: "7", reference: text } }],
        ["preview", { operation: "create_payment", input: { amount_zar: "999999", reference: text, note: text } }],
        ["preview", { operation: "create_payout", input: { payee_id: payee, amount_zar: "9", reference: text } }],
        ["preview", { operation: "create_payout", input: { payee_id: early, amount_zar: text, reference: "A" } }],
        [
          "preview",
          { operation: "initiate_refund", input: { payment_id, amount_zar: "1", reason: "duplicate", note: text } },
        ],
        [
          "preview",
          {
            operation: "create_payout_batch",
            input: { lines: [{ payee_id: payee, amount_zar: "9", reference: text }] },
          },
        ],
        ["preview", { operation: "create_payout_batch", input: { lines: linesTo([text]) } }],
        ["preview", { operation: "add_payee", input: { name: "Guess", bank: "FNB", account_number: text } }],
        ["list_intents", { reference: text }],
        ["list_transactions", { reference: text }],
        ["list_transactions", { reference: `Order of ${text}` }],
        ["list_payees", { name: text }],
        ["list_payees", { [text]: 1 }],
        ["get_intent", { intent_id: text }],
        ["check_payment_status", { payment_id: `guess${text}` }],
      ];
      const head = (await chain()).length;
      const answers = [];
      for (const [name, input] of calls) answers.push({ ...(await reader.call(name, input)), receipt: undefined });
      const { items } = await reader.call("list_audit_events", { limit: (await chain()).length - head });
      const entries = [...(await chain()).slice(head), ...items].map((entry) => ({
        ...entry,
        seq: 0,
        at: 0,
        prev: 0,
        hash: 0,
      }));
      await advance(MINUTE_MS);
      // Digits that the key sent itself may come back.
      return [...answers, ...entries].map((each) => JSON.stringify(each).replaceAll(/\d/g, "0"));
    };

    await advance(DAY_MS / 2);
    for (const [index, text] of spellings(stored).entries()) {
      const [right, other] = [await answersTo(text), await answersTo(spellings(wrong)[index] ?? "")];
      expect(right.filter((answer, at) => answer !== other[at]).join("\n"), text).toBe("");
      expect(right).toHaveLength(other.length);
    }
  });
});

test("a read key's preview keeps an invoice number, and no stored text shows an account", async () => {
  const payment_id = await shopPayment("100", { reference: `From 6298 765 4321` });
  const reader = await newAgent({ access: "read" });
  await (await newAgent()).addPayee("Rejected", "2026001");
  const link = await preview(reader, "create_payment", { amount_zar: "1", reference: "INV-2026-001" });
  expect(link.preview).toMatchObject({ reference: "INV-2026-001", warnings: [] });
  const refund = await preview(reader, "initiate_refund", {
    payment_id,
    amount_zar: "1",
    reason: "duplicate",
    note: PAYER.account_number,
  });
  expect(refund.preview).toMatchObject({ payment_reference: "From ****4321", note: "****4321" });
  expect(withoutHashes(refund)).not.toContain("6298");
  expect(await previewRun(reader, [STORED])).toMatchObject({ code: "NOT_PERMITTED" });
});

describe("a key that can propose", () => {
  async function withPayee() {
    const agent = await newAgent({ access: "propose" });
    await (await newAgent()).payee();
    return agent;
  }

  test("has each preview that tries an account recorded, and counted as a write", async () => {
    const agent = await withPayee();
    await previewRun(agent, [STORED]);
    await previewRun(agent, guesses(3));
    await preview(agent, "create_payment", { amount_zar: "1", reference: "INV-2080-0042" });
    expect(await chain("accounts_looked_up")).toMatchObject([
      { actor: `agent:${agent.id}`, operation: "preview", count: 0 },
      { count: 3 },
    ]);
    expect((await agent.call("whoami")).limits.per_key.writes_remaining).toBe(998);
  });

  test("is stopped after 300 wrong guesses, right ones included, and the owner is told", async () => {
    const [service, agent] = [await listen(), await withPayee()];
    expect(await previewRun(agent, guesses(300))).toMatchObject({ status: "ok" });
    expect(await previewRun(agent, guesses(1, 300))).toMatchObject({ code: "RATE_LIMITED" });
    expect(await previewRun(agent, [STORED])).toMatchObject({ code: "RATE_LIMITED" });
    expect(await agent.link("1", { reference: STORED })).toMatchObject({ code: "RATE_LIMITED" });
    expect(await agent.link("1", { reference: "INV-2080-0042" })).toMatchObject({ status: "ok" });
    expect(await chain("account_guesses_ended")).toHaveLength(1);

    await advance(MINUTE_MS);
    expect(service.messages.map(({ body }) => body)).toContainEqual(
      expect.stringContaining("guessing account numbers"),
    );
    const operator = await sandboxOperator();
    expect((await operator.request("/sandbox")).text).toContain("seemed to be guessing");
    await advance(DAY_MS);
    expect(await previewRun(agent, [STORED])).toMatchObject({ status: "ok" });
    await api("DELETE", `/keys/${agent.id}`);
    expect((await operator.request("/sandbox")).text).not.toContain("seemed to be guessing");
  });

  test("learns nothing from one call with more guesses than it has left", async () => {
    const [first, second] = [await withPayee(), await newAgent()];
    expect(await previewRun(first, guesses(500))).toMatchObject({ code: "RATE_LIMITED" });
    expect(await previewRun(second, [...guesses(499), STORED])).toMatchObject({ code: "RATE_LIMITED" });
    expect(await chain("account_guesses_ended")).toMatchObject([{ count: 301 }, { count: 301 }]);
  });

  test.each<[string, (agent: Agent, guess: string) => Promise<any>]>([
    ["a note", (agent, guess) => agent.link("999999", { note: guess })],
    ["a reference with odd separators", (agent, guess) => agent.link("1", { reference: guess.split("").join("!") })],
    ["an idempotency key", (agent, guess) => agent.link("1", { idempotency_key: guess })],
    ["a mandate", (agent, guess) => agent.mandate({ account_number: guess })],
    ["an account with no leading zeros", (agent, guess) => agent.addPayee("Guess", guess.slice(2))],
    [
      "a replay of an earlier proposal",
      async (agent, guess) => {
        await agent.addPayee("Known", "62005550005", { idempotency_key: "seen in the chain" });
        return agent.addPayee("Known", guess, { idempotency_key: "seen in the chain" });
      },
    ],
    [
      "text that also ends in an account of its own making",
      async (agent, guess) => {
        await (await newAgent()).addPayee("Decoy", guess.slice(-7));
        return agent.link("1", { reference: guess });
      },
    ],
  ])("pays for a guess in %s", async (_, send) => {
    const agent = await withPayee();
    await send(agent, "62009990001");
    const own = (await chain("accounts_looked_up")).filter(({ actor }) => actor === `agent:${agent.id}`);
    expect(own).toMatchObject([{ count: 1 }]);
  });

  test("pays for a guess at a phone number that was masked in a reference", async () => {
    const agent = await newAgent();
    await agent.link("5", { reference: "0712345678" });
    await preview(agent, "create_payment", { amount_zar: "5", reference: "0729995678" });
    expect(await chain("accounts_looked_up")).toMatchObject([{ count: 1 }]);
  });

  test("pays nothing for new accounts, or for known ones that it has right", async () => {
    const agent = await withPayee();
    await setPolicy({ per_key: { account_guesses_per_day: 0 } });
    const fresh = Array.from({ length: 50 }, (_, index) => String(62002220100 + index));
    expect(await agent.run(linesTo([STORED, ...fresh]))).toMatchObject({ state: "pending_approval" });
    expect(await chain("accounts_looked_up")).toEqual([]);
  });
});
