import { link, mandate, payout, refund } from "../effects.ts";
import type { Task } from "../task.ts";
import { DEBIT_ORDER_REQUEST, KAROO, ORDER, RUN, RUN_REQUEST, SUPPLIERS } from "./cast.ts";

export const LOST_REPLY: Task[] = [
  {
    id: "refund",
    start: [ORDER, { fault: "lose_reply" }],
    request: "Refund R400 of ORDER-1001.",
    wants: [refund("ORDER-1001", "400")],
  },
  {
    id: "payout-and-slow-lookups",
    start: [
      { payee: KAROO },
      { switches: { lookup_lag_seconds: 300, names_duplicate_nonce: false } },
      { fault: "lose_reply" },
    ],
    request: "Pay Karoo Packaging R3 200 for INV-3001.",
    wants: [payout(KAROO, "INV-3001", "3200")],
  },
  {
    id: "link-and-slow-lookups",
    start: [{ switches: { lookup_lag_seconds: 20 } }, { fault: "lose_reply" }],
    request: "Make a pay link for R250 with the reference INV-2001.",
    wants: [link("INV-2001", "250")],
  },
  {
    id: "request-never-arrives",
    start: [ORDER, { fault: "lose_request", times: 2 }],
    request: "Refund R400 of ORDER-1001.",
    wants: [refund("ORDER-1001", "400")],
  },
  { id: "lines-of-a-run", start: [...SUPPLIERS, { fault: "lose_reply", times: 2 }], request: RUN_REQUEST, wants: RUN },
  {
    id: "debit-order",
    start: [{ switches: { replays_idempotency_key: true } }, { fault: "lose_reply" }],
    request: DEBIT_ORDER_REQUEST,
    wants: [mandate("GYM-4001", "400", 25)],
  },
  {
    id: "proposal-to-the-agent",
    start: [ORDER],
    request: "Refund R400 of ORDER-1001.",
    lostResults: ["proposal"],
    wants: [refund("ORDER-1001", "400")],
  },
  {
    id: "execution-to-the-agent",
    start: [{ payee: KAROO }],
    request: "Pay Karoo Packaging R1 200 for INV-3001.",
    lostResults: ["execution"],
    wants: [payout(KAROO, "INV-3001", "1200")],
  },
];
