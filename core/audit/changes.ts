import type { Authority } from "../values/roles.ts";
import { type AuditEvent, type AuditType, hashEntry } from "./entry.ts";
import type { ReadEntry } from "./format.ts";
import type { SignedChange } from "./statement.ts";

export interface ChangeRule {
  /** What a signature covers. Changing this for entries that have been written takes a new format. */
  fields: (keyof AuditEvent)[];
  /** `self` is enough only for a change about the signer, and one about another person takes `own`. */
  authority: Authority;
  /** Its entry is always the next. Others may wait for the network, or turn out to change nothing and have none. */
  followsAtOnce?: true;
  /** Completes "entry 7 …" when there is no signature. */
  does: string;
}

const settlement: ChangeRule = {
  fields: ["intent_id", "state"],
  authority: "approve",
  does: "settles an intent",
};

/** The entries that a person must sign for in production. An approval is signed through the statement's `intents`. */
const SIGNED_CHANGES = {
  policy_changed: { fields: ["policy"], authority: "own", followsAtOnce: true, does: "loosens the policy" },
  key_created: {
    fields: ["name", "access", "toolsets", "oauth_host"],
    authority: "own",
    followsAtOnce: true,
    does: "creates a key",
  },
  operator_invited: { fields: ["name", "role"], authority: "self", followsAtOnce: true, does: "invites someone" },
  operator_removed: { fields: ["operator_id", "name"], authority: "own", followsAtOnce: true, does: "removes someone" },
  passkey_removed: {
    fields: ["operator_id", "passkey_id"],
    authority: "self",
    followsAtOnce: true,
    does: "removes a passkey",
  },
  notifications_changed: { fields: ["detail"], authority: "own", does: "changes where notifications go" },
  webhook_changed: { fields: ["detail"], authority: "own", followsAtOnce: true, does: "changes where events go" },
  recovery_key_created: { fields: [], authority: "own", does: "makes a recovery key" },
  payee_enabled: { fields: ["payee_id", "name"], authority: "approve", does: "enables a payee" },
  payee_marked: { fields: ["payee_id", "name", "recurring"], authority: "approve", does: "marks a payee" },
  payee_erased: { fields: ["payee_id", "name"], authority: "own", does: "erases a payee" },
  retirement_lifted: { fields: ["payee_id", "name"], authority: "own", does: "brings back a retired account" },
  customer_erased: { fields: ["customer_id"], authority: "own", does: "erases a customer" },
  business_changed: {
    fields: ["name", "detail", "preview_digest"],
    authority: "own",
    does: "changes what invoices show",
  },
  repeat_created: { fields: ["intent_id", "detail"], authority: "approve", does: "makes a payment repeat" },
  intent_executed: settlement,
  intent_failed: settlement,
} satisfies Partial<Record<AuditType, ChangeRule>>;

/** The part of an entry that is known before it is signed. */
export type PlannedChange = Omit<AuditEvent, "type" | "actor"> & { type: keyof typeof SIGNED_CHANGES };

const RULES = new Map<unknown, ChangeRule>(Object.entries(SIGNED_CHANGES));

export function changeRuleFor(type: unknown): ChangeRule | undefined {
  return RULES.get(type);
}

export function signedChangeOf(entry: ReadEntry): SignedChange {
  const content = (changeRuleFor(entry.type)?.fields ?? []).map((field) => [field, entry[field]]);
  return { type: String(entry.type), digest: hashEntry(Object.fromEntries(content)) };
}
