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

/** A trial on an adapter of its own, which keeps a cleared copy of all that goes to and from the rail. */
export class RecordedTrial {
  readonly #events: TrialEvent[] = [];
  readonly #unheard: (TrialEvent & { kind: "webhook" })[] = [];
  readonly #hosts = new Set<string>();
  readonly #nonces: string[] = [];
  readonly #settings: Record<string, string>;
  readonly #clearing: Clearing;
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
    this.#clearing = new Clearing(this.#settings, this.#nonces);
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
    this.hear(hint, hint && this.#clearing.body(new TextDecoder().decode(body)));
  }

  hear(hint: WebhookHint | undefined, body?: unknown): void {
    const report = hint?.report?.kind === "refund" ? { ...hint.report, detail: undefined } : hint?.report;
    // An event's id can be part of its signature.
    this.#unheard.push({ kind: "webhook", hint: hint && { eventId: "", recordIds: hint.recordIds, report }, body });
  }

  #report(): TrialProgress["report"] {
    const findings = this.#trial.findings(RAILS[this.railName].unconfirmed);
    const transcript: Transcript = {
      rail: this.railName,
      trial_id: this.id,
      hosts: [...this.#hosts],
      settings: Object.keys(this.#settings),
      events: this.#events.filter((event) => event.kind !== "webhook" || !event.hint || this.#trial.isOwn(event.hint)),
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
    const clearing = this.#clearing;
    const request = { method: init.method ?? "GET", ...clearing.address(url), body: clearing.body(init.body ?? "") };
    const event: TrialEvent = { kind: "request", ...request };
    this.#events.push(event);
    this.#hosts.add(new URL(url).host);
    const response = await this.connection.fetch(url, init);
    event.reply = clearing.body(await response.clone().text(), !response.ok);
    event.status = response.status;
    return response;
  };
}
