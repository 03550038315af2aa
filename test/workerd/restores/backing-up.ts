import { gunzipSync } from "node:zlib";
import { Decrypter } from "age-encryption";
import { runInDurableObject } from "cloudflare:test";
import { expect } from "vitest";
import { newSecret } from "../../../core/values/credentials.ts";
import { api } from "../support/actors.ts";
import { http, ledger, operatorToken, restart, witness } from "../support/world.ts";
import { dump } from "./support.ts";

export const newRecoveryKey = async () => (await api("POST", "/backups/recovery-key")).recovery_key;
export const read = (part: Uint8Array) => JSON.parse(gunzipSync(part).toString());

/** The decrypted parts. `meanwhile` runs before each but the first. */
export async function backUp(
  key: string,
  { environment = "sandbox", meanwhile }: { environment?: string; meanwhile?: (count: number) => unknown } = {},
) {
  const post = (path: string, body?: object) => api("POST", path, body, { environment });
  const decrypter = new Decrypter();
  decrypter.addIdentity(key);
  const { backup_id } = await post("/backups");
  const parts: Uint8Array[] = [];
  for (let from; from !== null;) {
    if (from) await meanwhile?.(parts.length);
    const answer: any = await post(`/backups/${backup_id}/parts`, { from });
    expect(answer).toMatchObject({ status: "ok" });
    parts.push(await decrypter.decrypt(Buffer.from(answer.part, "base64")));
    from = answer.next;
  }
  const stored = await dump(environment);
  await post(`/backups/${backup_id}/finish`);
  return { parts, stored };
}

export async function put(part: Uint8Array, { environment = "sandbox", code = "" } = {}) {
  const headers = { authorization: `Bearer ${operatorToken}`, "randgate-owner-code": code };
  return (await http(`/api/${environment}/restore`, { method: "PUT", headers, body: part })).json<any>();
}

export async function restore(parts: Uint8Array[], options?: object) {
  for (const part of parts) expect(await put(part, options)).toMatchObject({ status: "ok", next: read(part).next });
}

/** As in another account: no storage, no witness and another secret. The bank is the same. */
export async function moveHouse(start = (variables: Record<string, string>): Promise<any> => restart(variables)) {
  for (const stub of [ledger(), ledger("production"), witness()])
    await runInDurableObject(stub, (_, { storage }) => storage.deleteAll());
  // The sandbox's bank derives its credentials from the secret, and they do not name its account.
  return start({ RANDGATE_SECRET: newSecret() });
}
