import type { FC, PropsWithChildren } from "hono/jsx";
import { newId } from "../../../core/values/credentials.ts";
import { displayAmount } from "../../../core/values/money.ts";
import type { IntentKindName } from "../../../core/vocabulary/intent.ts";
import type { ReasonCode } from "../../../core/vocabulary/reason-codes.ts";
import type { RefusalResult } from "../../../core/vocabulary/refusal.ts";
import type { RequestContext, Visit } from "../../http/context.ts";
import { readForm } from "../../http/forms.ts";
import { showAgain } from "./attempts.ts";
import { MainAction } from "./buttons.tsx";
import { change } from "./change.tsx";
import { goTo } from "./confirmation.ts";
import { Choice, Field, Form, Hidden, useSentValues } from "./form.tsx";
import { requestPath } from "./intent-rows.tsx";
import { plainly } from "./labels.tsx";
import { usePage } from "./page-state.ts";
import { pathTo } from "./visit.ts";

// A person asks for what an agent could. The form's fields are named as the tool's arguments are.

export const REVIEW_FIRST = "You check it on the next page. Nothing happens until it is approved there.";

const IN_PLACE_OF: Partial<Record<ReasonCode, string>> = {
  DUPLICATE_SUSPECTED: "This looks like a repeat of an earlier request. If you do want another, tick the box below.",
  IDEMPOTENCY_KEY_REUSED: "This form has already made a request, with other details. To make another, send it again.",
  IDEMPOTENCY_KEY_REQUIRED: "This form is out of date. Send it again.",
  FROZEN: "Randgate is frozen, so nothing can be asked for until an owner lifts the freeze.",
  LIMIT_DAILY: "This does not fit in what is left of its day's limit on money out.",
  LIMIT_MONTHLY: "This does not fit in what is left of its month's limit on money out.",
};

function forAPerson(refusal: RefusalResult): RefusalResult {
  const { code, remaining_zar } = refusal;
  const sentences = [
    IN_PLACE_OF[code] ?? plainly(refusal.message),
    // Its first sentence names the earlier request, which the form links to. The rest is the way out.
    code === "DUPLICATE_SUSPECTED" && refusal.message.split(". ").slice(1).join(". "),
    remaining_zar !== undefined && `At most ${displayAmount(remaining_zar)} is left.`,
    code.startsWith("LIMIT_") && "An owner can change the limits under Policy.",
  ];
  const isAboutKey = code.startsWith("IDEMPOTENCY_");
  return { ...refusal, message: sentences.filter(Boolean).join(" "), field: isAboutKey ? undefined : refusal.field };
}

function send(
  c: RequestContext,
  operation: IntentKindName,
  { restore_checked, ...input }: Record<string, unknown>,
  reword: (refusal: RefusalResult) => RefusalResult,
): Promise<Response> {
  return change(
    c,
    "propose_intent",
    { operation, input, restore_checked: restore_checked === "true" },
    {
      done: ({ intent_id }) => goTo(c, requestPath(intent_id)),
      refused: (refusal) => showAgain(c, reword(refusal)),
    },
  );
}

/** Leads to the new request, where it is approved. `fixed` are the arguments that the address gives. */
export async function propose(c: RequestContext, operation: IntentKindName, fixed: object = {}): Promise<Response> {
  return send(c, operation, { ...(await readForm(c)), ...fixed }, forAPerson);
}

/** For a tool that takes a list, where the form is its only row. */
export async function proposeOneRow(c: RequestContext, operation: IntentKindName, list: string): Promise<Response> {
  const { idempotency_key, ...row } = await readForm(c);
  return send(c, operation, { idempotency_key, [list]: [row] }, ({ problems, ...refusal }) => {
    if (!problems) return forAPerson(refusal);
    const message = problems.map((problem) => `${problem.column} ${problem.message}.`).join(" ");
    return { ...refusal, code: "INVALID_ARGUMENT", message, field: undefined };
  });
}

/** So that a second press of the button asks for nothing more. */
const OnlyOnce: FC = () =>
  usePage().refusal?.code === "IDEMPOTENCY_KEY_REUSED" ? (
    <input type="hidden" name="idempotency_key" value={newId("form")} />
  ) : (
    <Hidden name="idempotency_key" value={newId("form")} />
  );

const Repeat: FC<{ visit: Visit }> = ({ visit }) => {
  const [{ refusal }, sent] = [usePage(), useSentValues()];
  const earlierId =
    sent && (refusal?.code === "DUPLICATE_SUSPECTED" ? refusal.intent_id : sent.get("not_duplicate_of"));
  return (
    <>
      {earlierId && (
        <div class="notice warn">
          <a href={pathTo(visit, requestPath(earlierId))}>See the earlier request</a>
          <Choice type="checkbox" name="not_duplicate_of" value={earlierId} label="Yes, I want another one" />
        </div>
      )}
    </>
  );
};

const RestoreChecked: FC = () => (
  <>
    {usePage().refusal?.field === "restore_checked" && (
      <Choice type="checkbox" name="restore_checked" value="true" label="I have looked, and Stitch has not had these" />
    )}
  </>
);

export const ProposalForm: FC<PropsWithChildren<{ visit: Visit; path: string }>> = ({ visit, path, children }) => (
  <Form action={pathTo(visit, path)}>
    <OnlyOnce />
    <Repeat visit={visit} />
    <RestoreChecked />
    {children}
  </Form>
);

export const AmountField: FC<{ value?: string; hint?: string }> = (props) => (
  <Field label="Amount in rands" name="amount_zar" inputmode="decimal" required {...props} />
);

export const BackOrContinue: FC<{ back: string }> = ({ back }) => (
  <MainAction>
    <a class="button" href={back}>
      Back
    </a>
    <button class="primary">Continue</button>
  </MainAction>
);
