import type { Staff } from "../cast.ts";
import { type Intent, isWaiting, type Json } from "../model/facts.ts";
import { HOUR, MINUTE } from "../time.ts";
import type { Business, Moves } from "./business.ts";
import { approver, newAsk, repeatOf, someIntent, somePayee } from "./choices.ts";
import { approve } from "./follow-up.ts";
import { UPLOAD_MOVES } from "./uploads.ts";

/** `isRight` is whether the operator really looked at the rail. */
export async function settle(business: Business, intent: Intent, isRight: boolean, staff = approver(business)) {
  const [record] = intent.records;
  const outcome = Boolean(record) === isRight ? "executed" : "failed";
  const hint = isRight && record && intent.kind === "create_debicheck_mandate" ? { record_id: record.id } : {};
  const answer = await business.operate(staff, "settle_intent", { intent_id: intent.id, outcome, ...hint });
  if (answer.state !== "failed" || !record || isRight) return;
  // An agent believes it, and its repeat is left waiting for the rail to say otherwise.
  const { operation, input } = repeatOf(intent);
  const ask = newAsk(business, operation, input);
  await business.call(business.someAgent(), operation, ask.input, ask);
}

/** Whole groups of settings, so that the model needs no rule for merging them. */
export function somePolicies(business: Business): Json[] {
  const { random, model } = business.world;
  const payee_ids = [...model.payees.keys()].filter(() => random.chance(0.7));
  const standing = ["create_payment", "cancel_payment", "initiate_refund", "create_payout"]
    .filter((kind) => random.chance(0.5) && (kind !== "create_payout" || payee_ids.length > 0))
    .map((kind) => ({
      kind,
      max_amount_zar: random.pick(["300.00", "1000.00"]),
      daily_budget_zar: random.pick(["1000.00", "4000.00"]),
      ...(kind === "create_payout" && { payee_ids }),
    }));
  return [
    {
      money_out: {
        per_payment_zar: random.pick(["800.00", "5000.00", "10000.00"]),
        daily_zar: random.pick(["4000.00", "12000.00", "25000.00"]),
        monthly_zar: random.pick(["15000.00", "40000.00", "100000.00"]),
      },
    },
    { money_in: { per_payment_zar: random.pick(["800.00", "100000.00"]), collections_monthly_zar: "250000.00" } },
    { standing_approvals: standing },
    { two_approvers_above_zar: random.pick(["400.00", "2000.00", "50000.00"]) },
    { cooling_off_hours: random.pick([0, 0, 0, 1, 24, 48]) },
    {
      per_key: {
        calls_per_minute: random.pick([8, 300, 300]),
        writes_per_day: random.pick([40, 1000, 1000, 1000]),
        open_intents: random.pick([10, 100, 100]),
        account_guesses_per_day: random.pick([5, 300]),
      },
    },
  ];
}

/** A stop that an owner lifts later. Someone else may try to first. */
function stopFor(business: Business, staff: Json, stop: Json, lift: Json) {
  const { timeline, random } = business.world;
  const liftAs = (lifter: Json) => () => business.operate(lifter, "patch_policy", lift);
  const delayMs = random.between(0, random.pick([MINUTE / 6, MINUTE, HOUR]));
  if (stop.frozen) timeline.after(delayMs / 2, "operator call: thaw", liftAs(business.token));
  // Twice, because an abort can take the first.
  for (const atMs of [delayMs, delayMs + MINUTE]) timeline.after(atMs, "operator call: lift", liftAs(business.owner));
  return business.operate(staff, "patch_policy", stop);
}

function aboutIntent(action: string, matches: (intent: Intent) => unknown) {
  return (business: Business) => {
    const intent = someIntent(business, matches);
    return intent && business.operate(approver(business), action, { intent_id: intent.id });
  };
}

function aboutPayee(action: string, status: string, more = {}) {
  return (business: Business) => {
    const payee = somePayee(business, status);
    return payee && business.operate(business.someStaff("owner"), action, { payee_id: payee.id, ...more });
  };
}

const awaitsPerson = ({ state, run }: Intent) => state === "pending_approval" && run?.state !== state;

export const OPERATOR_MOVES: Moves = {
  approve: [
    5,
    (business) => {
      const intent = someIntent(business, awaitsPerson);
      return intent && approve(business, [intent.id]);
    },
  ],
  "approve a line again": [
    3,
    (business) => {
      const line = business.world.random.recent(
        business.world.model.where((intent) => intent.run && awaitsPerson(intent)),
      );
      return line && approve(business, [line.id]);
    },
  ],
  "approve the inbox": [
    2,
    (business) => {
      const waiting = business.world.model.where((intent) => awaitsPerson(intent) && !intent.isOverLimits);
      return (
        waiting.length > 0 &&
        approve(
          business,
          waiting.slice(-6).map(({ id }) => id),
        )
      );
    },
  ],
  reject: [1.5, aboutIntent("reject_intent", (intent) => isWaiting(intent) || intent.state === "executing")],
  execute: [2, aboutIntent("execute_intent", ({ state }) => state === "approved" || state === "executing")],
  settle: [
    3,
    (business) => {
      const intent = someIntent(business, ({ state }) => state === "unknown");
      return intent && settle(business, intent, business.world.random.chance(0.5));
    },
  ],
  "settle several": [
    1,
    (business) => {
      const { random, model } = business.world;
      const intent_ids = model
        .where(({ state }) => state === "unknown")
        .slice(-5)
        .map(({ id }) => id);
      const finding = { intent_ids, outcome: random.pick(["executed", "failed"]) };
      return business.operate(approver(business), "settle_intents", finding);
    },
  ],
  recheck: [
    1,
    (business) => {
      const { outage } = business.world.model;
      if (outage) outage.rechecks++;
      return business.operate(approver(business), "recheck_intents", {});
    },
  ],
  "write off a line": [
    2,
    (business) => {
      const line = business.world.random.recent(
        business.world.model.where(({ state, run }) => run && state === "unknown"),
      );
      return line && settle(business, line, false);
    },
  ],
  "cancel payout": [
    1.5,
    aboutIntent(
      "cancel_payout",
      ({ kind, resultId, railStatus }) => kind === "create_payout" && resultId && (railStatus ?? "paused") === "paused",
    ),
  ],
  ...UPLOAD_MOVES,
  "change policy": [
    3,
    (business) => business.operate(business.owner, "patch_policy", business.world.random.pick(somePolicies(business))),
  ],
  freeze: [
    0.8,
    (business) => stopFor(business, business.someStaff("approver", "token"), { frozen: true }, { frozen: false }),
  ],
  "narrow agents": [
    0.3,
    (business) =>
      stopFor(
        business,
        business.owner,
        { agent_access: business.world.random.pick(["read", "propose"]) },
        { agent_access: "execute" },
      ),
  ],
  "revoke key": [
    0.6,
    (business) => {
      business.soon("operator call: mint", () => business.mintKey(business.someStaff("owner"), "execute"));
      return business.operate(business.someStaff("approver", "token"), "revoke_key", {
        key_id: business.someAgent().actor.slice("agent:".length),
      });
    },
  ],
  "remove person": [
    0.8,
    (business) => {
      const { random, model } = business.world;
      const hasUnusedApproval = ({ actor }: Staff) =>
        model.where((each) => isWaiting(each) && each.approvers.has(actor)).length > 0;
      const staff = random.pick(business.people.slice(1, 3).filter(hasUnusedApproval));
      return (
        model.isProduction &&
        staff &&
        business.operate(business.owner, "remove_operator", { operator_id: staff.person?.id })
      );
    },
  ],
  "enable payee": [1.5, aboutPayee("enable_payee", "disabled")],
  "enable all payees": [
    1,
    (business) => {
      const { payees } = business.world.model;
      return business.operate(approver(business), "enable_payees", { payee_ids: [...payees.keys()] });
    },
  ],
  "erase payee": [0.2, aboutPayee("erase_payee", "active")],
  "lift a retirement": [0.7, aboutPayee("lift_retirement", "replaced")],
  "mark recurring": [0.3, aboutPayee("mark_recurring", "active", { recurring: true })],
  "read spending": [2, (business) => business.operate(business.token, "get_spending", {})],
};
