import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import type { RequestsAtStake } from "../../../../core/contract/operator/keys.ts";
import { toRands } from "../../../../core/values/money.ts";
import { actorOf } from "../../../../core/values/roles.ts";
import { WAITING_STATES } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { findKey } from "../../access/agent-keys.ts";
import { invitationsOf, openInvitations } from "../../access/invitations.ts";
import { removableOperator } from "../../access/people.ts";
import { type Intent } from "../../lifecycle/schema.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { requestsIn } from "../../lifecycle/store.ts";

// What would end with a key or a person, for whoever is about to remove one.

const MOST_LISTED = 20;

// Of those that wait for approval, and again of those that are approved.
const MOST_READ = 300;

/** A group stands for its lines. */
function outline(context: Lifecycle, isAtStake: (intent: Intent) => boolean): RequestsAtStake {
  const read = WAITING_STATES.map((state) => requestsIn(context, state, WAITING_STATES).take(MOST_READ).toArray());
  const requests = read
    .flat()
    .filter(isAtStake)
    .toSorted((a, b) => a.seq - b.seq);
  const first = requests.slice(0, MOST_LISTED).map(({ id, kind, amountCents, state, preview }) => ({
    intent_id: id,
    operation: kind,
    replaces: preview.replaces,
    amount_zar: toRands(amountCents),
    is_approved: state === "approved",
  }));
  return { count: requests.length, may_be_more: read.some(({ length }) => length === MOST_READ), first };
}

export function previewRevocation(
  context: Lifecycle,
  { key_id }: ActionInput<"preview_revocation">,
): ActionOutput<"preview_revocation"> | Refusal {
  const key = findKey(context, key_id);
  if (key?.revokedAtMs !== null) return new Refusal("NOT_FOUND", "There is no such key in use.", { field: "key_id" });
  return { name: key.name, requests: outline(context, ({ proposerKeyId }) => proposerKeyId === key.id) };
}

export function previewRemoval(
  context: Lifecycle,
  { operator_id }: ActionInput<"preview_removal">,
): ActionOutput<"preview_removal"> | Refusal {
  const operator = removableOperator(context, operator_id);
  if (operator instanceof Refusal) return operator;
  return {
    name: operator.name,
    requests: outline(context, ({ approvers }) => approvers.includes(actorOf(operator))),
    invited: openInvitations(context, invitationsOf(operator)).map(({ name }) => name),
  };
}
