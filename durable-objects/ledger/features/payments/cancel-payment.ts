import type { InputOf } from "../../../../core/contract/tools/catalog.ts";
import { DAY_MS } from "../../../../core/values/calendar.ts";
import { displayRands } from "../../../../core/values/money.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Rail } from "../../../../providers/rails/contract/rail.ts";
import { type Attempt, lookupFailure, type Outcome, type RailKind } from "../../lifecycle/kind.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { describePayment, ON_EXISTING_PAYMENT, referenceWarnings } from "./existing-payment.ts";
import type { Payment } from "./payment.ts";
import { readPayment } from "./read.ts";

interface Terms {
  paymentId: string;
}

async function find(context: Lifecycle, rail: Rail, { terms }: Attempt<Terms>): Promise<Outcome> {
  const payment = await readPayment(context, rail, terms.paymentId);
  if (payment instanceof Refusal) return lookupFailure(payment);
  if (payment.status === "cancelled") return { outcome: "executed", result: { payment_id: payment.id } };
  if (payment.status === "unpaid") return { outcome: "absent", message: "The link is not cancelled yet." };
  return {
    outcome: payment.status === "unknown" ? "unknown" : "failed",
    message: `The payment's status is ${payment.status}.`,
  };
}

export const cancelPayment: RailKind<InputOf<"cancel_payment">, Terms, Payment> = {
  is: "rail",
  ...ON_EXISTING_PAYMENT,
  railWrite: "cancelPayment",
  duplicateWindowMs: DAY_MS,

  whyUnsupported: (rail) => (rail.cancelPayment ? undefined : "A link cannot be cancelled."),

  draft(context, { capabilities }, _, payment) {
    const described = describePayment(context, payment);
    return {
      amountCents: payment.amountCents,
      duplicateKey: payment.id,
      terms: { paymentId: payment.id },
      preview: {
        summary: `Cancel an unpaid link for ${displayRands(payment.amountCents)}`,
        amount_zar: described.payment_amount_zar,
        reference: described.payment_reference,
        ...described,
        warnings: [
          ...referenceWarnings(payment),
          ...(capabilities.paysAfterEnd ? ["A payer who has already opened the link may still finish paying."] : []),
        ],
      },
    };
  },

  check(_, __, { status }) {
    return status === "unpaid"
      ? undefined
      : new Refusal("PAYMENT_NOT_CANCELLABLE", `The payment's status is ${status}.`);
  },

  async send(context, rail, attempt) {
    if (!rail.cancelPayment) throw new Error("The rail cannot cancel");
    const sent = await rail.cancelPayment({ nonce: attempt.nonce, paymentId: attempt.terms.paymentId });
    // The payer may have paid a moment earlier, and the rail need not say so in its answer.
    return sent.outcome === "accepted" ? find(context, rail, attempt) : sent;
  },

  find,
};
