import { createHash } from "node:crypto";
import * as z from "zod";
import { plain } from "../privacy/fields.ts";
import { isoTime, MINUTE_MS } from "../values/calendar.ts";
import { canonicalJson } from "../values/canonical-json.ts";
import { newId } from "../values/credentials.ts";

// What a passkey signs. It is hashed as it stands, so its text is masked when it is built and never again.

export const STATEMENT_LIFETIME_MS = 5 * MINUTE_MS;

const signedIntent = z.object({
  intent_id: plain,
  operation: plain,
  amount_zar: plain,
  to: plain,
  /** For a change of bank details, the account until now. */
  replaces: plain.optional(),
  /** The hash of the chain entry that holds the preview, and so of every entry before it. */
  proposal_hash: plain,
});
export type SignedIntent = z.infer<typeof signedIntent>;

/** An entry that the signature allows, by the digest of its content. See `changes.ts`. */
const signedChange = z.object({ type: plain, digest: plain });
export type SignedChange = z.infer<typeof signedChange>;

const freshness = z.object({ nonce: plain, expires_at: plain });
export type Freshness = z.infer<typeof freshness>;

export const statement = z.object({
  format: z.number().optional(),
  action: plain,
  signer: z.object({ operator_id: plain, name: plain }).optional(),
  summary: z.array(plain),
  intents: z.array(signedIntent).optional(),
  /** The approver also asks for the intents to be sent. */
  and_send: z.boolean().optional(),
  changes: z.array(signedChange).optional(),
  /** A keyed digest of the action's exact arguments. */
  input_digest: plain.optional(),
  ...freshness.shape,
});
export type Statement = z.infer<typeof statement>;

/** A WebAuthn assertion, with each field in base64url. */
export const assertion = z.object({
  passkey_id: plain,
  authenticator_data: plain,
  client_data: plain,
  signature: plain,
});
type Assertion = z.infer<typeof assertion>;

const MAX_ASSERTION_LENGTH = 4096;

/** What a page sends back. The rest of the statement is built again from the Ledger's own facts. */
export const proof = z.object({
  nonce: z.string().regex(/^once_[a-z]{20}$/),
  expires_at: z.iso.datetime(),
  assertion: assertion.refine((fields) => Object.values(fields).every((field) => field.length <= MAX_ASSERTION_LENGTH)),
});
export type Proof = z.infer<typeof proof>;

export function newFreshness(nowMs: number): Freshness {
  return { nonce: newId("once"), expires_at: isoTime(nowMs + STATEMENT_LIFETIME_MS) };
}

export function signInStatement({ nonce, expires_at }: Freshness): Statement {
  return { action: "sign_in", summary: [], nonce, expires_at };
}

export function challengeOf(signed: object): string {
  return createHash("sha256").update(canonicalJson(signed)).digest("base64url");
}

interface PublicPasskey {
  /** COSE, in base64url. */
  publicKey: string;
  /** Where it was enrolled, and so the only place where it works. */
  origin: string;
  counter: number;
}

/** The authenticator's new counter, if this passkey's holder was verified and signed exactly this. */
export async function checkAssertion(
  signed: object,
  given: Assertion,
  passkey: PublicPasskey,
): Promise<{ counter: number } | undefined> {
  const { verifyAuthenticationResponse } = await import("@simplewebauthn/server");
  const { passkey_id: id, authenticator_data: authenticatorData, client_data: clientDataJSON, signature } = given;
  const outcome = await verifyAuthenticationResponse({
    response: {
      id,
      rawId: id,
      type: "public-key",
      response: { authenticatorData, clientDataJSON, signature },
      clientExtensionResults: {},
    },
    expectedChallenge: challengeOf(signed),
    expectedOrigin: passkey.origin,
    expectedRPID: new URL(passkey.origin).hostname,
    credential: {
      id,
      publicKey: new Uint8Array(Buffer.from(passkey.publicKey, "base64url")),
      counter: passkey.counter,
    },
    requireUserVerification: true,
  }).catch(() => undefined);
  return outcome?.verified ? { counter: outcome.authenticationInfo.newCounter } : undefined;
}
