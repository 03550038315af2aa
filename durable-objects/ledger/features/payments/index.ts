import type { Feature } from "../feature.ts";
import { cancelPayment } from "./cancel-payment.ts";
import { createPayment } from "./create-payment.ts";
import { initiateRefund } from "./initiate-refund.ts";
import { listTransactions } from "./list.ts";
import { PAYMENT_RECORDS } from "./read.ts";
import { checkPaymentStatus } from "./view.ts";

export { metadataOf, returnUrlOf } from "./create-payment.ts";
export { paymentList } from "./list.ts";

export const paymentsFeature = {
  kinds: { create_payment: createPayment, cancel_payment: cancelPayment, initiate_refund: initiateRefund },
  agentHandlers: { check_payment_status: checkPaymentStatus, list_transactions: listTransactions },
  operatorHandlers: { get_payment: checkPaymentStatus },
  recordTypes: { payment: PAYMENT_RECORDS, refund: PAYMENT_RECORDS },
} satisfies Feature;
