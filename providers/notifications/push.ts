import { createECDH, ECDH } from "node:crypto";
import { encryptNotification, vapidHeaders } from "@block65/webcrypto-web-push";
import { type Clock, DAY_MS, HOUR_MS, SECOND_MS } from "../../core/values/calendar.ts";
import { deliver, type Send, type Undelivered } from "./deliver.ts";
import { type Message, MESSAGE_TIMEOUT_MS } from "./message.ts";

const CURVE = "prime256v1";
// As long as a request waits for approval.
const KEPT_FOR_MS = 3 * DAY_MS;
// A token lasts twelve hours, and Apple asks for at most one an hour.
const TOKEN_REUSED_FOR_MS = 6 * HOUR_MS;
// Declarative Web Push, which Safari shows by itself. Other browsers hand it to the service worker.
const DECLARATIVE = 8030;

const PUSH_SERVICES =
  /^(?:fcm\.googleapis\.com|jmt17\.google\.com|updates\.push\.services\.mozilla\.com|.+\.push\.apple\.com|.+\.notify\.windows\.com)$/;

export interface Subscription {
  endpoint: string;
  keys: { p256dh: string; auth: string };
}

/** Those of Chrome, Firefox, Safari and Edge, which other browsers share. */
export function isPushService({ protocol, host }: URL): boolean {
  return protocol === "https:" && PUSH_SERVICES.test(host);
}

export function isPublicKey(p256dh: string): boolean {
  try {
    const bytes = Buffer.from(p256dh, "base64url");
    return bytes.toString("hex") === ECDH.convertKey(bytes, CURVE, undefined, "hex", "uncompressed");
  } catch {
    return false;
  }
}

/** The browser has withdrawn the subscription, for good. */
export function hasEnded({ status }: Undelivered): boolean {
  return status === 404 || status === 410;
}

/** Web Push (RFC 8030, 8291 and 8292) under one key. */
export class PushSender {
  readonly publicKey: string;
  readonly #tokens = new Map<string, { authorization: string; madeAtMs: number }>();

  constructor(
    private readonly privateKey: Buffer,
    private readonly send: Send,
    private readonly clock: Clock,
  ) {
    const pair = createECDH(CURVE);
    pair.setPrivateKey(privateKey);
    this.publicKey = pair.getPublicKey().toString("base64url");
  }

  async push(given: Subscription, { title, text, link }: Message): Promise<Undelivered | undefined> {
    const subscription = { ...given, expirationTime: null };
    const content = { web_push: DECLARATIVE, notification: { title, body: text, navigate: link } };
    const headers = {
      authorization: await this.#authorization(subscription, new URL(link)),
      ttl: String(KEPT_FOR_MS / SECOND_MS),
      urgency: "high",
      "content-encoding": "aes128gcm",
      "content-type": "application/octet-stream",
    };
    const body = await encryptNotification(subscription, Buffer.from(JSON.stringify(content)));
    return deliver(this.send, subscription.endpoint, { headers, body, timeoutMs: MESSAGE_TIMEOUT_MS });
  }

  async #authorization({ endpoint, keys }: Subscription, { protocol, origin }: URL): Promise<string> {
    const { host } = new URL(endpoint);
    const token = this.#tokens.get(host);
    if (token && this.clock() < token.madeAtMs + TOKEN_REUSED_FOR_MS) return token.authorization;
    const { headers } = await vapidHeaders(
      // The library takes only https, which a stand-in on this machine lacks.
      { endpoint: `https://${host}`, keys, expirationTime: null },
      {
        // Apple refuses localhost as the sender's address.
        subject: protocol === "https:" ? origin : "mailto:randgate@example.com",
        publicKey: this.publicKey,
        privateKey: this.privateKey.toString("base64url"),
      },
    );
    this.#tokens.set(host, { authorization: headers.authorization, madeAtMs: this.clock() });
    return headers.authorization;
  }
}
