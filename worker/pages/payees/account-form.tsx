import { counted } from "../../../core/values/text.ts";
import { describePayee, type PayeeDetail } from "../../../core/vocabulary/payee.ts";
import type { RequestContext } from "../../http/context.ts";
import { BANK_OPTIONS } from "../parts/accounts.tsx";
import { Field, type Options, Select } from "../parts/form.tsx";
import { BackOrContinue, ProposalForm, REVIEW_FIRST } from "../parts/propose.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { operate, pathTo } from "../parts/visit.ts";
import { payeePath, SECTION } from "./list.tsx";

const ACCOUNT_TYPES: Options = [
  ["current", "Current or cheque"],
  ["savings", "Savings"],
  ["loan", "Loan or bond"],
  ["investment", "Investment"],
  ["other", "Other"],
];

function showForm(c: RequestContext, old?: PayeeDetail): Promise<Response> {
  const [title, path, back] = old
    ? ["Change bank details", `${payeePath(old.payee_id)}/replace`, payeePath(old.payee_id)]
    : ["Add a payee", "/payees/new", SECTION];
  return showPage(c, { title, section: SECTION }, (view) => {
    const hours = view.overview.policy.cooling_off_hours;
    return (
      <ProposalForm visit={view} path={path}>
        <h1>{title}</h1>
        {old && (
          <p class="notice warn">
            This retires {describePayee(old)}. A message about changed bank details is the commonest fraud: phone them
            first, on a number that you already had.
          </p>
        )}
        <Field label="Account holder" name="name" value={old?.name} required />
        <Select label="Bank" name="bank" options={BANK_OPTIONS} />
        <Field label="Account number" name="account_number" inputmode="numeric" autocomplete="off" required />
        <Select label="Type of account" name="account_type" options={ACCOUNT_TYPES} />
        <Field
          label="ID number"
          name="id_number"
          inputmode="numeric"
          autocomplete="off"
          hint="Optional, for a person. With it, a payment provider can ask the bank whether the account is theirs."
        />
        <Field
          label="Company registration number"
          name="registration_number"
          autocomplete="off"
          hint="Optional, in place of an ID number."
        />
        <p>
          {REVIEW_FIRST} {hours > 0 && `A new account can be paid ${counted(hours, "hour")} after that.`}
        </p>
        <BackOrContinue back={pathTo(view, back)} />
      </ProposalForm>
    );
  });
}

export function showNewPayeeForm(c: RequestContext): Promise<Response> {
  return showForm(c);
}

export async function showReplacementForm(c: RequestContext, payee_id: string): Promise<Response> {
  const old = await operate(c, "get_payee", { payee_id });
  return old.status === "ok" ? showForm(c, old) : showRefusal(c, old);
}
