import { PaystackStandIn } from "../../workerd/rails/stand-ins/paystack.ts";
import type { Json } from "../model/facts.ts";
import type { Write } from "../model/wire.ts";
import type { Answer, OtherRail, Request } from "../network.ts";
import type { World } from "../world.ts";

const KINDS: Record<string, string> = {
  transfer: "create_payout",
  refund: "initiate_refund",
  paymentrequest: "create_payment",
};

/** The stand-in of the adapter's own tests, on the simulated network and with its own clock. */
export class Paystack extends PaystackStandIn implements OtherRail {
  readonly origin = `https://${this.hosts[0]}`;
  #webhooks = 0;

  constructor(private readonly world: World) {
    super(world.model.isProduction ? "PRODUCTION" : "SANDBOX");
  }

  readWrite(url: string, method: string, body: string): Write | undefined {
    const [, , , route = "", action] = url.split("/");
    if (method !== "POST" || !KINDS[route]) return undefined;
    const variables = JSON.parse(body || "{}");
    const nonce = variables.reference ?? variables.metadata?.nonce ?? variables.merchant_note?.split(" ").at(-1) ?? "";
    return { kind: action === "archive" ? "cancel_payment" : KINDS[route], variables, nonce };
  }

  receive({ url, method, headers, body }: Request): Answer {
    return this.act(() => this.answer({ method, url: new URL(url), headers: new Headers(headers), body }) as Json);
  }

  /** Whatever happens there goes by its clock, and may send webhooks. */
  act<Value>(work: () => Value) {
    const { clocks, network } = this.world;
    const { now } = Date;
    Date.now = () => clocks.railMs;
    try {
      return work();
    } finally {
      Date.now = now;
      for (const { headers, body } of this.outbox.splice(0).map((sign) => sign()))
        network.carryWebhook({ ...headers, "svix-id": `${this.#webhooks++}` }, new TextEncoder().encode(body));
    }
  }
}
