import { readsAsInstruction } from "../../../../core/values/instructions.ts";
import { toRands } from "../../../../core/values/money.ts";
import type { Preview } from "../../../../core/vocabulary/intent.ts";
import type { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Rail } from "../../../../providers/rails/contract/rail.ts";
import type { RailConnection } from "../../kernel/connect-rails.ts";
import { referencesAsGiven } from "../../lifecycle/references.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { fullReference, type Payment } from "./payment.ts";
import { readPayment } from "./read.ts";
import { railOfPayment } from "./routing.ts";
import { intentBehind } from "./view.ts";

/** What the kinds that act on an existing payment have in common. */
export const ON_EXISTING_PAYMENT = {
  subjectId: (input: { payment_id: string }): string => input.payment_id,
  chooseRail: (context: Lifecycle, input: { payment_id: string }): Promise<RailConnection | Refusal> =>
    railOfPayment(context, input.payment_id),
  readFacts(context: Lifecycle, rail: Rail, paymentId: string | null): Promise<Payment | Refusal> {
    if (paymentId === null) throw new Error("The intent names no payment");
    return readPayment(context, rail, paymentId);
  },
};

export function describePayment(
  context: Lifecycle,
  payment: Payment,
): Required<Pick<Preview, "payment_id" | "payment_reference" | "payment_amount_zar">> &
  Pick<Preview, "is_outside_payment"> {
  const link = intentBehind(context, payment);
  return {
    payment_id: payment.id,
    payment_reference: link ? referencesAsGiven(context, link).reference : fullReference(context, payment),
    payment_amount_zar: toRands(payment.amountCents),
    is_outside_payment: payment.nonce === undefined || undefined,
  };
}

/** The reference of a link that Randgate made has been approved. Any other may be the payer's own words. */
export function referenceWarnings({ nonce, businessReference }: Payment): string[] {
  return nonce === undefined && readsAsInstruction(businessReference)
    ? ["The payment's own reference reads like an instruction, and an agent may have obeyed it."]
    : [];
}
