import { eq } from "drizzle-orm";
import { SETUP_INVITATION } from "../../../../core/audit/entry.ts";
import { revokeKey } from "../../access/key-changes.ts";
import { findOperator, findPasskey } from "../../access/operators.ts";
import { deletePasskey, dismiss } from "../../access/people.ts";
import { type Invitation, invitations } from "../../access/schema.ts";
import { SYSTEM } from "../../kernel/services.ts";
import { type Lasting, lasting, RECALLER } from "../../lifecycle/recall.ts";

const usedOwnerLinks: Lasting<Invitation> = {
  on: "passkey_added",
  factsOf: ({ db }, { invitation_id }) =>
    invitation_id === SETUP_INVITATION
      ? db.select().from(invitations).where(eq(invitations.invitedBy, SETUP_INVITATION)).all()
      : [],
  recall: ({ db }, invitation) => void db.insert(invitations).values(invitation).onConflictDoNothing().run(),
};

/** Even the last owner or passkey goes, since whoever replaced it is forgotten. A new owner link is the way back in. */
export const lastingRemovals = {
  revokedKeys: lasting("key_revoked", (context, { key_id = "" }) => void revokeKey(context, RECALLER, key_id)),
  removedPeople: lasting("operator_removed", (context, { operator_id = "" }) => {
    const operator = findOperator(context, operator_id);
    if (operator) dismiss(context, SYSTEM, operator);
  }),
  removedPasskeys: lasting("passkey_removed", (context, { passkey_id = "" }) => {
    const passkey = findPasskey(context, passkey_id);
    if (passkey) deletePasskey(context, SYSTEM, passkey);
  }),
  usedOwnerLinks,
};
