import * as z from "zod";
import { freeText, plain } from "../../privacy/fields.ts";
import { ACCESS_LEVELS, isToolset, TOOLSETS } from "../../values/access.ts";
import { id, oneOf, text } from "../../vocabulary/inputs.ts";
import { INTENT_KINDS, preview } from "../../vocabulary/intent.ts";
import { nothing, type OperatorAction } from "./action.ts";

export const MAX_KEY_NAME_LENGTH = 60;

const newKey = z.strictObject({
  name: text(MAX_KEY_NAME_LENGTH),
  access: oneOf(ACCESS_LEVELS).default("read"),
  toolsets: z
    .array(oneOf([...TOOLSETS, "always"]))
    .transform((names) => [...new Set(names)].filter(isToolset))
    .optional(),
});

const agentKey = z.object({
  id: plain,
  name: freeText,
  access: plain,
  toolsets: z.array(plain),
  /** Only on an OAuth grant: where its tokens were sent. */
  oauth_host: freeText.optional(),
  created_at: plain,
  /** To the hour. */
  last_used_at: plain.nullable(),
  revoked_at: plain.nullable(),
});
export type AgentKeyView = z.infer<typeof agentKey>;

/** Requests that have not been sent, and that a change would cancel or send back for approval. */
export const requestsAtStake = z.object({
  count: z.number(),
  /** Too many wait to look at each. */
  may_be_more: z.boolean(),
  first: z.array(
    z.object({
      intent_id: plain,
      operation: z.enum(INTENT_KINDS),
      amount_zar: plain,
      replaces: preview.shape.replaces,
      is_approved: z.boolean(),
    }),
  ),
});
export type RequestsAtStake = z.infer<typeof requestsAtStake>;

export const keyActions = {
  create_key: {
    route: "POST /keys",
    description: "Mints an agent key, which is shown only this once. By default it reads, in every toolset.",
    authority: "own",
    input: newKey,
    output: agentKey.extend({ key: plain }),
  },
  create_grant: {
    description: "Mints the key behind an OAuth grant. The client only ever sees tokens that stand for it.",
    authority: "own",
    input: newKey.extend({ oauth_host: text(255), request_digest: text(64) }),
    output: agentKey.extend({ key: plain }),
  },
  list_keys: {
    route: "GET /keys",
    description: "Lists agent keys and OAuth grants, revoked ones too.",
    authority: "look",
    input: nothing,
    output: z.object({ items: z.array(agentKey) }),
  },
  preview_revocation: {
    description: "What revoking a key would cancel.",
    authority: "stop",
    input: z.strictObject({ key_id: id }),
    output: z.object({ name: freeText, requests: requestsAtStake }),
  },
  revoke_key: {
    route: "DELETE /keys/:key_id",
    description: "Revokes a key or a grant at once, and cancels its intents that have not been sent.",
    authority: "stop",
    input: z.strictObject({ key_id: id }),
    output: agentKey.pick({ id: true, revoked_at: true }),
  },
} satisfies Record<string, OperatorAction>;
