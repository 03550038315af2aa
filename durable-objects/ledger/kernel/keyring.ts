import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  createPrivateKey,
  createSecretKey,
  type KeyObject,
  randomBytes,
} from "node:crypto";
import { fingerprintOf } from "../../../core/deployment/deployment.ts";
import type { Environment } from "../../../core/values/environment.ts";

const IV_BYTES = 12;
const TAG_BYTES = 16;
// PKCS #8 for Ed25519 (RFC 8410), up to the 32 bytes of the seed.
const ED25519_PKCS8_HEADER = Buffer.from("302e020100300506032b657004220420", "hex");

type Purpose =
  | "account"
  | "arguments"
  | "checkpoint"
  | "cursor"
  | "duplicate"
  | "import"
  | "nonce"
  | "preview"
  | "push"
  | "rail"
  | "reference"
  | "remittance"
  | "sealing"
  | "setup";

/**
 * The Ledger's own random key, from which every other is derived. The deployment secret only
 * wraps it, so rotating that secret changes no digest, nonce or checkpoint key.
 */
export class Keyring {
  readonly #key: KeyObject | undefined;

  private constructor(
    bytes: Buffer | undefined,
    /** Set during a rotation. */
    readonly nextSecretFingerprint: string | undefined,
  ) {
    this.#key = bytes && createSecretKey(bytes);
  }

  static generate([, next]: string[]): Keyring {
    return new Keyring(randomBytes(32), next && fingerprintOf(next));
  }

  /** The secrets are the present one and any next. Locked if neither opens any of the copies. */
  static unwrap(wrappedCopies: string[], secrets: string[]): Keyring {
    const attempts = secrets.flatMap((secret) => wrappedCopies.map((wrapped) => decrypt(wrappingKey(secret), wrapped)));
    return new Keyring(attempts.find(Boolean), secrets[1] && fingerprintOf(secrets[1]));
  }

  /** For a backup, which must open without this deployment's secret. */
  static importKey(hex: string): Keyring {
    return new Keyring(Buffer.from(hex, "hex"), undefined);
  }

  exportKey(): string {
    return this.#openKey().export().toString("hex");
  }

  get isLocked(): boolean {
    return this.#key === undefined;
  }

  wrap(secret: string): string {
    return encrypt(wrappingKey(secret), this.#openKey().export());
  }

  /** Encrypts a value that will be needed whole. */
  seal(text: string): string {
    return encrypt(Buffer.from(this.digest("sealing", ""), "hex"), Buffer.from(text));
  }

  open(sealed: string): string {
    const text = this.tryOpen(sealed);
    if (text === undefined) throw new Error("A stored value cannot be decrypted");
    return text;
  }

  /** For a value that a caller hands back. */
  tryOpen(sealed: string): string | undefined {
    return decrypt(Buffer.from(this.digest("sealing", ""), "hex"), sealed)?.toString();
  }

  /** Keyed, because a plain hash of a short value such as an account number can be searched for. */
  digest(purpose: Purpose, value: string): string {
    return createHmac("sha256", this.#openKey()).update(`${purpose}\n${value}`).digest("hex");
  }

  /** For a column with an index, whose size decides what an insert costs. 128 keyed bits do not collide. */
  shortDigest(purpose: Purpose, value: string): string {
    return this.digest(purpose, value).slice(0, 32);
  }

  /** Shaped as a UUID, which rails take both as a nonce and as an `Idempotency-Key`. */
  nonce(environment: Environment, idempotencyKey: string, lineNumber: number): string {
    const hex = this.digest("nonce", `${environment}\n${lineNumber}\n${idempotencyKey}`);
    return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*$/, "$1-$2-4$3-8$4-$5");
  }

  signingKey(): KeyObject {
    const seed = Buffer.from(this.digest("checkpoint", ""), "hex");
    return createPrivateKey({ key: Buffer.concat([ED25519_PKCS8_HEADER, seed]), format: "der", type: "pkcs8" });
  }

  #openKey(): KeyObject {
    if (!this.#key) throw new Error("The keyring is locked");
    return this.#key;
  }
}

function wrappingKey(secret: string): Buffer {
  return createHmac("sha256", secret).update("randgate keyring").digest();
}

function encrypt(key: Buffer, bytes: Buffer): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv("aes-256-gcm", key, iv);
  return Buffer.concat([iv, cipher.update(bytes), cipher.final(), cipher.getAuthTag()]).toString("base64");
}

/** Undefined if it was encrypted under another key. */
function decrypt(key: Buffer, encrypted: string): Buffer | undefined {
  const bytes = Buffer.from(encrypted, "base64");
  if (bytes.length < IV_BYTES + TAG_BYTES) return undefined;
  const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, IV_BYTES));
  decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
  try {
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}
