import { railSettingName, readSetting, type Settings } from "../../../core/deployment/settings.ts";
import type { TrialProgress } from "../../../core/deployment/trial.ts";
import { sha256Hex } from "../../../core/values/credentials.ts";
import { RAIL_LABELS, type RailName } from "../../../core/vocabulary/rails.ts";
import type { Connection, Fetch } from "../../http/exchange.ts";
import { openAccount, RAILS } from "../accounts.ts";
import type { Rail, Read, WebhookHint } from "../contract/rail.ts";
import { Clearing } from "./clearing.ts";
import { Trial } from "./trial.ts";

// Far more than one payment causes. A busy test account must not fill the memory.
const MAX_WEBHOOKS = 200;

export type Step = "start" | "start_with_payer" | "proceed" | "stop";

/** A request with no `status` got no answer. A webhook with no `hint` had no good signature. */
export type TrialEvent =
  | { kind: "step"; step: Step; at_ms: number }
  | { kind: "request"; method: string; path: string; query?: unknown; body?: unknown; status?: number; reply?: unknown }
  | { kind: "webhook"; hint?: WebhookHint; body?: unknown };

export interface Transcript {
  rail: RailName;
  /** The nonces follow from it. */
  trial_id: string;
  hosts: string[];
  /** The names of those that were set. */
  settings: string[];
  events: TrialEvent[];
  outcomes: Record<string, string>;
}

type Webhook = { kind: "webhook"; hint?: WebhookHint; body: string };
type Request = { kind: "request"; method: string; url: string; body: string; status?: number; reply?: string };
/** An event before it is cleared. It never leaves the memory. */
type RawEvent = Extract<TrialEvent, { kind: "step" }> | Request | Webhook;

/** A trial on an adapter of its own, which ends with a cleared copy of all that went to and from the rail. */
export class RecordedTrial {
  readonly #events: RawEvent[] = [];
  readonly #unheard: Webhook[] = [];
  readonly #nonces: string[] = [];
  readonly #settings: Record<string, string>;
  #webhookCount = 0;
  // Set by `open`.
  #rail!: Rail;
  #trial!: Trial;

  private constructor(
    readonly id: string,
    readonly railName: RailName,
    settings: Settings,
    private readonly connection: Connection,
  ) {
    const values = Object.keys(RAILS[railName].settings).map((name) => [
      name,
      readSetting(settings, railSettingName("sandbox", railName, name)),
    ]);
    this.#settings = Object.fromEntries(values.filter(([, value]) => value !== undefined));
  }

  /** Only ever the sandbox's account, for which each adapter refuses live credentials and hosts. */
  static open(id: string, railName: RailName, settings: Settings, connection: Connection): Read<RecordedTrial> {
    const recorded = new RecordedTrial(id, railName, settings, connection);
    const account = openAccount(railName, settings, "sandbox", { ...connection, fetch: recorded.#fetch });
    if (!account) return { ok: false, message: `The sandbox has no test credentials for ${RAIL_LABELS[railName]}.` };
    if (!account.ok) return account;
    recorded.#rail = account.value.rail;
    recorded.#trial = new Trial(account.value.rail, connection, () => recorded.#newNonce());
    return { ok: true, value: recorded };
  }

  async take(step: Step): Promise<TrialProgress> {
    const trial = this.#trial;
    // Only between steps, so that a replay hears each at the same point.
    for (const webhook of this.#unheard.splice(0)) {
      this.#events.push(webhook);
      trial.hear(webhook.hint);
    }
    this.#events.push({ kind: "step", step, at_ms: this.connection.clock() });
    await (step.startsWith("start") ? trial.start(step === "start_with_payer") : trial.proceed());
    if (step === "stop") await trial.stop();
    const progress = { trial_id: this.id, rail: this.railName, waits_for: trial.waitsFor, pay_url: trial.payUrl };
    return trial.waitsFor ? progress : { ...progress, report: this.#report() };
  }

  receiveWebhook(headers: Record<string, string>, body: Uint8Array): void {
    if (this.#webhookCount++ >= MAX_WEBHOOKS) return;
    const hint = this.#rail.readWebhook(headers, body);
    this.hear(hint, hint && new TextDecoder().decode(body));
  }

  hear(hint: WebhookHint | undefined, body = ""): void {
    this.#unheard.push({ kind: "webhook", hint, body });
  }

  #report(): TrialProgress["report"] {
    const urls = this.#events.flatMap((event) => (event.kind === "request" ? new URL(event.url) : []));
    const clearing = new Clearing(
      this.#settings,
      this.#nonces,
      new Set(urls.flatMap((url) => url.pathname.split("/"))),
    );
    const own = this.#events.filter(
      (event) => event.kind !== "webhook" || !event.hint || this.#trial.isOwn(event.hint),
    );
    const findings = this.#trial.findings(RAILS[this.railName].unconfirmed);
    const transcript: Transcript = {
      rail: this.railName,
      trial_id: this.id,
      hosts: [...new Set(urls.map(({ host }) => host))],
      settings: Object.keys(this.#settings),
      events: own.map((event) => cleared(event, clearing)),
      outcomes: Object.fromEntries(findings.checks.map(({ point, outcome }) => [point, outcome])),
    };
    return { hosts: transcript.hosts, ...findings, transcript: JSON.stringify(transcript) };
  }

  #newNonce(): string {
    const digest = sha256Hex(`${this.id} ${this.#nonces.length}`);
    const nonce = digest.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
    this.#nonces.push(nonce);
    return nonce;
  }

  /** No header is kept, since they carry the credentials. */
  readonly #fetch: Fetch = async (url, init) => {
    const request: Request = { kind: "request", method: init.method ?? "GET", url, body: init.body ?? "" };
    this.#events.push(request);
    const response = await this.connection.fetch(url, init);
    request.reply = await response.clone().text();
    request.status = response.status;
    return response;
  };
}

function cleared(event: RawEvent, clearing: Clearing): TrialEvent {
  if (event.kind === "step") return event;
  const body = clearing.body(event.body);
  if (event.kind === "request") {
    const { kind, method, url, status, reply = "" } = event;
    return { kind, method, ...clearing.address(url), body, status, reply: clearing.body(reply, Number(status) >= 400) };
  }
  const { kind, hint } = event;
  const report = hint?.report?.kind === "refund" ? { ...hint.report, detail: undefined } : hint?.report;
  // An event's id can be part of its signature.
  return { kind, hint: hint && { eventId: "", recordIds: hint.recordIds, report }, body };
}
