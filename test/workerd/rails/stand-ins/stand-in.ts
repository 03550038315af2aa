import { createHmac } from "node:crypto";

export type Fault = "lose_request" | "lose_reply" | "server_error" | "repeat_request";
interface Delivery {
  headers: Record<string, string>;
  body: string;
}
export interface Call {
  method: string;
  url: URL;
  headers: Headers;
  body: string;
}

export const now = () => new Date(Date.now()).toISOString();
export const hex = () => crypto.randomUUID().replaceAll("-", "");

/** Written from the scheme's text and not with the adapters' library, so that each checks the other. */
export function standardSignature(secret: string, id: string, timestamp: string, body: string) {
  const key = Buffer.from(secret.replace("whsec_", ""), "base64");
  return `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
}

/** Undefined unless it is a positive JSON number of whole cents. */
export function centsOfRands(rands: unknown) {
  const isExact = typeof rands === "number" && rands > 0 && /^\d+(\.\d\d?)?$/.test(String(rands));
  return isExact ? Math.round(rands * 100) : undefined;
}

export const total = (records: { cents: number }[]) => records.reduce((sum, each) => sum + each.cents, 0);

/** A stateful imitation of a provider, built from its documentation. Every reply is synthetic. */
export abstract class StandIn {
  readonly webhookSecret = `whsec_${btoa(hex())}`;
  readonly faults: Fault[] = [];
  /** Webhooks that have not been delivered yet. Each is signed when it is taken. */
  readonly outbox: (() => Delivery)[] = [];
  /** Every write that was sent, whether or not it arrived. */
  readonly writes: Call[] = [];
  readonly #replies = new Map<string, { request: string; status: number; body: string; atMs: number }>();

  constructor(readonly environment: "SANDBOX" | "PRODUCTION" = "SANDBOX") {}

  abstract readonly name: string;
  abstract readonly hosts: string[];
  abstract readonly variables: Record<string, string>;
  /** A payer pays the link, whatever state it is in. */
  abstract pay(paymentId: string): void;
  /** Somebody refunds the link's first charge in the provider's dashboard. */
  abstract refundElsewhere(paymentId: string, cents: number): void;
  /** The bank finishes every refund that is on its way. */
  abstract finishRefunds(outcome?: "succeeded" | "failed"): void;
  abstract held(): { payments: number[]; refunds: number[] };
  protected abstract answer(call: Call): Response;

  readonly fetch = async (address: string, init: any) => {
    const call = {
      method: init.method,
      url: new URL(address),
      headers: new Headers(init.headers),
      body: init.body ?? "",
    };
    if (!this.hosts.includes(call.url.host)) throw new Error("Tests have no network");
    if (call.method === "GET" || this.isPreliminary(call)) return this.answer(call);

    this.writes.push(call);
    const fault = this.faults.shift();
    if (fault === "server_error") return new Response("Bad gateway", { status: 502 });
    if (fault === "repeat_request") return [call, call].map((delivery) => this.answer(delivery))[1];
    const response = fault === "lose_request" ? undefined : this.answer(call);
    if (fault || !response) throw new Error("The connection was lost");
    return response;
  };

  /** It only leads up to a write, so no fault strikes it. */
  protected isPreliminary({ url }: Call) {
    return url.pathname.endsWith("/token");
  }

  protected named(variables: Record<string, string>) {
    const prefix = `${this.environment}_${this.name.toUpperCase()}_`;
    return Object.fromEntries(Object.entries(variables).map(([name, value]) => [prefix + name, value]));
  }

  /** Repeats the first answer under an `Idempotency-Key`, failures included, until the key is forgotten. */
  protected once(
    call: Call,
    rules: { keptMs: number; conflict: Response; headers?: HeadersInit },
    act: () => [number, object],
  ) {
    const key = call.headers.get("idempotency-key") ?? hex();
    const request = call.url.pathname + call.body;
    const earlier = this.#replies.get(key);
    if (earlier && Date.now() - earlier.atMs < rules.keptMs) {
      if (earlier.request !== request) return rules.conflict;
      return new Response(earlier.body, { status: earlier.status, headers: rules.headers });
    }
    const [status, body] = act();
    this.#replies.set(key, { request, status, body: JSON.stringify(body), atMs: Date.now() });
    return Response.json(body, { status });
  }

  protected announce(prefix: "svix" | "webhook", event: object) {
    const [id, body] = [`msg_${hex().slice(0, 12)}`, JSON.stringify(event)];
    this.outbox.push(() => {
      const timestamp = String(Math.floor(Date.now() / 1000));
      const signature = standardSignature(this.webhookSecret, id, timestamp, body);
      return {
        headers: { [`${prefix}-id`]: id, [`${prefix}-timestamp`]: timestamp, [`${prefix}-signature`]: signature },
        body,
      };
    });
  }
}
