import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import type { ListedMandate } from "../../../core/contract/tools/mandates.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { describePayer } from "../../../core/vocabulary/intent.ts";
import { describeInstalment, type Frequency, HOW_OFTEN, type MandateStatus } from "../../../core/vocabulary/mandate.ts";
import type { MoneyOutcome } from "../../../core/vocabulary/outcome.ts";
import type { RequestContext, Visit } from "../../http/context.ts";
import { Copyable, MainAction } from "../parts/buttons.tsx";
import { CardLink, Fact, Pages } from "../parts/elements.tsx";
import { Field, Form, type Options, Select } from "../parts/form.tsx";
import { requestPath } from "../parts/intent-rows.tsx";
import { Badge, plainReason, toneOf } from "../parts/labels.tsx";
import { memberPath, TermsFacts } from "../parts/mandate-terms.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { may, operate, pathTo } from "../parts/visit.ts";
import { CollectionRows, PAGE_SIZE, SECTION } from "./collections.tsx";

const STATUSES: Record<MandateStatus, [label: string, like: MoneyOutcome]> = {
  pending: ["Waiting for the customer", "awaiting_customer"],
  processing: ["Waiting for their bank", "awaiting_customer"],
  granted: ["Authorised", "authorised"],
  paused: ["Stopped by the customer", "paused"],
  failed: ["Declined", "failed"],
  expired: ["Not answered in time", "expired"],
  revoking: ["Being ended", "cancelled"],
  revoked: ["Ended", "cancelled"],
  cancelled: ["Cancelled", "cancelled"],
  unknown: ["Unknown", "unknown"],
};
const STATUS_OPTIONS: Options = [
  ["", "Any"],
  ...Object.entries(STATUSES).map(([status, [label]]) => [status, label] as const),
];

const Status: FC<{ of: string }> = ({ of }) => {
  const [label, like] = STATUSES[of as MandateStatus];
  return <span class={`badge ${toneOf(like)}`}>{label}</span>;
};

export function nameOfMember({ label, customer }: ListedMandate): string {
  return label ?? customer.name;
}

const Totals: FC<{ of: ActionOutput<"list_members">["totals"] }> = ({ of: { groups } }) => (
  <ul class="card rows" aria-label="Totals">
    {groups.map(({ status, frequency, count, instalments_zar }) => (
      <li class="split">
        <span>
          {count} <Status of={status} />
        </span>
        <span>
          <strong>{displayAmount(instalments_zar)}</strong> {HOW_OFTEN[frequency as Frequency]}
        </span>
      </li>
    ))}
  </ul>
);

const MemberRow: FC<{ visit: Visit; member: ListedMandate }> = ({ visit, member }) => (
  <CardLink
    href={pathTo(visit, memberPath(member.mandate_id))}
    title={<span class="outside-name">{nameOfMember(member)}</span>}
    aside={<Status of={member.mandate_status} />}
  >
    <small class="outside">
      <q>{member.reference}</q> · {describeInstalment(member)}
      {member.amendment?.outcome === "awaiting_customer" && " · A change waits for the customer"}
      {member.amendment?.outcome === "failed" && " · The last change did not go through"}
      {member.detail && <span class="line">Reason given: {plainReason(member.detail)}</span>}
    </small>
    {member.url && <Copyable text={member.url} what={`the link for ${member.reference}`} />}
  </CardLink>
);

export async function showMembers(c: RequestContext): Promise<Response> {
  const { search = "", status = "", page } = c.req.query();
  const filter = { search: search.trim() || undefined, status: status || undefined, page };
  const list = await operate(c, "list_members", filter);
  return showPage(
    c,
    { title: "Debit orders", section: SECTION },
    (view) => (
      <>
        <div class="split heading">
          <h1>Debit orders</h1>
          <a href={pathTo(view, `${SECTION}/collections`)}>Collections</a>
        </div>
        {list.status === "ok" && list.totals.count > 0 && <Totals of={list.totals} />}
        <form class="grid">
          <Field label="Member or contract number" name="search" type="search" value={search} />
          <Select label="Status" name="status" value={status} options={STATUS_OPTIONS} />
          <button>Search</button>
        </form>
        {list.status === "ok" && (
          <>
            {list.items.length > 0 ? (
              <ul class="card rows" aria-label="Members">
                {list.items.map((member) => (
                  <MemberRow visit={view} member={member} />
                ))}
              </ul>
            ) : (
              <p class="card empty">
                {search || status ? "Nothing found." : "Nobody has been asked for a debit order."}
              </p>
            )}
            <Pages url={c.req.url} of={list} />
          </>
        )}
        {may(view, "act") && (
          <MainAction>
            <a class="button" href={pathTo(view, `${SECTION}/upload`)}>
              Upload members
            </a>
            <a class="button primary" href={pathTo(view, `${SECTION}/collect`)}>
              Collect
            </a>
          </MainAction>
        )}
      </>
    ),
    list.status === "ok" ? undefined : list,
  );
}

export async function withMember(
  c: RequestContext,
  show: (member: ListedMandate) => Promise<Response>,
): Promise<Response> {
  const found = await operate(c, "get_mandate", { mandate_id: c.req.param("mandate_id") });
  return found.status === "ok" ? show(found) : showRefusal(c, found);
}

export async function showMember(c: RequestContext, member: ListedMandate): Promise<Response> {
  const { mandate_id, mandate_status: status, amendment, url, detail, label } = member;
  const collections = await operate(c, "list_collections", { mandate_id, limit: PAGE_SIZE });
  return showPage(c, { title: "Debit order", section: SECTION }, (view) => {
    const path = pathTo(view, memberPath(mandate_id));
    return (
      <>
        <p class="lead">
          <Status of={status} />
        </p>
        <h1 class="outside-name">{nameOfMember(member)}</h1>
        {detail && <p class="notice">Reason given: {plainReason(detail)}</p>}
        {url && <Copyable text={url} what="the link" />}
        <dl class="card">
          <Fact label="Contract number" value={<q>{member.reference}</q>} />
          <Fact label="Account" value={describePayer(member.customer)} />
          <TermsFacts terms={member} />
          <Fact
            label="Latest change"
            value={
              amendment && (
                <a href={pathTo(view, requestPath(amendment.intent_id))}>
                  <Badge of={amendment.outcome} />
                </a>
              )
            }
          />
          <Fact label="Asked for" value={<a href={pathTo(view, requestPath(member.intent_id))}>Its request</a>} />
        </dl>
        {collections.status === "ok" && collections.items.length > 0 && (
          <>
            <h2>Collections</h2>
            <CollectionRows visit={view} items={collections.items} />
          </>
        )}
        {may(view, "act") && (
          <>
            <Form action={`${path}/label`} class="card grid">
              <Field label="Listed as" name="label" value={label} required />
              <button>Save</button>
            </Form>
            <div class="actions">
              {status === "granted" && (
                <a class="button" href={`${path}/change`}>
                  Change its terms
                </a>
              )}
              {["pending", "processing", "granted", "paused"].includes(status) && (
                <a class="button danger" href={`${path}/end`}>
                  End it
                </a>
              )}
              {label !== undefined && may(view, "own") && (
                <a class="button danger" href={`${path}/erase`}>
                  Erase the name
                </a>
              )}
            </div>
          </>
        )}
      </>
    );
  });
}
