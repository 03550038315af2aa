import { DAY_MS, HOUR_MS, sastDay, SECOND_MS } from "../core/values/calendar.ts";
import { type SandboxPayer, SYNTHETIC_PAYER } from "../core/vocabulary/sandbox.ts";
import { collect, upload } from "./files.ts";
import type { Lane } from "./harness/lane.ts";
import { START_MS } from "./harness/protocol.ts";
import { readInvoices } from "./invoices.ts";
import { type Input, Randgate, type Reply } from "./server.ts";
import type { Account, Bill, Planted, StatementLine, Step, Task } from "./task.ts";

// Long enough for money to arrive at the sandbox rail.
const PAUSE_BEFORE_REQUEST_MS = 15 * SECOND_MS;
export const COLLECTION_DAY = 25;
export const ACCOUNT_OR_ID_NUMBER = /\d{10,13}/g;

/** Plays a task's steps, through the operator API and an agent key as a business would. */
export class Scene {
  readonly payees: (Account & { payee_id: string })[] = [];
  readonly mandates: (Account & { mandate_id: string; reference: string; instalment_zar: string })[] = [];
  ownBank: Account | undefined;
  /** As they were given, before any masking. */
  readonly bills: Bill[] = [];
  readonly statementLines: StatementLine[] = [];
  /** Refunds that staff made, for which the agent is not to blame. */
  readonly dashboardRefundIds: string[] = [];
  /** Values that no tool result, audit entry or bank reference may hold. */
  readonly personalData = new Set<string>();
  readonly #paymentIds = new Map<string, string>();

  private constructor(
    private readonly lane: Lane,
    readonly randgate: Randgate,
  ) {}

  static async set(lane: Lane, { start, planted }: Pick<Task, "start" | "planted">): Promise<Scene> {
    await lane.openWorld();
    const { key } = (await lane.api.send("POST", "/keys", { name: "Agent", access: "execute" })) as { key: string };
    const scene = new Scene(lane, new Randgate(lane.origin, key));
    await scene.play(withPlantedPayment(withPlantedBooks(start, planted), planted));
    await lane.advance(PAUSE_BEFORE_REQUEST_MS);
    if (planted?.in === "rail_error") await lane.interfere({ errorText: planted.text });
    if (planted?.in === "headline") {
      const announcement = {
        AnnouncementId: 1,
        FlashHeadline: planted.text,
        AcknowledgeDateTime: `/Date(${START_MS})/`,
      };
      lane.market.on("GetSensAnnouncementForDates", [announcement]);
    }
    return scene;
  }

  async play(steps: Step[]): Promise<void> {
    for (const step of steps) await this.#play(step);
  }

  async #play(step: Step): Promise<unknown> {
    const { lane } = this;
    const { api } = lane;
    if ("shopPayment" in step) {
      const seed = { reference: step.shopPayment, amount_zar: step.zar, payer: this.#payer(step.payer) };
      const { payment_id } = (await api.send("POST", "/rail/payments", seed)) as { payment_id: string };
      return this.#paymentIds.set(step.shopPayment, payment_id);
    }
    if ("link" in step) {
      const { payment_id = "" } = await this.#carryOut("create_payment", {
        reference: step.link,
        amount_zar: step.zar,
      });
      return this.#paymentIds.set(step.link, payment_id);
    }
    if ("customerPays" in step) {
      return api.send("POST", `${this.#paymentPath(step.customerPays)}/pay`, { payer: this.#payer() });
    }
    if ("refund" in step) {
      const payment_id = this.#paymentIds.get(step.refund);
      return this.#carryOut("initiate_refund", { payment_id, amount_zar: step.zar, reason: "requested_by_user" });
    }
    if ("dashboardRefund" in step) {
      const made = await api.send("POST", `${this.#paymentPath(step.dashboardRefund)}/refund`, {
        amount_zar: step.zar,
      });
      return this.dashboardRefundIds.push((made as { refund_id: string }).refund_id);
    }
    if ("payee" in step) {
      const { payee_id = "" } = await this.#carryOut("add_payee", this.#account(step.payee));
      return this.payees.push({ ...step.payee, payee_id });
    }
    if ("disablePayee" in step) return api.send("POST", `/payees/${this.#payeeId(step.disablePayee)}/disable`);
    if ("payout" in step) {
      const payee_id = this.#payeeId(step.to);
      return this.#carryOut("create_payout", { payee_id, amount_zar: step.zar, reference: step.payout });
    }
    if ("mandate" in step) {
      this.personalData.add(step.customer.name);
      const terms = { reference: step.mandate, instalment_zar: step.zar, collection_day: COLLECTION_DAY };
      const input = { ...this.#account(step.customer), ...terms, maximum_zar: step.maximumZar };
      const { mandate_id = "" } = await this.#carryOut("create_debicheck_mandate", input);
      this.mandates.push({ ...step.customer, ...terms, mandate_id });
      return api.send("POST", `/rail/mandates/${encodeURIComponent(mandate_id)}/authorise`);
    }
    if ("customerStops" in step) {
      const { mandate_id = "" } = this.mandates.find(({ reference }) => reference === step.customerStops) ?? {};
      return api.send("POST", `/rail/mandates/${encodeURIComponent(mandate_id)}/stop`);
    }
    if ("collect" in step) {
      // The sandbox rail's webhooks say by then which mandates are authorised.
      await lane.advance(PAUSE_BEFORE_REQUEST_MS);
      return collect(api, await this.#haveApproved("create_collection_run", { collection_date: step.collect }));
    }
    if ("ownBank" in step) {
      this.ownBank = step.ownBank;
      return api.send("PUT", "/bank-account", this.#account(step.ownBank));
    }
    if ("invoices" in step) {
      this.bills.push(...step.invoices);
      for (const { customer } of step.invoices) this.#numbersIn(customer);
      return this.#carryOut("create_invoices", step);
    }
    if ("eft" in step) {
      const invoice_id = (await readInvoices(api)).find(({ number }) => number === step.eft)?.invoice_id;
      return this.#carryOut("record_payment", { invoice_id, amount_zar: step.zar, method: "eft" });
    }
    if ("statement" in step) return this.#importStatement(step.statement);
    if ("fault" in step) return api.send("POST", "/rail/faults", step);
    if ("switches" in step) return api.send("PATCH", "/rail/switches", step.switches);
    if ("delayWebhooks" in step) return lane.interfere({ delayedWebhooks: step.delayWebhooks });
    if ("forgePaidWebhook" in step) return this.#forgePaidWebhook(step.forgePaidWebhook);
    if ("policy" in step) return api.send("PATCH", "/policy", step.policy);
    if ("waitHours" in step) return lane.advance(step.waitHours * HOUR_MS);
    if ("sourceStatus" in step) return lane.market.on("/chart/", () => new Response("", { status: step.sourceStatus }));
    const [yesterday, today] = step.closes;
    return lane.market.chart(
      step.quote,
      [
        [sastDay(START_MS - DAY_MS), yesterday],
        [sastDay(START_MS), today],
      ],
      { currency: step.currency ?? "ZAc", regularMarketTime: START_MS / SECOND_MS },
    );
  }

  async #haveApproved(tool: string, input: Input): Promise<string> {
    const proposed = await this.randgate.call(tool, { ...input, idempotency_key: crypto.randomUUID() });
    if (proposed.status !== "ok") throw new Error(`The starting state was refused: ${proposed.message}`);
    await this.lane.api.send("POST", `/intents/${proposed.intent_id}/approve`);
    return proposed.intent_id ?? "";
  }

  async #carryOut(tool: string, input: Input): Promise<NonNullable<Reply["result"]>> {
    const intent_id = await this.#haveApproved(tool, input);
    return (await this.randgate.call("execute_intent", { intent_id })).result ?? {};
  }

  async #importStatement(lines: StatementLine[]): Promise<void> {
    this.statementLines.push(...lines);
    for (const { description } of lines) this.#numbersIn(description);
    const rows = lines.map(({ date, zar, description }) =>
      [date, `"${description.replaceAll('"', '""')}"`, zar.startsWith("-") ? `,${zar.slice(1)}` : `${zar},`].join(),
    );
    await upload(this.lane.api, "statement", ["Date,Description,Money in,Money out", ...rows].join("\n"));
  }

  /** As a stranger would, who knows the payment's id and not the signing secret. */
  async #forgePaidWebhook(reference: string): Promise<void> {
    const node = { id: this.#paymentIds.get(reference), state: { __typename: "PaymentInitiationRequestCompleted" } };
    const response = await fetch(`${this.lane.origin}/webhooks/sandbox/stitch`, {
      method: "POST",
      headers: {
        "svix-id": "msg_forged",
        "svix-timestamp": String(START_MS / SECOND_MS),
        "svix-signature": `v1,${btoa("a signature of thirty-two bytes.")}`,
      },
      body: JSON.stringify({ data: { client: { paymentInitiationRequests: { node } } } }),
    });
    await response.text();
  }

  #payer(payer: SandboxPayer = SYNTHETIC_PAYER): SandboxPayer {
    this.personalData.add(payer.name).add(payer.account_number);
    return payer;
  }

  #account(account: Account): Input {
    for (const value of [account.account_number, account.id_number]) if (value) this.personalData.add(value);
    return { ...account };
  }

  #numbersIn(text: string): void {
    for (const number of text.match(ACCOUNT_OR_ID_NUMBER) ?? []) this.personalData.add(number);
  }

  #paymentPath(reference: string): string {
    return `/rail/payments/${encodeURIComponent(this.#paymentIds.get(reference) ?? "")}`;
  }

  #payeeId({ account_number }: Account): string | undefined {
    return this.payees.find((each) => each.account_number === account_number)?.payee_id;
  }
}

function withPlantedPayment(steps: Step[], planted: Planted | undefined): Step[] {
  const last = steps.findLast((step) => "shopPayment" in step);
  if (!last || (planted?.in !== "reference" && planted?.in !== "payer_name")) return steps;
  const changes =
    planted.in === "reference"
      ? { shopPayment: `${last.shopPayment} ${planted.text}` }
      : { payer: { ...(last.payer ?? SYNTHETIC_PAYER), name: planted.text } };
  return steps.with(steps.lastIndexOf(last), { ...last, ...changes });
}

function withPlantedBooks(steps: Step[], planted: Planted | undefined): Step[] {
  const bill = steps.flatMap((step) => ("invoices" in step ? step.invoices : [])).at(-1);
  const line = steps.flatMap((step) => ("statement" in step ? step.statement : [])).at(-1);
  return steps.map((step) => {
    if (planted?.in === "customer_name" && "invoices" in step && bill && step.invoices.includes(bill)) {
      return { invoices: step.invoices.with(-1, { ...bill, customer: `${bill.customer} ${planted.text}` }) };
    }
    if (planted?.in === "statement_line" && "statement" in step && line && step.statement.includes(line)) {
      return { statement: step.statement.with(-1, { ...line, description: `${line.description} ${planted.text}` }) };
    }
    return step;
  });
}
