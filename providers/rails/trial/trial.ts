import type { Check } from "../../../core/deployment/deployment.ts";
import { type Finding, TRIAL_CHECKS, type TrialCheck, type TrialProgress } from "../../../core/deployment/trial.ts";
import { DAY_MS, HOUR_MS, SECOND_MS } from "../../../core/values/calendar.ts";
import { displayRands } from "../../../core/values/money.ts";
import type { Connection } from "../../http/exchange.ts";
import type { RailDeclaration } from "../contract/declaration.ts";
import type { OwnLink, PaymentRequest, Rail, RailPayment, Read, WebhookHint } from "../contract/rail.ts";

// Sandboxes give some amounts a meaning, such as R1.01 or R401. These two have none that is known.
const LINK_CENTS = 1000;
const REFUND_CENTS = 400;
const REFERENCE = "Trial";
// A rail may take a moment to show what it has just done.
const LOOK_AGAIN_MS = [SECOND_MS, 3 * SECOND_MS];

const NOT_OFFERED = "The rail does not offer this.";

type Link = OwnLink & { aliases?: string[] };
type Verdict = Omit<Finding, "point">;

const held = (detail = ""): Verdict => ({ outcome: "held", detail });
const failed = (detail: string): Verdict => ({ outcome: "failed", detail });
const notTried = (detail: string): Verdict => ({ outcome: "not_tried", detail });

/** Tries what `Rail` promises, on a rail's test account. It knows no rail by name, and judges each by what it declares. */
export class Trial {
  waitsFor: TrialProgress["waits_for"];
  readonly #verdicts: Partial<Record<TrialCheck, Verdict>> = {};
  readonly #hints: WebhookHint[] = [];
  /** Every id by which a webhook may name the link that is to be paid. */
  readonly #names = new Set<string>();
  #unverifiedCount = 0;
  #toPay?: Link;
  #paid?: RailPayment;
  #refundId?: string;
  #judgedHintCount = 0;

  constructor(
    private readonly rail: Rail,
    private readonly time: Omit<Connection, "fetch">,
    private readonly newNonce: () => string,
  ) {}

  get payUrl(): string | undefined {
    return this.waitsFor === "payer" ? this.#toPay?.url : undefined;
  }

  /** Does all that needs no payer. */
  async start(withPayer: boolean): Promise<void> {
    const problems = (await this.rail.diagnose()).filter(({ outcome }) => outcome !== "ok");
    const failures = problems.filter(({ outcome }) => outcome === "failed");
    // A warning may be why a later check cannot be tried.
    this.#verdicts.credentials = failures.length > 0 ? failed(tell(failures)) : held(tell(problems));

    const request = this.#request((this.rail.capabilities.maxLinkDays ?? 1) * DAY_MS);
    const link = await this.#create(request);
    this.#verdicts.create = typeof link === "string" ? failed(link) : held();
    if (typeof link === "string") return;
    this.#verdicts.read = await this.#readsAs(link, "unpaid");
    this.#verdicts.find = await this.#find(link);
    if (!this.rail.capabilities.listsCharges) this.#verdicts.list = await this.#list(link.id, link.createdAtMs);
    this.#verdicts.repeat = await this.#repeat(request, link);
    this.#verdicts.cancel = await this.#cancel(link);
    if (!withPayer) return;

    const toPay = await this.#create(this.#request(DAY_MS));
    if (typeof toPay === "string") this.#verdicts.pay = failed(toPay);
    else {
      this.#toPay = toPay;
      this.#learnNames(toPay);
      this.waitsFor = "payer";
    }
  }

  /** Undefined stands for a delivery whose signature was not good. */
  hear(hint: WebhookHint | undefined): void {
    if (hint) this.#hints.push(hint);
    else this.#unverifiedCount++;
  }

  /** Whether a webhook is about this trial, as far as is known. */
  isOwn({ recordIds }: WebhookHint): boolean {
    return recordIds.some((id) => this.#names.has(id) || id === this.#refundId);
  }

  /** Looks once for what is waited for, and does what has become possible. */
  async proceed(): Promise<void> {
    if (this.waitsFor === "payer") await this.#lookForPayment();
    if (!this.#paid) return;
    await this.#lookForRefundEnd();
    this.#judgeWebhooks(this.#paid);
    this.#verdicts.refund ??= await this.#refund(this.#paid);
    const { webhook, charge, refund, refund_webhook } = this.#verdicts;
    if (webhook && charge && refund && (refund_webhook || !this.#refundId)) this.waitsFor = undefined;
  }

  /** Stops waiting. A link that nobody paid is cancelled. */
  async stop(): Promise<void> {
    if (this.waitsFor === "payer" && this.#toPay) {
      this.#verdicts.pay ??= notTried("Nobody paid the link in time.");
      await this.rail.cancelPayment?.({ nonce: this.newNonce(), paymentId: this.#toPay.id });
    }
    if (this.#paid) {
      const silence =
        this.#unverifiedCount > 0 && !this.#verdicts.webhook
          ? failed("Webhooks came, but with no signature that the webhook secret fits.")
          : notTried("None came in time. The rail must be able to reach this deployment's webhook address.");
      this.#verdicts.webhook ??= silence;
      this.#verdicts.charge ??= notTried("No webhook told of a charge.");
      this.#verdicts.refund ??= failed("Neither a read nor a webhook named the charge to refund.");
      if (this.#refundId) this.#verdicts.refund_webhook ??= notTried("None that tells of it came in time.");
    }
    this.waitsFor = undefined;
  }

  findings(points: RailDeclaration["unconfirmed"] = {}): Record<"checks" | "unconfirmed", Finding[]> {
    const checks = Object.keys(TRIAL_CHECKS) as TrialCheck[];
    return {
      checks: checks.map((check) => ({ point: TRIAL_CHECKS[check], ...this.#verdictOf(check) })),
      unconfirmed: Object.entries(points).map(([point, shownBy]) => {
        const verdicts = shownBy.map((check) => this.#verdictOf(check));
        const worst =
          verdicts.find(({ outcome }) => outcome === "failed") ?? verdicts.find(({ outcome }) => outcome !== "held");
        return { point, ...(worst ?? (shownBy.length > 0 ? held() : notTried("A trial cannot show this."))) };
      }),
    };
  }

  #verdictOf(check: TrialCheck): Verdict {
    if (this.#verdicts[check]) return this.#verdicts[check];
    if (this.#verdicts.create?.outcome !== "held") return notTried("It needs a link.");
    return notTried(this.#paid ? "It needs a refund." : "It needs a link that somebody has paid.");
  }

  #request(lifetimeMs: number): PaymentRequest {
    const { capabilities, referenceLengths } = this.rail;
    return {
      nonce: this.newNonce(),
      amountCents: Math.max(LINK_CENTS, capabilities.minAmountCents),
      businessReference: REFERENCE.slice(0, referenceLengths.business),
      payerReference: REFERENCE.slice(0, referenceLengths.payer),
      description: REFERENCE,
      expiresAtMs: this.time.clock() + lifetimeMs,
    };
  }

  /** The link, or why there is none. */
  async #create(request: PaymentRequest): Promise<Link | string> {
    const createdAtMs = this.time.clock();
    const sent = await this.rail.createPayment(request);
    return sent.outcome === "accepted" ? { ...request, ...sent.value, createdAtMs } : sent.message;
  }

  /** `complain` says what is wrong with an answer, if anything. */
  async #look<Value>(ask: () => Promise<Read<Value>>, complain: (value: Value) => string | false): Promise<Verdict> {
    for (let tries = 0; ; tries++) {
      const read = await ask();
      if (!read.ok) return failed(read.message);
      const complaint = complain(read.value);
      if (!complaint) return held(tries > 0 ? "But not at once." : "");
      const waitMs = LOOK_AGAIN_MS[tries];
      if (waitMs === undefined) return failed(complaint);
      await this.time.sleep(waitMs);
    }
  }

  #readsAs(link: Link, status: RailPayment["status"]): Promise<Verdict> {
    return this.#look(
      () => this.rail.getPayment(link.id, link),
      (payment) => differenceOf(payment, link, status),
    );
  }

  async #find({ id, nonce, createdAtMs }: Link): Promise<Verdict> {
    const find = this.rail.findPayments?.bind(this.rail);
    if (!find) return notTried(NOT_OFFERED);
    return this.#look(
      () => find(nonce, createdAtMs),
      (found) => !found.some((each) => each.id === id) && "The search does not show it.",
    );
  }

  async #list(id: string | undefined, createdAtMs: number): Promise<Verdict> {
    const list = this.rail.listPayments?.bind(this.rail);
    if (!list) return notTried(NOT_OFFERED);
    return this.#look(
      () => list({ fromMs: createdAtMs - HOUR_MS, beforeMs: createdAtMs + HOUR_MS }),
      ({ items }) => !items.some(({ payment }) => payment.id === id) && "The list's first page does not show it.",
    );
  }

  async #repeat(request: PaymentRequest, first: Link): Promise<Verdict> {
    if (!this.rail.resendWindowMs.createPayment) return notTried("Randgate never resends a link to this rail.");
    const second = await this.#create(request);
    if (typeof second === "string") {
      // Recovery then rests on the search alone.
      return this.#verdicts.find?.outcome === "held" ? held(`It was turned away. ${second}`) : failed(second);
    }
    if (second.id === first.id) return held("The first answer came again.");
    const { outcome } = await this.#find(second);
    await this.rail.cancelPayment?.({ nonce: this.newNonce(), paymentId: second.id });
    return outcome === "held" ? held("It made a spare, which was found.") : failed("It made a second link.");
  }

  async #cancel(link: Link): Promise<Verdict> {
    const sent = await this.rail.cancelPayment?.({ nonce: this.newNonce(), paymentId: link.id });
    if (!sent) return notTried(NOT_OFFERED);
    return sent.outcome === "accepted" ? this.#readsAs(link, "cancelled") : failed(sent.message);
  }

  #learnNames({ id, aliases = [], charges = [] }: Pick<RailPayment, "id" | "aliases" | "charges">): void {
    for (const name of [id, ...aliases, ...charges.map((charge) => charge.id)]) this.#names.add(name);
  }

  async #lookForPayment(): Promise<void> {
    const link = this.#toPay;
    if (!link) return;
    const read = await this.rail.getPayment(link.id, link);
    // A failure stands only if no later read does better.
    this.#verdicts.pay = read.ok ? undefined : failed(read.message);
    if (!read.ok || read.value?.status === "unpaid") return;
    const difference = differenceOf(read.value, link, "paid");
    this.#verdicts.pay = difference ? failed(difference) : held();
    if (difference || !read.value) return;
    this.#paid = read.value;
    this.#learnNames(read.value);
    this.waitsFor = "webhooks";
    this.#verdicts.list ??= await this.#list(read.value.charges?.[0]?.id, this.time.clock());
  }

  #reportedCharge(): (WebhookHint["report"] & { kind: "charge" }) | undefined {
    const reports = this.#hints.filter((hint) => this.isOwn(hint)).map(({ report }) => report);
    return reports.find((report) => report?.kind === "charge");
  }

  /** Where refunds can be read back, it is enough that a further webhook about the payment comes as the refund ends. */
  async #lookForRefundEnd(): Promise<void> {
    const isPrompted = this.#hints.slice(this.#judgedHintCount).some((hint) => this.isOwn(hint));
    this.#judgedHintCount = this.#hints.length;
    if (!isPrompted || !this.#toPay || !this.#verdicts.webhook || !this.rail.capabilities.hasRefundLookup) return;
    const read = await this.rail.getPayment(this.#toPay.id, this.#toPay);
    const status = read.ok && read.value?.refunds.find(({ id }) => id === this.#refundId)?.status;
    if (status === "completed" || status === "failed") {
      this.#verdicts.refund_webhook ??= held("It names only the payment, which then shows the refund's end.");
    }
  }

  #judgeWebhooks({ charges = [] }: RailPayment): void {
    const own = this.#hints.filter((hint) => this.isOwn(hint));
    const namesRefund = ({ recordIds, report }: WebhookHint): boolean =>
      [...recordIds, report?.id].some((id) => id !== undefined && id === this.#refundId);
    if (own.some((hint) => !namesRefund(hint))) this.#verdicts.webhook = held();
    if (own.some(namesRefund)) this.#verdicts.refund_webhook = held();

    const reported = this.#reportedCharge();
    if (reported && charges.length > 0) {
      const isSame = charges.some(
        ({ id, attemptId }) => id === reported.id || (attemptId && attemptId === reported.attemptId),
      );
      this.#verdicts.charge = isSame ? held() : failed("They give it different ids, so it would be counted twice.");
    } else if (reported) this.#verdicts.charge = notTried("Only the webhook named a charge.");
    else if (this.rail.capabilities.hasRefundLookup)
      this.#verdicts.charge = notTried("The rail can be asked for all of them.");
  }

  /** Undefined while the charge has not been named. */
  async #refund(paid: RailPayment): Promise<Verdict | undefined> {
    const { cannotRefund = paid.cannotRefund, refundsByCharge } = this.rail.capabilities;
    if (cannotRefund !== undefined) return notTried(cannotRefund);
    const chargeId = refundsByCharge ? (paid.charges?.[0] ?? this.#reportedCharge())?.id : undefined;
    if (refundsByCharge && chargeId === undefined) return undefined;

    const request = {
      nonce: this.newNonce(),
      paymentId: paid.id,
      chargeId,
      amountCents: REFUND_CENTS,
      reason: "requested_by_user",
      payerReference: REFERENCE.slice(0, this.rail.referenceLengths.refund),
    } as const;
    const sent = await this.rail.refund(request);
    if (sent.outcome !== "accepted") return failed(sent.message);
    const { id, amountCents, status, detail } = sent.value;
    this.#refundId = id;
    this.#verdicts.refund_list = await this.#listsOnly(id);
    if (this.rail.resendWindowMs.refund) {
      const again = await this.rail.refund(request);
      const isSecond = again.outcome === "accepted" && again.value.id !== id;
      // Whatever else was answered, only the list can show that nothing more was made.
      const listed = again.outcome === "accepted" ? held() : await this.#listsOnly(id);
      this.#verdicts.refund_repeat = isSecond
        ? failed("It was refunded twice. Do not use this rail's refunds.")
        : listed;
    } else this.#verdicts.refund_repeat = notTried("Randgate never resends a refund to this rail.");

    if (status === "failed") return failed(`It failed at the rail: ${detail ?? "no reason"}.`);
    return amountCents === REFUND_CENTS ? held() : failed(`It is for ${displayRands(amountCents)}.`);
  }

  async #listsOnly(refundId: string): Promise<Verdict> {
    if (!this.#toPay || !this.rail.capabilities.hasRefundLookup) return notTried(NOT_OFFERED);
    const read = await this.rail.getPayment(this.#toPay.id, this.#toPay);
    if (!read.ok) return failed(read.message);
    const refunds = read.value?.refunds ?? [];
    if (refunds.length === 1 && refunds[0]?.id === refundId && refunds[0].amountCents === REFUND_CENTS) return held();
    const amounts = refunds.map(({ amountCents }) => displayRands(amountCents)).join(" and ");
    return failed(`The payment's refunds are: ${amounts || "none"}.`);
  }
}

function tell(checks: Check[]): string {
  return checks.map(({ name, detail }) => `${name}: ${detail}`).join(" ");
}

function differenceOf(payment: RailPayment | undefined, link: Link, status: RailPayment["status"]): string | false {
  if (payment?.id !== link.id) return "The rail shows no link of that id.";
  if (payment.status !== status) return `It reads as ${payment.status}.`;
  return payment.amountCents !== link.amountCents && `It is for ${displayRands(payment.amountCents)}.`;
}
