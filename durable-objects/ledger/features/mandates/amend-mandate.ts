import type { InputOf } from "../../../../core/contract/tools/catalog.ts";
import { DAY_MS, displayDate, sastDay } from "../../../../core/values/calendar.ts";
import { canonicalJson } from "../../../../core/values/canonical-json.ts";
import { addMonths } from "../../../../core/values/days.ts";
import { displayRands, toCents, toRands } from "../../../../core/values/money.ts";
import { IN_FLIGHT_STATES, isIn, OPEN_STATES } from "../../../../core/vocabulary/intent.ts";
import {
  amended,
  brokenRules,
  describeInstalment,
  type MandateChanges,
  type MandateTerms,
} from "../../../../core/vocabulary/mandate.ts";
import { invalid, Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { RailMandate } from "../../../../providers/rails/contract/mandates.ts";
import { type Attempt, lookupFailure, type Outcome, type RailKind } from "../../lifecycle/kind.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { intentsAbout } from "../../lifecycle/store.ts";
import { hasChanges, mandatesOf, ON_MANDATE_RAIL, readMandate } from "./rail.ts";
import { type AmendmentTerms, labelOf, loadMandate, type Mandate } from "./store.ts";

// Well past the 48 hours that a customer is given. Stitch does not say that an unanswered amendment ever ends.
const ANSWER_AWAITED_MS = 7 * DAY_MS;
const WHOLE_IN_HUNDREDTHS = 10_000;

type Input = InputOf<"amend_mandate">;

/** A maximum that is not given moves only as far as the instalment makes it. */
function maximumFor(was: MandateTerms, instalment_zar: string): string {
  if (was.maximum_zar === was.instalment_zar) return instalment_zar;
  const cents = toCents(instalment_zar);
  return toRands(Math.min(Math.max(toCents(was.maximum_zar), cents), Math.floor((3 * cents) / 2)));
}

export function changesTo(was: MandateTerms, asked: MandateChanges): MandateChanges {
  const { instalment_zar = was.instalment_zar, collection_day, tracking, yearly_increase_percent: percent } = asked;
  const wanted: MandateChanges = {
    instalment_zar,
    maximum_zar: asked.maximum_zar ?? maximumFor(was, instalment_zar),
    collection_day,
    tracking,
    yearly_increase_zar: percent === "0.00" ? percent : asked.yearly_increase_zar,
    yearly_increase_percent: percent === "0.00" ? undefined : percent,
  };
  const held = { tracking: false, ...was, yearly_increase_zar: was.yearly_increase_zar };
  if (was.yearly_increase_percent === undefined) held.yearly_increase_zar ??= "0.00";
  return Object.fromEntries(
    Object.entries(wanted).filter(([name, value]) => value !== undefined && value !== Reflect.get(held, name)),
  );
}

/** Under a yearly increase the bank only tells the customer of a new price, so nothing but this holds it to that. */
function refuseIfAboveIncrease(
  context: Lifecycle,
  { terms, amendments }: Mandate,
  changes: MandateChanges,
): Refusal | undefined {
  const { yearly_increase_zar: rands, yearly_increase_percent: percent } = terms;
  const setsIncrease = (each: MandateChanges): boolean =>
    (each.yearly_increase_percent ?? each.yearly_increase_zar ?? "0.00") !== "0.00";
  const riseOf = (field: "instalment_zar" | "maximum_zar"): number =>
    toCents(changes[field] ?? terms[field]) - toCents(terms[field]);
  const risen = (["instalment_zar", "maximum_zar"] as const).filter((field) => riseOf(field) > 0);
  if ((rands ?? percent) === undefined || setsIncrease(changes) || !risen[0]) return undefined;

  const wayOn = "To have the customer approve more, give a different yearly increase as well";
  const last = amendments.findLast(
    ({ record, changes: earlier }) =>
      record.status === "granted" && (setsIncrease(earlier) || (earlier.instalment_zar ?? earlier.maximum_zar)),
  );
  const from = addMonths(sastDay(last?.record.changedAtMs ?? 0), 12);
  if (sastDay(context.clock()) < from)
    return invalid(risen[0], `may rise once a year, and next on ${displayDate(from)}. ${wayOn}`);
  for (const field of risen) {
    const mostCents = percent
      ? Math.round((toCents(terms[field]) * toCents(percent)) / WHOLE_IN_HUNDREDTHS)
      : toCents(rands ?? "0");
    if (riseOf(field) > mostCents) return invalid(field, `may rise by at most ${displayRands(mostCents)}. ${wayOn}`);
  }
  return undefined;
}

export function refuseToAmend(
  context: Lifecycle,
  { mandateId, changes }: AmendmentTerms,
  sendingIntentId?: string,
): Refusal | undefined {
  const mandate = loadMandate(context, mandateId);
  const { status } = mandate.record;
  if (status !== "granted")
    return new Refusal("WRONG_STATE", `The mandate is ${status}. Only a granted one can be changed.`);
  // Stitch does not say what two at once would do.
  const other =
    intentsAbout(context, mandateId).find(
      ({ id, kind, state }) =>
        kind === "amend_mandate" &&
        id !== sendingIntentId &&
        isIn(sendingIntentId ? IN_FLIGHT_STATES : OPEN_STATES, state),
    ) ??
    mandate.amendments.find(
      ({ record }) => record.status === "pending" && context.clock() < record.changedAtMs + ANSWER_AWAITED_MS,
    )?.intent;
  if (other) {
    const message = "Another change to this mandate has not been decided yet. Wait for its outcome.";
    return new Refusal("WRONG_STATE", message, { intent_id: other.id });
  }
  const [broken] = brokenRules({ ...amended(mandate.terms, changes) });
  return broken ? invalid(...broken) : refuseIfAboveIncrease(context, mandate, changes);
}

function started({ terms, nonce }: Attempt<AmendmentTerms>): Outcome {
  const { mandateId } = terms;
  return {
    outcome: "executed",
    result: { mandate_id: mandateId },
    // Stitch gives an amendment no id.
    created: { type: "amendment", id: nonce, parentId: mandateId, status: "pending", amountCents: null },
  };
}

export const amendMandate: RailKind<Input, AmendmentTerms, RailMandate | undefined> = {
  is: "rail",
  ...ON_MANDATE_RAIL,
  railWrite: "amendMandate",
  outcomes: { pending: "awaiting_customer" },
  // `check` allows only one at a time.
  duplicateWindowMs: 0,

  subjectId: (input) => input.mandate_id,
  readFacts: (context, rail, mandateId) => readMandate(context, rail, mandateId ?? ""),

  draft(context, _, input) {
    const { mandate_id, yearly_increase_zar, yearly_increase_percent, idempotency_key } = input;
    if (yearly_increase_zar && yearly_increase_percent)
      return invalid("yearly_increase_percent", "cannot be given with yearly_increase_zar");
    if (toCents(yearly_increase_percent ?? "0") > WHOLE_IN_HUNDREDTHS)
      return invalid("yearly_increase_percent", "must be at most 100");
    const { terms: was, intent, amendments } = loadMandate(context, mandate_id);
    const changes = changesTo(was, input);
    if (Object.keys(changes).length === 0)
      return new Refusal("INVALID_ARGUMENT", "The mandate already has these terms. Give one that differs.");
    const terms = amended(was, changes);
    return {
      amountCents: toCents(terms.maximum_zar),
      duplicateKey: canonicalJson([mandate_id, amendments.length, idempotency_key]),
      terms: { mandateId: mandate_id, changes },
      preview: {
        summary: `Change a debit order to ${describeInstalment(terms)}`,
        amount_zar: terms.maximum_zar,
        reference: intent.preview.reference,
        destination: "The business's own account",
        mandate: terms,
        mandate_was: was,
        mandate_id,
        warnings: [],
      },
    };
  },

  check: (context, terms, _, sendingIntentId) => refuseToAmend(context, terms, sendingIntentId),

  async send(_, rail, attempt) {
    const sent = await mandatesOf(rail).amend({ nonce: attempt.nonce, ...attempt.terms });
    return sent.outcome === "accepted" ? started(attempt) : sent;
  },

  async find(context, rail, attempt) {
    const { mandateId, changes } = attempt.terms;
    const read = await readMandate(context, rail, mandateId);
    if (read instanceof Refusal) return lookupFailure(read);
    const last = loadMandate(context, mandateId).amendments.at(-1);
    const isEarlierTry = read.amendment?.status === "failed" && last && hasChanges(read, last.changes);
    return hasChanges(read, changes) && !isEarlierTry
      ? started(attempt)
      : { outcome: "absent", message: "The mandate shows no such change." };
  },

  show: (context, intent) => ({ customer: labelOf(context, intent) }),
};
