// Bundled in place of `node:crypto` for the product. Hashes, ciphers and signatures stay real.
export * from "node:crypto";

export function randomBytes(length: number) {
  return crypto.getRandomValues(Buffer.alloc(length));
}

export function randomInt(below: number) {
  return Math.floor(Math.random() * below);
}
