import type { Feature } from "../feature.ts";
import {
  answerCollectionFile,
  answerMandate,
  armFault,
  authoriseMandates,
  payPayment,
  readRail,
  seedPayment,
  seedPayout,
  seedRefund,
  setFloat,
  setSwitches,
} from "./controls.ts";

export const sandboxFeature = {
  operatorHandlers: {
    get_rail: readRail,
    seed_payment: seedPayment,
    pay_payment: payPayment,
    seed_refund: seedRefund,
    seed_payout: seedPayout,
    set_float: setFloat,
    answer_mandate: answerMandate,
    authorise_mandates: authoriseMandates,
    answer_collection_file: answerCollectionFile,
    arm_fault: armFault,
    set_switches: setSwitches,
  },
} satisfies Feature;
