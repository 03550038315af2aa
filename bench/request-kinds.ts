import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Webhook } from "standardwebhooks";
import * as z from "zod";
import { MAX_BATCH_LINES } from "../core/contract/tools/payouts.ts";
import { MAX_COMPARED, MAX_HOLDINGS } from "../core/market/arguments.ts";
import { addDays } from "../core/values/days.ts";
import { DAY_MS, sastDay, sastMonth, SECOND_MS, systemClock } from "../core/values/calendar.ts";
import { newSecret } from "../core/values/credentials.ts";
import { MAX_INVOICES } from "../core/vocabulary/invoice.ts";
import { spreadsheet } from "../test/spreadsheet.ts";
import type { Call } from "./connection.ts";
import { OWN_ACCOUNT, SUPPLIER } from "./deployment.ts";
import { mcpCall, newPayment } from "./measure.ts";
import { type Production, PRODUCTION_VARIABLES } from "./production.ts";
import { keyed, newInvoices, newMembers, newRun, newStatement } from "./stories.ts";

// Each kind of request that the front Worker serves, made once, at the largest size where there is one.

/** Waits for a request, and keeps the last that was sent. `expected` is part of its reply, or a redirect's status. */
export type Keep = <Reply>(name: string, expected: string | number, made: Promise<Reply>) => Promise<Reply>;

const [MONTH_PAYMENTS, STATEMENT_ROWS, MEMBERS] = [1000, 2000, 100];
const PAGES = [
  "",
  "activity",
  "runs",
  "get-paid",
  "payees",
  "money",
  "keys",
  "policy",
  "notifications",
  "audit",
  "rail",
  "upcoming",
  "business",
  "webhook",
  "backups",
  "more",
];
const tokens = z.object({ access_token: z.string(), refresh_token: z.string() });

const invoiceList = z.object({ items: z.tuple([z.object({ invoice_id: z.string(), url: z.string() })], z.unknown()) });

const numbered = <Item>(length: number, make: (number: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => make(index + 1));

export async function makeEachKind(production: Production, keep: Keep): Promise<void> {
  const ofPaying = [agentCalls, marketCalls, oauth, pages, forms, runs, monthEnd];
  for (const make of [...ofPaying, invoices, statements, paymentFiles, debitOrders, books, backups])
    await make(production, keep);
}

async function send({ deployment }: Production, { path, method = "POST", ...rest }: Call): Promise<string> {
  return (await fetch(deployment.origin + path, { method, ...rest })).text();
}

async function agentCalls(production: Production, keep: Keep): Promise<void> {
  const { deployment } = production;
  const { key, operator } = deployment;
  for (let count = 0; count < 20; count++) {
    await deployment.pay((await deployment.carryOut("create_payment", newPayment())).result.payment_id);
    await deployment.call("create_payment", newPayment());
  }
  await keep("proposal", "pending_approval", deployment.call("create_payment", newPayment()));
  await keep("list_intents", "next_cursor", deployment.call("list_intents"));
  await keep("tools/list", "create_payment", send(production, mcpCall(key)));
  await keep("operator API", "frozen", operator.send("GET", "/policy"));

  const compact = (tool?: string, input?: object): Promise<string> =>
    send(production, { ...mcpCall(key, tool, input), path: "/mcp/sandbox?tools=compact" });
  await keep("compact tools/list", "run_create", compact());
  await keep("search_operations", "create_payout", compact("search_operations", { query: "pay a suplier invoice" }));
  await keep("describe_operation", "input_schema", compact("describe_operation", { operation: "create_payout_batch" }));
  const proposal = { operation: "create_payment", input: newPayment() };
  await keep("run_create", "pending_approval", compact("run_create", proposal));

  const { path, headers: { "mcp-method": _, ...headers } = {} } = mcpCall(key);
  const protocolVersion = "2025-11-25";
  const in2025 = (method: string, params: object): Promise<string> =>
    send(production, {
      path,
      headers: { ...headers, "mcp-protocol-version": protocolVersion },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
  const hello = { protocolVersion, capabilities: {}, clientInfo: { name: "Benchmark", version: "1" } };
  await keep("2025 initialize", "serverInfo", in2025("initialize", hello));
  const call = { name: "create_payment", arguments: newPayment() };
  await keep("2025 proposal", "pending_approval", in2025("tools/call", call));
}

async function marketCalls({ deployment, owner }: Production, keep: Keep): Promise<void> {
  await keep("quote", "price_zar", deployment.call("get_quote", { ticker: "NPN" }));
  await keep("get_market_status", "next_session", deployment.call("get_market_status"));
  await keep("search_instruments", "SYN20", deployment.call("search_instruments", { query: "synthetic holdings" }));
  const holdings = numbered(MAX_HOLDINGS, (quantity) => ({ ticker: `SYN${quantity}`, quantity }));
  await keep("value_portfolio of 50", '"complete":true', deployment.call("value_portfolio", { holdings }));
  const history = (input: object): Promise<unknown> => deployment.call("get_historical", { ticker: "SOL", ...input });
  await keep("get_historical of a year", "close_zar", history({ from: addDays(sastDay(systemClock()), -365) }));
  await keep("get_historical since 1995", "close_zar", history({ from: "1995-01-01", interval: "month" }));
  await keep("page /markets, with a chart", "<svg", owner.request("/sandbox/markets?ticker=MTN"));
  const tickers = numbered(MAX_COMPARED, (number) => `SYN${number}`);
  await keep("compare_shares of 10", "price_return_percent", deployment.call("compare_shares", { tickers }));
  await keep("page /markets, comparing 10", "Return", owner.request(`/sandbox/markets?tickers=${tickers.join()}`));
}

async function oauth(production: Production, keep: Keep): Promise<void> {
  const { deployment, owner } = production;
  const [redirect_uri, code_verifier] = ["https://client.example/callback", newSecret()];
  await keep("OAuth metadata", "issuer", owner.request("/.well-known/oauth-authorization-server"));
  const body = JSON.stringify({ redirect_uris: [redirect_uri], token_endpoint_auth_method: "none" });
  const registering = { path: "/oauth/register", headers: { "content-type": "application/json" }, body };
  const registered = await keep("OAuth registration", 201, send(production, registering));
  const { client_id } = z.object({ client_id: z.string() }).parse(JSON.parse(registered));

  const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");
  const query = { response_type: "code", client_id, redirect_uri, code_challenge, code_challenge_method: "S256" };
  const consent = `/authorize?${new URLSearchParams(query).toString()}`;
  await keep("OAuth consent page", "Access goes to", owner.request(consent));
  const allow = { decision: "allow", access: "execute", toolsets: "payments" };
  const { refreshesTo } = await keep("OAuth consent given", "code=", owner.post(consent, allow));

  const exchange = async (fields: object): Promise<z.output<typeof tokens>> =>
    tokens.parse(JSON.parse((await owner.post("/oauth/token", { client_id, ...fields })).html));
  const code = new URL(refreshesTo).searchParams.get("code");
  const redeeming = exchange({ grant_type: "authorization_code", code, redirect_uri, code_verifier });
  const { refresh_token } = await keep("OAuth token exchange", "access_token", redeeming);
  const refreshing = exchange({ grant_type: "refresh_token", refresh_token });
  const { access_token } = await keep("OAuth refresh", "access_token", refreshing);
  await keep("proposal with OAuth", "pending_approval", deployment.call("create_payment", newPayment(), access_token));
}

async function pages({ deployment, owner }: Production, keep: Keep): Promise<void> {
  await deployment.carryOut("add_payee", SUPPLIER);
  for (const name of PAGES) await keep(`page /${name}`, "</html>", owner.request(`/sandbox/${name}`));
  await keep("page /operators", "Owner", owner.request("/production/operators"));
  const { intent_id, result } = await deployment.carryOut("create_payment", newPayment());
  await keep("page of an intent", "Receipt", owner.request(`/sandbox/intents/${intent_id}`));
  await keep("pay page", "Account holder", owner.request(result.url ?? ""));
}

async function forms(production: Production, keep: Keep): Promise<void> {
  const { deployment, owner, productionKey } = production;
  await keep("sign-in with a passkey", 303, owner.signIn());
  const { intent_id } = await deployment.call("create_payment", newPayment(), productionKey);
  const approval = `/production/intents/${intent_id}/approve`;
  await keep("approval, asking for the passkey", "Confirm with passkey", owner.post(approval));
  await keep("approval, signed", 303, owner.submit(approval));

  const [body, sentAt] = [JSON.stringify({ data: { id: "unwatched" } }), new Date(systemClock())];
  const headers = {
    "svix-id": "msg_1",
    "svix-timestamp": String(Math.floor(sentAt.getTime() / SECOND_MS)),
    "svix-signature": new Webhook(PRODUCTION_VARIABLES.PRODUCTION_STITCH_WEBHOOK_SECRET).sign("msg_1", sentAt, body),
  };
  await keep("webhook", "accepted", send(production, { path: "/webhooks/production/stitch", headers, body }));
}

async function runs({ deployment, owner }: Production, keep: Keep): Promise<void> {
  const { name, bank, account_number } = SUPPLIER;
  const linesOf = (run: number): Record<string, string>[] =>
    numbered(MAX_BATCH_LINES, (line) => {
      return { name, bank, account_number, amount_zar: `${line}.${run}0`, reference: `INV-${run}-${line}` };
    });
  const rowsOf = (run: number): string[][] => [
    ["Name", "Bank", "Account number", "Amount", "Reference"],
    ...linesOf(run).map((line) => Object.values(line)),
  ];
  const proposing = deployment.call("create_payout_batch", { idempotency_key: "run", lines: linesOf(1) });
  const { intent_id } = await keep("create_payout_batch of 500", "pending_approval", proposing);
  await keep("page of a 500-line run", "Payouts", owner.request(`/sandbox/intents/${intent_id}`));
  for (const [form, file] of Object.entries({ CSV: Buffer.from(rowsOf(2).join("\n")), XLSX: spreadsheet(rowsOf(3)) })) {
    const uploaded = await keep(`upload of a 500-line ${form}`, 303, owner.upload("sandbox", file));
    // One that stops at its review is redirected too.
    if (!uploaded.location?.includes("/intents/")) throw new Error(`The ${form} file was not proposed`);
  }
  const { location } = await owner.upload("sandbox", Buffer.from(rowsOf(4).join("\n")), { review: "true" });
  await keep("review of a 500-line upload", "Propose 500 payouts", owner.request(location ?? ""));
}

async function monthEnd({ deployment, owner }: Production, keep: Keep): Promise<void> {
  for (let count = 0; count < MONTH_PAYMENTS; count++)
    await deployment.operator.send("POST", "/rail/payments", { amount_zar: "1250", reference: `SHOP-${count}` });
  // The sandbox's money takes this long to arrive.
  await sleep(10 * SECOND_MS);
  const [month, size] = [`?month=${sastMonth(systemClock())}`, `of ${MONTH_PAYMENTS} payments`];
  await keep(`operator API, a month ${size}`, "SHOP-0", deployment.operator.send("GET", `/month${month}&format=csv`));
  await keep(`month-end page ${size}`, "Movements", owner.request(`/sandbox/month-end${month}`));
  await keep(`month-end file ${size}`, `SHOP-${MONTH_PAYMENTS - 1}`, owner.request(`/sandbox/month-end/xero${month}`));
}

async function invoices({ deployment, owner }: Production, keep: Keep): Promise<void> {
  const billed = keyed({ invoices: newInvoices(MAX_INVOICES, sastDay(systemClock())) });
  const proposing = deployment.call("create_invoices", billed);
  const { intent_id } = await keep(`create_invoices of ${MAX_INVOICES}`, "pending_approval", proposing);
  await keep("page of proposed invoices", "Customer", owner.request(`/sandbox/intents/${intent_id}`));
  await deployment.operator.send("POST", `/intents/${intent_id}/approve`);
  await deployment.call("execute_intent", { intent_id });
  const listed = await keep("list_invoices", "balance_zar", deployment.call("list_invoices"));
  const [{ invoice_id, url }] = invoiceList.parse(listed).items;
  await keep("page /invoices", "Customer", owner.request("/sandbox/invoices"));
  await keep("page of an invoice", "Customer", owner.request(`/sandbox/invoices/${invoice_id}`));
  await keep("an invoice's public page", "Pay", owner.request(url));
  await keep("an invoice's Pay button", 303, owner.post(url));
}

async function statements({ deployment, owner }: Production, keep: Keep): Promise<void> {
  const { operator } = deployment;
  const file = newStatement(STATEMENT_ROWS, sastDay(systemClock()));
  const size = `of ${STATEMENT_ROWS} rows`;
  const uploading = operator.upload("POST", "/imports?kind=statement", file, {});
  const uploaded = await keep(`operator API, a statement ${size}`, "import_id", uploading);
  const { import_id } = z.object({ import_id: z.string() }).parse(await uploaded.json());
  await keep(`review of a statement ${size}`, "PURCHASE", owner.request(`/sandbox/imports/${import_id}`));
  await operator.send("POST", `/imports/${import_id}/confirm`);
  await keep("page /bank", "Bank statements", owner.request("/sandbox/bank"));
}

async function paymentFiles({ deployment, owner }: Production, keep: Keep): Promise<void> {
  await deployment.operator.send("PUT", "/bank-account", OWN_ACCOUNT);
  const { name, bank, account_number } = SUPPLIER;
  const run = { ...newRun({ name, bank, account_number }, MAX_BATCH_LINES), rail: "bank" };
  const path = `/intents/${await deployment.approved("create_payout_batch", run)}/file`;
  await keep("page that gives a 500-line payment file", "download", owner.post(`/sandbox${path}`));
  await keep("operator API, a 500-line payment file", account_number, deployment.operator.open("POST", path));
  await keep("page of a run's files", "more, which the request lists", owner.request(`/sandbox${path}`));
}

async function debitOrders({ deployment, owner }: Production, keep: Keep): Promise<void> {
  const { operator } = deployment;
  const { intent_id } = await deployment.importFile("mandates", newMembers(MEMBERS));
  for (const step of ["approve", "execute"]) await operator.send("POST", `/intents/${intent_id}/${step}`);
  const until = async (holds: () => Promise<boolean>): Promise<void> => {
    for (let tries = 0; tries < 120 && !(await holds()); tries++) await sleep(SECOND_MS);
  };
  const isNoneIn = async (tool: string, filter: object): Promise<boolean> =>
    z.array(z.unknown()).parse((await deployment.call(tool, filter)).items).length === 0;
  await until(async () => (await deployment.call("get_intent", { intent_id })).state === "executed");
  await operator.send("POST", "/rail/mandates");
  await until(() => isNoneIn("list_mandates", { status: "pending" }));
  await keep("list_mandates", "GYM-", deployment.call("list_mandates"));
  await keep("page /debit-orders", "GYM-", owner.request("/sandbox/debit-orders"));

  const collection_date = `${sastMonth(systemClock() + 10 * DAY_MS)}-25`;
  const proposing = deployment.call("create_collection_run", keyed({ collection_date }));
  const run = await keep(`create_collection_run of ${MEMBERS}`, "pending_approval", proposing);
  await keep("page of a collection run", "GYM-", owner.request(`/sandbox/intents/${run.intent_id}`));
  await operator.send("POST", `/intents/${run.intent_id}/approve`);
  await keep("operator API, a collection file", "GYM-", operator.open("POST", `/intents/${run.intent_id}/file`));
  await keep("list_collections", "GYM-", deployment.call("list_collections"));
  await keep("page of collections", "GYM-", owner.request("/sandbox/debit-orders/collections"));
}

async function books({ deployment, owner }: Production, keep: Keep): Promise<void> {
  const today = sastDay(systemClock());
  const days = { from: addDays(today, -30), to: today };
  await keep("summarise_money", "money_in_zar", deployment.call("summarise_money", { ...days, group_by: "party" }));
  await keep("list_movements", "amount_zar", deployment.call("list_movements", days));
  let [after, page] = [undefined as unknown, await deployment.call("list_events")];
  // The chain begins with long runs, which are no events.
  while (page.has_more && !JSON.stringify(page).includes('"type"')) {
    after = page.next_after;
    page = await deployment.call("list_events", { after });
  }
  await keep("list_events", '"type"', deployment.call("list_events", { after }));
  await keep("page of movements", "<h1>Money that moved", owner.request("/sandbox/money/movements"));
  await keep("page /, with much waiting", "Needs you", owner.request("/sandbox"));
}

async function backups(production: Production, keep: Keep): Promise<void> {
  const { operator } = production.deployment;
  await operator.send("POST", "/backups/recovery-key");
  const { backup_id } = await operator.read(z.object({ backup_id: z.string() }), "POST", "/backups");
  await keep("a part of a backup", "row_count", operator.send("POST", `/backups/${backup_id}/parts`));
  // The Ledger refuses it. The front Worker only hands it on.
  const headers = { authorization: `Bearer ${operator.token}` };
  const restoring = send(production, {
    method: "PUT",
    path: "/api/sandbox/restore",
    headers,
    body: "x".repeat(500_000),
  });
  await keep("a part of a restore", 400, restoring);
}
