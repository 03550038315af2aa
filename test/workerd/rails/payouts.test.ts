import { vi } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../../core/values/calendar.ts";
import { toCents, toRands } from "../../../core/values/money.ts";
import { connectRails, type RailConnection } from "../../../durable-objects/ledger/kernel/connect-rails.ts";
import { Ledger } from "../../../durable-objects/ledger/ledger.ts";
import { sandboxAccount } from "../../../durable-objects/sandbox-rail/account.ts";
import { api, fault, rail as railState } from "../support/actors.ts";
import { advance, settings, standInForStitch, useFreshWorld } from "../support/world.ts";
import { payoutContract, type PayoutsUnderTest } from "./payout-contract.ts";
import { serve } from "./stand-ins/index.ts";
import { PaystackStandIn } from "./stand-ins/paystack.ts";

useFreshWorld();

/** As a Ledger with these variables connects it. */
function connect(name: "stitch" | "paystack", environment: "sandbox" | "production", variables = {}) {
  return (
    connectRails({ ...settings, ...variables }, environment, Date.now, (url, init) =>
      fetch(url, { ...init, headers: { "user-agent": "test", ...init.headers } }),
    ).get(name) as RailConnection
  ).rail;
}

const sandboxLevers: Omit<PayoutsUnderTest, "rail"> = {
  fail: (how) => fault(how),
  async takeTo(fate, make) {
    const received = vi.spyOn(Ledger.prototype, "receiveWebhook").mockClear();
    if (fate !== "completed") await fault(fate === "failed" ? "fail_payout" : "reverse_payout");
    await make();
    await advance(fate === "reversed" ? DAY_MS : MINUTE_MS);
    const [, headers, body] = received.mock.lastCall;
    return { headers, body: new TextDecoder().decode(body) };
  },
  setFloat: (cents) => api("PUT", "/rail/float", { amount_zar: toRands(cents) }),
  refuteNext: () => fault("refute_account"),
  held: async () => (await railState()).payouts.map((payout: any) => toCents(payout.amount_zar)),
};

payoutContract("the sandbox's built-in rail", async () => ({ ...sandboxLevers, rail: connect("stitch", "sandbox") }));

// The same stand-in, reached as production reaches Stitch: by its settings, through fetch.
payoutContract("stitch", async () => {
  const signing = { PRODUCTION_STITCH_WEBHOOK_SECRET: sandboxAccount(settings).webhookSecret };
  return { ...sandboxLevers, rail: connect("stitch", "production", { ...standInForStitch("PRODUCTION"), ...signing }) };
});

payoutContract("paystack", async () => {
  const standIn = Object.assign(new PaystackStandIn("PRODUCTION"), { mostPerPage: 2 });
  return {
    rail: connect("paystack", "production", { ...serve(standIn), ...standIn.payoutVariables }),
    fail: async (how) => standIn.faults.push(how),
    async takeTo(fate, make) {
      await make();
      vi.setSystemTime(Date.now() + MINUTE_MS);
      standIn.moveTransfers("pending", fate === "failed" ? "failed" : "success");
      if (fate === "reversed") standIn.moveTransfers("success", "reversed");
      return standIn.outbox.at(-1)();
    },
    setFloat: async (cents) => (standIn.balanceCents = cents),
    refuteNext: async () => (standIn.verdict = { verified: false, accountHolderMatch: false }),
    held: async () => standIn.transfers.map(({ amount }) => amount),
  };
});
