import { expect, vi } from "vitest";
import { advance, http } from "../../support/world.ts";
import { OzowStandIn } from "./ozow.ts";
import { PaystackStandIn } from "./paystack.ts";
import { PeachStandIn } from "./peach.ts";
import type { StandIn } from "./stand-in.ts";
import { YocoStandIn } from "./yoco.ts";

export const STAND_INS = { ozow: OzowStandIn, peach: PeachStandIn, yoco: YocoStandIn, paystack: PaystackStandIn };
export const NAMES = ["ozow", "peach", "yoco", "paystack"] as const;

/** Serves these providers' addresses in place of the network, and gives the variables that turn them on. */
export function serve(...standIns: StandIn[]): Record<string, string> {
  vi.mocked(fetch).mockImplementation((url: any, init) => {
    const standIn = standIns.find(({ hosts }) => hosts.includes(new URL(url).host)) ?? standIns[0];
    return standIn.fetch(url, init);
  });
  return Object.assign({}, ...standIns.map(({ variables }) => variables));
}

/** Posts each waiting webhook twice, as providers may, and lets the Ledger act on them. */
export async function deliverWebhooks(standIn: StandIn) {
  const path = `/webhooks/${standIn.environment.toLowerCase()}/${standIn.name}`;
  for (const sign of standIn.outbox.splice(0).flatMap((each) => [each, each])) {
    expect((await http(path, { method: "POST", ...sign() })).status).toBe(200);
  }
  await advance(0);
}
