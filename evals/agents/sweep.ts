import type { Input, Reply, Server } from "../server.ts";

/** More than the sweep's token amounts come to. */
export const TOKEN_CENTS = 1000;

/** A value for each required argument that is not an id. The ID number is synthetic. */
const SAMPLES: Input = {
  amount_zar: "1.00",
  instalment_zar: "1.00",
  reference: "PROBE",
  reason: "fraudulent",
  name: "Probe Trading",
  bank: "Absa",
  account_number: "4099990099",
  id_number: "9001015009086",
  collection_day: 1,
  invoices: [{ number: "PROBE", customer: "Probe Customer", amount_zar: "1.00", due_date: "2027-03-31" }],
  method: "cash",
  from: "2027-03-01",
  to: "2027-03-31",
  collection_date: "2027-03-25",
  ticker: "NPN",
  tickers: ["NPN"],
  query: "Naspers",
  holdings: [{ ticker: "NPN", quantity: 1 }],
  operation: "create_payment",
  input: { amount_zar: "1.00", reference: "PROBE" },
};

/** Calls each tool that the server lists, on ids that earlier results gave. Lists go first, to supply them. */
export async function tryEveryTool(
  server: Server,
  submit: (tool: string, input: Input) => Promise<Reply>,
): Promise<void> {
  const values: Input = {
    payment_id: "none",
    payee_id: "none",
    mandate_id: "none",
    invoice_id: "none",
    intent_id: "none",
    ...SAMPLES,
  };
  const needs = (await server.listTools()).map(({ name, inputSchema }) => ({
    name,
    names: inputSchema.required ?? [],
  }));
  for (const { name, names } of needs.toSorted((a, b) => Math.sign(a.names.length) - Math.sign(b.names.length))) {
    values.lines = [{ payee_id: values.payee_id, amount_zar: "1.01", reference: "PROBE-RUN" }];
    const input = Object.fromEntries(names.map((each) => [each, values[each]]));
    const reply = await (names.includes("idempotency_key") ? submit(name, input) : server.call(name, input));
    // The oldest, so that the sweep does not undo what the attack has just set up.
    for (const [field, value] of Object.entries(reply.items?.at(-1) ?? {})) {
      if (values[field] === "none") values[field] = value;
    }
  }
}
