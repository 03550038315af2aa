import { DurableObject } from "cloudflare:workers";
import type { Proof } from "../../core/audit/statement.ts";
import type { ActionName, ActionOutput } from "../../core/contract/operator/actions.ts";
import type { OperationName } from "../../core/contract/tools/catalog.ts";
import { systemClock } from "../../core/values/calendar.ts";
import type { Person } from "../../core/values/roles.ts";
import type { PublicInvoice } from "../../core/vocabulary/invoice.ts";
import { Refusal, type RefusalResult, type Result, toResult } from "../../core/vocabulary/refusal.ts";
import type { Bindings } from "../bindings.ts";
import { authenticate } from "./access/agent-keys.ts";
import { enrol, offerEnrolment } from "./access/enrolment.ts";
import { countToken } from "./access/key-budgets.ts";
import { hasPasskeyAt } from "./access/operators.ts";
import { permitsOf } from "./access/permits.ts";
import { endPass, hasPassEnded, personBehind, signIn, signOut } from "./access/sessions.ts";
import { admitAgent, handleAgentCall, noteTrespass, screenGatewayCall } from "./calls/agent-calls.ts";
import { Arrivals } from "./calls/arrivals.ts";
import { handleOperatorCall, prepareOperatorCall } from "./calls/operator-calls.ts";
import { HOOKS, PARTS } from "./features.ts";
import { summariseAllRefusals } from "./features/audit/index.ts";
import { payInvoice, viewInvoice } from "./features/invoices/index.ts";
import { overhearWebhook } from "./features/trial/index.ts";
import { runDueWork } from "./kernel/alarm.ts";
import { exportChain } from "./kernel/chain.ts";
import { openKernel } from "./kernel/open.ts";
import type { Lifecycle } from "./lifecycle/services.ts";
import { expireLapsedIntents } from "./lifecycle/transitions.ts";
import { receiveWebhook } from "./records/webhooks.ts";
import type {
  AgentCredential,
  Ceremony,
  Enrolment,
  EnrolmentOffer,
  GatewayCall,
  LedgerRpc,
  Operator,
  Session,
  WebhookOutcome,
} from "./rpc.ts";

/** One environment's keys, policy, intents and audit chain. Every session of that environment comes here. */
export class Ledger extends DurableObject<Bindings> implements LedgerRpc {
  // Set before any method runs.
  #context!: Lifecycle;
  readonly #arrivals = new Arrivals();

  constructor(state: DurableObjectState, bindings: Bindings) {
    super(state, bindings);
    void state.blockConcurrencyWhile(async () => {
      const kernel = await openKernel(state, bindings, systemClock, HOOKS);
      this.#context = { ...kernel, kinds: PARTS.kinds, recordTypes: PARTS.recordTypes, permits: permitsOf(kernel) };
    });
  }

  async admit(credential: AgentCredential): Promise<OperationName[] | undefined> {
    return admitAgent(this.#context, credential);
  }

  async call(credential: AgentCredential, operation: OperationName, rawInput: unknown): Promise<Result | undefined> {
    this.#context.subrequests.renew();
    await this.#arrivals.gather();
    return handleAgentCall(this.#context, PARTS, credential, operation, rawInput);
  }

  screen(credential: AgentCredential, call: GatewayCall): Promise<Result | undefined> {
    return screenGatewayCall(this.#context, credential, call);
  }

  async noteTrespass(credential: AgentCredential): Promise<void> {
    noteTrespass(this.#context, credential);
  }

  operate<Name extends ActionName>(
    operator: Operator,
    action: Name,
    rawInput: unknown,
  ): Promise<Result<ActionOutput<Name>>> {
    this.#context.subrequests.renew();
    return handleOperatorCall(this.#context, PARTS, { operator, name: action, rawInput });
  }

  prepare(operator: Operator, action: ActionName, rawInput: unknown): Promise<Result<{ ceremony?: Ceremony }>> {
    return prepareOperatorCall(this.#context, PARTS, { operator, name: action, rawInput });
  }

  async offerEnrolment(code: string): Promise<Result<EnrolmentOffer>> {
    return toResult(offerEnrolment(this.#context, code, this.env.RANDGATE_SETUP_SECRET));
  }

  async enrol(enrolment: Enrolment): Promise<Result<Session>> {
    return toResult(await enrol(this.#context, enrolment, this.env.RANDGATE_SETUP_SECRET));
  }

  async signIn(proof: Proof): Promise<Result<Session>> {
    return toResult(await signIn(this.#context, proof));
  }

  async whoIs(sessionToken: string): Promise<Person | undefined> {
    return personBehind(this.#context, sessionToken);
  }

  async signOut(sessionToken: string): Promise<void> {
    signOut(this.#context, sessionToken);
  }

  async hasPasskeyAt(origin: string): Promise<boolean> {
    return hasPasskeyAt(this.#context, origin);
  }

  async endPass(pass: Session): Promise<void> {
    endPass(this.#context, pass);
  }

  async hasPassEnded(token: string): Promise<boolean> {
    return hasPassEnded(this.#context, token);
  }

  async allowToken(credential: AgentCredential): Promise<"yes" | "revoked" | "too_many"> {
    const agent = authenticate(this.#context, credential);
    if (!agent) return "revoked";
    return countToken(this.#context, agent.keyId) ? "yes" : "too_many";
  }

  async viewInvoice(token: string): Promise<Result<PublicInvoice>> {
    return toResult(viewInvoice(this.#context, token));
  }

  async payInvoice(token: string, origin: string): Promise<Result<{ url: string }>> {
    this.#context.subrequests.renew();
    return toResult(await payInvoice(this.#context, token, origin));
  }

  async exportAudit(): Promise<ReadableStream<Uint8Array> | RefusalResult> {
    if (this.#context.keyring.isLocked) return new Refusal("SECRET_MISMATCH").toResult();
    expireLapsedIntents(this.#context);
    summariseAllRefusals(this.#context);
    return exportChain(this.#context);
  }

  async receiveWebhook(railName: string, headers: Record<string, string>, body: Uint8Array): Promise<WebhookOutcome> {
    overhearWebhook(this.#context, railName, headers, body);
    return receiveWebhook(this.#context, PARTS.recordTypes, { railName, headers, body });
  }

  override async alarm(): Promise<void> {
    this.#context.subrequests.renew();
    // With the wrong secret nothing can run. Opening with the right one sets the alarm again.
    if (this.#context.keyring.isLocked) return;
    expireLapsedIntents(this.#context);
    await runDueWork(this.#context, PARTS.tasks);
  }
}
