import type { AuditEvent } from "../../../../core/audit/entry.ts";
import type { ActionInput, ActionName, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { toCents } from "../../../../core/values/money.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Controlled, SandboxRailRpc } from "../../../sandbox-rail/rpc.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { railNamed } from "../../kernel/rails.ts";
import type { Caller, Kernel } from "../../kernel/services.ts";

// An operator steers the sandbox rail through the Ledger, so that the chain shows it.

type Control<Name extends ActionName> = (
  context: Kernel,
  operator: Caller,
  input: ActionInput<Name>,
) => Promise<ActionOutput<Name> | Refusal>;

function sandboxRail(context: Kernel): SandboxRailRpc | Refusal {
  const connection = railNamed(context, "stitch");
  if (connection instanceof Refusal) return connection;
  return (
    connection.sandbox?.() ??
    new Refusal("WRONG_STATE", "The sandbox is using Stitch's test credentials, not the built-in rail.")
  );
}

function control<Name extends ActionName>(
  operation: Name,
  act: (rail: SandboxRailRpc, input: ActionInput<Name>, context: Kernel) => Promise<Controlled<ActionOutput<Name>>>,
  describe: (value: ActionOutput<Name>, input: ActionInput<Name>) => Partial<AuditEvent>,
): Control<Name> {
  return async (context, { actor }, input) => {
    const rail = sandboxRail(context);
    if (rail instanceof Refusal) return rail;
    const outcome = await act(rail, input, context);
    if (!outcome.ok) return new Refusal(outcome.code, outcome.message);
    const event = { ...describe(outcome.value, input), type: "sandbox_changed" as const, actor, operation };
    context.transact(() => appendEntry(context, event));
    return outcome.value;
  };
}

function identify({ payment_id, amount_zar }: { payment_id: string; amount_zar: string }): Partial<AuditEvent> {
  return { payment_id, amount_zar };
}

export const readRail: Control<"get_rail"> = async (context) => {
  const rail = sandboxRail(context);
  if (rail instanceof Refusal) return rail;
  const state = await rail.state();
  for (const { payer } of state.payments) context.known.remember(payer?.account_number);
  return state;
};

export const seedPayment = control(
  "seed_payment",
  async (rail, input, { known }) => {
    known.remember(input.payer.account_number);
    return { ok: true, value: await rail.seedPayment(input) };
  },
  identify,
);

export const payPayment = control(
  "pay_payment",
  (rail, { payment_id, payer }, { known }) => {
    known.remember(payer.account_number);
    return rail.pay(payment_id, payer);
  },
  identify,
);

export const seedRefund = control(
  "seed_refund",
  (rail, { payment_id, amount_zar }) => rail.seedRefund(payment_id, toCents(amount_zar)),
  identify,
);

export const seedPayout = control(
  "seed_payout",
  async (rail, { amount_zar, reference }) => ({
    ok: true,
    value: await rail.seedPayout(toCents(amount_zar), reference),
  }),
  ({ payout_id, amount_zar }) => ({ payout_id, amount_zar }),
);

export const setFloat = control(
  "set_float",
  async (rail, { amount_zar }) => ({ ok: true, value: { float_zar: await rail.setFloat(toCents(amount_zar)) } }),
  (_, { amount_zar }) => ({ amount_zar }),
);

export const answerMandate = control(
  "answer_mandate",
  (rail, { mandate_id, answer }) => rail.answerMandate(mandate_id, answer),
  ({ mandate_id, state }) => ({ mandate_id, rail_status: state }),
);

export const authoriseMandates = control(
  "authorise_mandates",
  async (rail) => ({ ok: true, value: { count: await rail.authoriseMandates() } }),
  ({ count }) => ({ count }),
);

export const answerCollectionFile = control(
  "answer_collection_file",
  (rail, { content }) => rail.answerCollectionFile(new TextDecoder().decode(content)),
  () => ({}),
);

export const armFault = control(
  "arm_fault",
  async (rail, { fault, times }) => ({ ok: true, value: { faults: await rail.armFault(fault, times) } }),
  (_, { fault, times }) => ({ detail: fault, count: times }),
);

export const setSwitches = control(
  "set_switches",
  async (rail, changes) => ({ ok: true, value: await rail.setSwitches(changes) }),
  (_, changes) => ({ detail: JSON.stringify(changes) }),
);
