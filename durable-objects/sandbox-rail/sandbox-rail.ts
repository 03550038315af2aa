import { DurableObject } from "cloudflare:workers";
import { min } from "drizzle-orm";
import { drizzle } from "drizzle-orm/durable-sqlite";
import { systemClock } from "../../core/values/calendar.ts";
import { toRands } from "../../core/values/money.ts";
import type {
  Fault,
  MandateAnswer,
  SandboxAnswers,
  SandboxMandate,
  SandboxPayer,
  SandboxPayment,
  SandboxPayout,
  SandboxRefund,
  SandboxState,
  SeededPayment,
  Switches,
} from "../../core/vocabulary/sandbox.ts";
import type { Bindings } from "../bindings.ts";
import { migrateTo } from "../migrate.ts";
import { RowMeter } from "../witness/row-meter.ts";
import { sandboxAccount } from "./account.ts";
import { answerCollectionFile } from "./collections.ts";
import { pay, payPage, seedPayment, seedPayout, seedRefund, showState } from "./controls.ts";
import { answerGraphql } from "./endpoint.ts";
import { answerMandate, authoriseAll, mandateOfLink, showMandate } from "./mandates.ts";
import migrations from "./migrations/migrations.js";
import { catchUp } from "./passing-time.ts";
import { floatCents, setFloat } from "./payouts.ts";
import type { Controlled, LinkedPayment, RailAnswer, RailRequest, SandboxRailRpc } from "./rpc.ts";
import { changes, outbox } from "./schema.ts";
import { Simulator } from "./simulator.ts";
import { issueToken } from "./tokens.ts";
import { deliverWebhooks } from "./webhooks.ts";

/** A stateful stand-in for Stitch, which the sandbox reaches through the same adapter as production. */
export class SandboxRail extends DurableObject<Bindings> implements SandboxRailRpc {
  readonly #storage = new RowMeter(this.ctx.storage, this.env, systemClock).storage;
  readonly #rail = new Simulator(drizzle(this.#storage, { casing: "snake_case" }), systemClock);
  readonly #account = sandboxAccount(this.env);

  constructor(state: DurableObjectState, bindings: Bindings) {
    super(state, bindings);
    void state.blockConcurrencyWhile(() => migrateTo(this.#storage, migrations));
  }

  async answer(request: RailRequest): Promise<RailAnswer | undefined> {
    if (request.url === this.#account.tokenUrl) return issueToken(this.#account, request.body, this.#rail.clock());
    const { answer, delayMs } = await this.#step((rail) => answerGraphql(rail, request));
    if (delayMs !== undefined) await scheduler.wait(delayMs);
    return answer;
  }

  payPage(linkToken: string): Promise<LinkedPayment | undefined> {
    return this.#step((rail) => payPage(rail, linkToken));
  }

  async pay(paymentId: string, payer: SandboxPayer): Promise<Controlled<SandboxPayment>> {
    const paid = await this.#step((rail) => pay(rail, paymentId, payer));
    await this.#deliverWebhooks();
    return paid;
  }

  seedPayment(payment: SeededPayment): Promise<SandboxPayment> {
    return this.#step((rail) => seedPayment(rail, payment));
  }

  seedRefund(paymentId: string, amountCents: number): Promise<Controlled<SandboxRefund>> {
    return this.#step((rail) => seedRefund(rail, paymentId, amountCents));
  }

  seedPayout(amountCents: number, reference: string): Promise<SandboxPayout> {
    return this.#step((rail) => seedPayout(rail, amountCents, reference));
  }

  /** Answers what is left once paused payouts have taken their share. */
  setFloat(cents: number): Promise<string> {
    return this.#step((rail) => {
      setFloat(rail, cents);
      return toRands(floatCents(rail));
    });
  }

  async mandatePage(linkToken: string): Promise<SandboxMandate | undefined> {
    const mandate = await this.#step((rail) => mandateOfLink(rail, linkToken));
    return mandate && showMandate(mandate);
  }

  async answerMandate(mandateId: string, answer: MandateAnswer): Promise<Controlled<SandboxMandate>> {
    const answered = await this.#step((rail) => answerMandate(rail, mandateId, answer));
    await this.#deliverWebhooks();
    return answered;
  }

  async authoriseMandates(): Promise<number> {
    const count = await this.#step(authoriseAll);
    await this.#deliverWebhooks();
    return count;
  }

  answerCollectionFile(text: string): Promise<Controlled<SandboxAnswers>> {
    return this.#step((rail) => answerCollectionFile(rail, this.#account.clientId, text));
  }

  armFault(fault: Fault, times: number): Promise<SandboxState["faults"]> {
    return this.#step((rail) => {
      rail.armFault(fault, times);
      return rail.armedFaults;
    });
  }

  setSwitches(switches: Partial<Switches>): Promise<Switches> {
    return this.#step((rail) => rail.setSwitches(switches));
  }

  state(): Promise<SandboxState> {
    return this.#step(showState);
  }

  override async alarm(): Promise<void> {
    this.ctx.storage.transactionSync(() => catchUp(this.#rail));
    await this.#deliverWebhooks();
  }

  /** Brings the bank up to the present, so that nothing waits on a late alarm, and then acts. */
  async #step<Value>(act: (rail: Simulator) => Value): Promise<Value> {
    const value = this.ctx.storage.transactionSync(() => {
      catchUp(this.#rail);
      return act(this.#rail);
    });
    await this.#setAlarm();
    return value;
  }

  // A deployed Worker cannot fetch its own address, so the bytes go straight to the Ledger.
  async #deliverWebhooks(): Promise<void> {
    await deliverWebhooks(this.#rail, this.#account.webhookSecret, async (headers, body) => {
      const ledger = this.env.LEDGER.getByName("sandbox");
      return (await ledger.receiveWebhook("stitch", headers, new TextEncoder().encode(body))) === "accepted";
    });
    await this.#setAlarm();
  }

  async #setAlarm(): Promise<void> {
    const dueTimesMs = [changes, outbox]
      .map(
        (table) =>
          this.#rail.db
            .select({ atMs: min(table.dueAtMs) })
            .from(table)
            .get()?.atMs,
      )
      .filter((atMs) => typeof atMs === "number");
    const nextAtMs = Math.min(...dueTimesMs);
    if (dueTimesMs.length > 0 && nextAtMs !== (await this.ctx.storage.getAlarm())) {
      await this.#storage.setAlarm(nextAtMs);
    }
  }
}
