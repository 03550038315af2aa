import { DurableObject } from "cloudflare:workers";
import type { Proof } from "../../core/audit/statement.ts";
import type { ActionName, ActionOutput } from "../../core/contract/operator/actions.ts";
import type { OperationName } from "../../core/contract/tools/catalog.ts";
import type { RestoreProgress } from "../../core/deployment/backup.ts";
import { isQuotaError, outOfQuota } from "../../core/deployment/quota.ts";
import { MINUTE_MS } from "../../core/values/calendar.ts";
import type { Person } from "../../core/values/roles.ts";
import type { PublicInvoice } from "../../core/vocabulary/invoice.ts";
import { Refusal, type RefusalResult, type Result, toResult } from "../../core/vocabulary/refusal.ts";
import type { Remittance } from "../../core/vocabulary/remittance.ts";
import type { Bindings } from "../bindings.ts";
import { authenticate } from "./access/agent-keys.ts";
import { enrol, offerEnrolment } from "./access/enrolment.ts";
import { countToken } from "./access/key-budgets.ts";
import { hasPasskeyAt } from "./access/operators.ts";
import { endPass, hasPassEnded, personBehind, signIn, signOut } from "./access/sessions.ts";
import { admitAgent, handleAgentCall, noteTrespass, screenGatewayCall } from "./calls/agent-calls.ts";
import { Arrivals } from "./calls/arrivals.ts";
import { handleOperatorCall, prepareOperatorCall } from "./calls/operator-calls.ts";
import { PARTS } from "./features.ts";
import { summariseAllRefusals } from "./features/audit/index.ts";
import { payInvoice, viewInvoice } from "./features/invoices/index.ts";
import { viewRemittance } from "./features/payouts/index.ts";
import { overhearWebhook } from "./features/trial/index.ts";
import { returnUrlOf } from "./features/payments/index.ts";
import { runDueWork } from "./kernel/alarm.ts";
import { exportChain } from "./kernel/chain.ts";
import { refuseIfOutOfRows, unlessRefused } from "./kernel/quota.ts";
import { expireWhileRowsLast } from "./lifecycle/transitions.ts";
import { type Opened, Opening } from "./opening.ts";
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

const ASK_WITNESS_AGAIN_MS = MINUTE_MS;

const asResult = (refusal: Refusal): RefusalResult => refusal.toResult();
const ignore = (): undefined => undefined;

/** One environment's keys, policy, intents and audit chain. Every session of that environment comes here. */
export class Ledger extends DurableObject<Bindings> implements LedgerRpc {
  readonly #opening = new Opening(this.ctx, this.env);
  readonly #arrivals = new Arrivals();

  constructor(state: DurableObjectState, bindings: Bindings) {
    super(state, bindings);
    void state.blockConcurrencyWhile(async () => this.#opening.open());
  }

  /** Only once the witness has said that the Ledger was not put back. Until then a revoked key could seem good. */
  #serve<Answer>(
    work: (context: Opened) => Answer | Promise<Answer>,
    unable: (refusal: Refusal) => Answer,
  ): Promise<Answer> {
    return this.#serveAnyway((context, doubt) => (doubt ? unable(doubt) : work(context)), unable);
  }

  /** The answer waits until the witness has heard of whatever the work did that must outlive a restore. */
  async #serveAnyway<Answer>(
    work: (context: Opened, doubt: Refusal | undefined) => Answer | Promise<Answer>,
    unable: (refusal: Refusal) => Answer,
  ): Promise<Answer> {
    const context = await this.#opening.open();
    if (context instanceof Refusal) return unable(context);
    const { witness, keyring } = context;
    try {
      const problem = witness.isCompared || keyring.isLocked ? undefined : await witness.ask();
      const owedSeq = witness.owedSeq;
      const answer = await work(context, witness.isCompared ? undefined : problem);
      if (witness.owedSeq !== owedSeq && witness.isOwed && !keyring.isLocked) await witness.tellOrBook();
      return answer;
    } catch (error) {
      if (isQuotaError(error)) return unable(outOfQuota(context.clock()));
      throw error;
    }
  }

  admit(credential: AgentCredential): Promise<OperationName[] | undefined> {
    return this.#serve(
      (context) => admitAgent(context, credential),
      () => [],
    );
  }

  call(credential: AgentCredential, operation: OperationName, rawInput: unknown): Promise<Result | undefined> {
    this.#opening.plan.noteOrigin(credential.origin);
    return this.#serve(async (context) => {
      context.subrequests.renew();
      await this.#arrivals.gather();
      return handleAgentCall(context, PARTS, credential, operation, rawInput);
    }, asResult);
  }

  screen(credential: AgentCredential, call: GatewayCall): Promise<Result | undefined> {
    return this.#serve((context) => screenGatewayCall(context, credential, call), asResult);
  }

  noteTrespass(credential: AgentCredential): Promise<void> {
    return this.#serve((context) => noteTrespass(context, credential), ignore);
  }

  operate<Name extends ActionName>(
    operator: Operator,
    action: Name,
    rawInput: unknown,
  ): Promise<Result<ActionOutput<Name>>> {
    this.#opening.plan.noteOrigin(operator.origin);
    return this.#serveAnyway((context, doubt) => {
      context.subrequests.renew();
      return handleOperatorCall(context, PARTS, { operator, name: action, rawInput, doubt });
    }, asResult);
  }

  prepare(operator: Operator, action: ActionName, rawInput: unknown): Promise<Result<{ ceremony?: Ceremony }>> {
    return this.#serveAnyway(
      (context, doubt) => prepareOperatorCall(context, PARTS, { operator, name: action, rawInput, doubt }),
      asResult,
    );
  }

  offerEnrolment(code: string): Promise<Result<EnrolmentOffer>> {
    return this.#serve((context) => toResult(offerEnrolment(context, code, this.env.RANDGATE_SETUP_SECRET)), asResult);
  }

  enrol(enrolment: Enrolment): Promise<Result<Session>> {
    return this.#serve(
      async (context) => toResult(await enrol(context, enrolment, this.env.RANDGATE_SETUP_SECRET)),
      asResult,
    );
  }

  // A session is needed to freeze, and can do nothing else while the Ledger is in doubt.

  signIn(proof: Proof): Promise<Result<Session>> {
    return this.#serveAnyway(async (context) => toResult(await signIn(context, proof)), asResult);
  }

  whoIs(sessionToken: string): Promise<Person | undefined> {
    return this.#serveAnyway((context) => personBehind(context, sessionToken), ignore);
  }

  signOut(sessionToken: string): Promise<void> {
    return this.#serveAnyway((context) => signOut(context, sessionToken), ignore);
  }

  hasPasskeyAt(origin: string): Promise<boolean> {
    return this.#serveAnyway(
      (context) => hasPasskeyAt(context, origin),
      () => true,
    );
  }

  endPass(pass: Session): Promise<void> {
    return this.#serveAnyway((context) => endPass(context, pass), ignore);
  }

  hasPassEnded(token: string): Promise<boolean> {
    return this.#serveAnyway(
      (context) => hasPassEnded(context, token),
      () => false,
    );
  }

  allowToken(credential: AgentCredential): Promise<"yes" | "revoked" | "too_many"> {
    return this.#serve(
      (context) => {
        const agent = authenticate(context, credential);
        if (!agent) return "revoked";
        return countToken(context, agent.keyId) ? "yes" : "too_many";
      },
      () => "too_many",
    );
  }

  viewInvoice(token: string): Promise<Result<PublicInvoice>> {
    return this.#serve((context) => toResult(viewInvoice(context, token)), asResult);
  }

  payInvoice(token: string, origin: string): Promise<Result<{ url: string }>> {
    return this.#serve(async (context) => {
      context.subrequests.renew();
      return toResult(refuseIfOutOfRows(context, "routine") ?? (await payInvoice(context, token, origin)));
    }, asResult);
  }

  viewRemittance(intentId: string, token: string): Promise<Result<Remittance>> {
    return this.#serve((context) => toResult(viewRemittance(context, intentId, token)), asResult);
  }

  returnUrlOf(paymentId: string): Promise<string | undefined> {
    return this.#serve<string | undefined>(
      (context) => returnUrlOf(context, paymentId),
      () => undefined,
    );
  }

  exportAudit(): Promise<ReadableStream<Uint8Array> | RefusalResult> {
    return this.#serve<ReadableStream<Uint8Array> | RefusalResult>((context) => {
      if (context.keyring.isLocked) return new Refusal("SECRET_MISMATCH").toResult();
      expireWhileRowsLast(context);
      if (!refuseIfOutOfRows(context, "routine")) unlessRefused(() => summariseAllRefusals(context));
      return exportChain(context);
    }, asResult);
  }

  async restore(part: Uint8Array, ownerCode: string, origin: string): Promise<Result<RestoreProgress>> {
    this.#opening.plan.noteOrigin(origin);
    return toResult(await this.#opening.restore(part, ownerCode, origin));
  }

  receiveWebhook(railName: string, headers: Record<string, string>, body: Uint8Array): Promise<WebhookOutcome> {
    return this.#serve<WebhookOutcome>(
      (context) => {
        if (refuseIfOutOfRows(context, "routine")) return "try_later";
        overhearWebhook(context, railName, headers, body);
        return receiveWebhook(context, PARTS.recordTypes, { railName, headers, body });
      },
      () => "try_later",
    );
  }

  wake(): Promise<void> {
    return this.#serve(async (context) => {
      if (context.keyring.isLocked) return;
      await context.schedule.renewAlarm(context.clock());
      await context.witness.tellHead();
    }, ignore);
  }

  /** If it can write nothing it ends quietly, and `wake` sets it again: Cloudflare would give up long before midnight. */
  override alarm(): Promise<void> {
    return this.#serveAnyway(async (context, doubt) => {
      context.subrequests.renew();
      context.schedule.alarmIs(null);
      // With the wrong secret nothing can run. Opening with the right one sets the alarm again.
      if (context.keyring.isLocked) return;
      if (doubt) return context.schedule.ringBy(context.clock() + ASK_WITNESS_AGAIN_MS);
      expireWhileRowsLast(context);
      await runDueWork(context, PARTS.tasks);
    }, ignore);
  }
}
