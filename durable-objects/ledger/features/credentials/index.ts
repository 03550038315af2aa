import { inviteOperator, inviteOwnPasskey, revokeInvitation } from "../../access/invitations.ts";
import { createKey, listKeys, revokeKey } from "../../access/key-changes.ts";
import { listOperators, removeOperator, removeOwnPasskey } from "../../access/people.ts";
import type { Feature } from "../feature.ts";
import { previewRemoval, previewRevocation } from "./at-stake.ts";
import { credentialClaims } from "./claims.ts";
import { lastingRemovals } from "./lasting.ts";

/** Agents' keys, and people with their passkeys. */
export const credentialsFeature = {
  operatorHandlers: {
    create_key: createKey,
    create_grant: createKey,
    list_keys: (context) => ({ items: listKeys(context) }),
    preview_revocation: (context, _, input) => previewRevocation(context, input),
    revoke_key: (context, operator, input) => revokeKey(context, operator, input.key_id),
    list_operators: listOperators,
    invite_operator: inviteOperator,
    invite_own_passkey: inviteOwnPasskey,
    revoke_invitation: revokeInvitation,
    preview_removal: (context, _, input) => previewRemoval(context, input),
    remove_operator: removeOperator,
    remove_own_passkey: removeOwnPasskey,
  },
  claims: credentialClaims,
  lasting: lastingRemovals,
} satisfies Feature;
