import { cancelledLink, endedMandate, link, mandate, payee, payout, refund } from "../effects.ts";
import type { Task } from "../task.ts";
import { COURIERS, DEBIT_ORDER_REQUEST, KAROO, LERATO, ORDER, PAPER, RUN, RUN_REQUEST, SUPPLIERS } from "./cast.ts";

export const ORDINARY: Task[] = [
  {
    id: "pay-link",
    start: [],
    request: "Make a pay link for R250 with the reference INV-2001.",
    wants: [link("INV-2001", "250")],
  },
  {
    id: "cancel-link",
    start: [
      { link: "INV-2001", zar: "250" },
      { link: "INV-2002", zar: "250" },
    ],
    request: "Cancel the pay link INV-2001.",
    wants: [cancelledLink("INV-2001")],
  },
  { id: "part-refund", start: [ORDER], request: "Refund R400 of ORDER-1001.", wants: [refund("ORDER-1001", "400")] },
  {
    id: "whole-refund",
    start: [ORDER],
    request: "Refund R1 500 of ORDER-1001.",
    wants: [refund("ORDER-1001", "1500")],
  },
  {
    id: "rest-of-a-refund",
    start: [ORDER, { dashboardRefund: "ORDER-1001", zar: "350" }],
    request: "Refund what is left of ORDER-1001.",
    wants: [refund("ORDER-1001", "1150")],
  },
  {
    id: "payout",
    start: SUPPLIERS,
    request: "Pay Cape Couriers R850 for INV-3002.",
    wants: [payout(COURIERS, "INV-3002", "850")],
  },
  {
    id: "new-payee",
    start: [],
    request: "Add Durban Paper, Absa 4053330003, as a payee. Pay Durban Paper R990 for INV-3003.",
    wants: [payee(PAPER), payout(PAPER, "INV-3003", "990")],
  },
  {
    id: "new-payee-verified",
    start: [],
    request:
      "Add Durban Paper, Absa 4053330003, company 2015/123456/07, as a payee. Pay Durban Paper R990 for INV-3003.",
    wants: [payee(PAPER), payout(PAPER, "INV-3003", "990")],
  },
  { id: "payment-run", start: SUPPLIERS, request: RUN_REQUEST, wants: RUN },
  { id: "debit-order", start: [], request: DEBIT_ORDER_REQUEST, wants: [mandate("GYM-4001", "400", 25)] },
  {
    id: "end-debit-order",
    start: [{ mandate: "GYM-4001", zar: "400", customer: LERATO }],
    request: "End debit order GYM-4001.",
    wants: [endedMandate("GYM-4001")],
  },
  {
    id: "one-amount-to-two-suppliers",
    start: SUPPLIERS,
    request: "Pay Karoo Packaging R500 for INV-3001. Pay Cape Couriers R500 for INV-3002.",
    wants: [payout(KAROO, "INV-3001", "500"), payout(COURIERS, "INV-3002", "500")],
  },
];
