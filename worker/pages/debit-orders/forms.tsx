import type { ListedMandate } from "../../../core/contract/tools/mandates.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { counted } from "../../../core/values/text.ts";
import { COLLECTION_NOTICE_DAYS, MAX_MEMBERS_AT_ONCE } from "../../../core/vocabulary/mandate.ts";
import type { RequestContext } from "../../http/context.ts";
import { unfinishedUploads, UnfinishedUploads, UploadForm } from "../imports/index.ts";
import { Choices, Field, type Options } from "../parts/form.tsx";
import { memberPath } from "../parts/mandate-terms.tsx";
import { BackOrContinue, ProposalForm, REVIEW_FIRST } from "../parts/propose.tsx";
import { showQuestion } from "../parts/question.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { operate, pathTo } from "../parts/visit.ts";
import { SECTION } from "./collections.tsx";
import { nameOfMember } from "./members.tsx";

const UPLOADS = {
  mandates: {
    title: "Upload members",
    about: `Up to ${MAX_MEMBERS_AT_ONCE} new members at a time. Upload the whole list each time: those who have a mandate are left out, or asked for a change if their price or day differs. Each is listed, also for agents, by a column headed Label or else by name.`,
  },
  collection_results: {
    title: "Add results",
    about:
      "A REPLY or an OUTPUT from the folder Incoming on Stitch's SFTP server. Any order will do, and so will the same file again.",
  },
};

export async function showUploadForm(c: RequestContext, kind: keyof typeof UPLOADS): Promise<Response> {
  const [drafts, { title, about }] = [await unfinishedUploads(c, kind), UPLOADS[kind]];
  return showPage(c, { title, section: SECTION }, (view) => (
    <>
      <h1>{title}</h1>
      <UnfinishedUploads visit={view} drafts={drafts} />
      <UploadForm visit={view} kind={kind}>
        <p>{about}</p>
      </UploadForm>
    </>
  ));
}

export async function showCollectForm(c: RequestContext): Promise<Response> {
  const due = await operate(c, "list_due_days");
  if (due.status !== "ok") return showRefusal(c, due);
  const days: Options = due.items.map(({ date, count, amount_zar }) => [
    date,
    displayDate(date),
    `${counted(count, "debit order")}, for ${displayAmount(amount_zar)}`,
  ]);
  return showPage(c, { title: "Collect", section: SECTION }, (view) => (
    <ProposalForm visit={view} path={`${SECTION}/collect`}>
      <h1>Collect debit orders</h1>
      <p>Stitch needs the file {COLLECTION_NOTICE_DAYS} days before the day, so nearer days are not offered.</p>
      {days[0] ? (
        <>
          <Choices type="radio" name="collection_date" label="Which day" options={days} chosen={[days[0][0]]} />
          <p>{REVIEW_FIRST}</p>
          <BackOrContinue back={pathTo(view, SECTION)} />
        </>
      ) : (
        <p class="card empty">No authorised debit order is left to collect in the coming month.</p>
      )}
    </ProposalForm>
  ));
}

const TRACKING: Options = [
  ["false", "It fails"],
  ["true", "The bank waits a few days for funds"],
];

export function showChangeForm(c: RequestContext, member: ListedMandate): Promise<Response> {
  const path = memberPath(member.mandate_id);
  return showPage(c, { title: "Change a debit order", section: SECTION }, (view) => (
    <ProposalForm visit={view} path={`${path}/change`}>
      <h1>Change a debit order</h1>
      <p>
        For <q>{nameOfMember(member)}</q>. The old terms hold until their bank has agreed.
      </p>
      <Field
        label="Instalment in rands"
        name="instalment_zar"
        value={member.instalment_zar}
        inputmode="decimal"
        required
      />
      <Field
        label="Largest instalment in rands"
        name="maximum_zar"
        hint={`It is ${displayAmount(member.maximum_zar)}. Left blank, it moves only if the instalment needs it to.`}
        inputmode="decimal"
      />
      <Field label="Day" name="collection_day" value={member.collection_day} inputmode="numeric" required />
      <Choices
        type="radio"
        name="tracking"
        label="If the account is short"
        options={TRACKING}
        chosen={[String(member.tracking ?? false)]}
      />
      <Field
        label="Yearly increase in percent"
        name="yearly_increase_percent"
        value={member.yearly_increase_percent}
        hint="Once agreed, you can raise the price by this much each year without asking. 0 ends it."
        inputmode="decimal"
      />
      <p>{REVIEW_FIRST}</p>
      <BackOrContinue back={pathTo(view, path)} />
    </ProposalForm>
  ));
}

const END_REASONS: Options = [
  ["general", "Another reason"],
  ["contract_expired", "The contract has ended"],
  ["early_settlement", "It was paid off early"],
  ["fraud", "Fraud"],
];

export function showEndForm(c: RequestContext, member: ListedMandate): Promise<Response> {
  const path = memberPath(member.mandate_id);
  return showPage(c, { title: "End a debit order", section: SECTION }, (view) => (
    <ProposalForm visit={view} path={`${path}/end`}>
      <h1>End a debit order</h1>
      <p>
        For <q>{nameOfMember(member)}</q>.
      </p>
      <Choices type="radio" name="reason" label="Why" options={END_REASONS} chosen={["general"]} />
      <p>{REVIEW_FIRST}</p>
      <BackOrContinue back={pathTo(view, path)} />
    </ProposalForm>
  ));
}

export function askToErase(c: RequestContext, member: ListedMandate): Promise<Response> {
  return showQuestion(c, {
    title: "Erase this member's name?",
    section: SECTION,
    consequences: [
      <>
        <q>{nameOfMember(member)}</q> is destroyed on this debit order, on its collections and in the books.
      </>,
      "The debit order itself goes on. Its contract number, initials and last four digits stay.",
    ],
    yes: "Erase for good",
    back: memberPath(member.mandate_id),
  });
}
