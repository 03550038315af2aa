import { createECDH, randomBytes } from "node:crypto";
// @ts-expect-error It has no types.
import ece from "http_ece";

/** A browser's side of a push subscription. It decrypts with another library than the one that encrypts. */
export function newSubscriber(endpoint: string) {
  const [pair, auth] = [createECDH("prime256v1"), randomBytes(16).toString("base64url")];
  pair.generateKeys();
  return {
    fields: { endpoint, p256dh: pair.getPublicKey().toString("base64url"), auth },
    decrypt: (body: Uint8Array): string =>
      ece.decrypt(Buffer.from(body), { version: "aes128gcm", privateKey: pair, authSecret: auth }).toString(),
  };
}
