import { abortAllDurableObjects, runInDurableObject } from "cloudflare:test";
import { expect, vi } from "vitest";
import { MINUTE_MS } from "../../../core/values/calendar.ts";
import { Witness } from "../../../durable-objects/witness/witness.ts";
import { type Agent, api, rpc } from "../support/actors.ts";
import { advance, ledger } from "../support/world.ts";

/** Every table as it is, read without the product's help. */
export function dump(environment = "sandbox") {
  return runInDurableObject(ledger(environment), async (_, { storage }) => {
    const schema = storage.sql
      .exec<any>("select * from sqlite_master where sql is not null and name not glob '_cf_*'")
      .toArray();
    const tables = schema.filter(({ type }) => type === "table");
    const rows = Object.fromEntries(
      tables.map(({ name }) => [name, storage.sql.exec(`select * from "${name}"`).toArray()]),
    );
    return { schema, rows, alarm: await storage.getAlarm() };
  });
}

/** Gives what puts the storage back to this moment. Local workerd has no point-in-time recovery of its own. */
export async function bookmark(environment = "sandbox") {
  const { schema, rows, alarm } = await dump(environment);
  return async () => {
    await runInDurableObject(ledger(environment), async (_, { storage }) => {
      await storage.deleteAll();
      for (const { type, name, sql } of schema.toSorted(
        (a, b) => Number(b.type === "table") - Number(a.type === "table"),
      )) {
        storage.sql.exec(sql);
        for (const row of type === "table" ? rows[name] : []) {
          const values = Object.values(row);
          storage.sql.exec(`insert into "${name}" values (${values.map(() => "?").join()})`, ...values);
        }
      }
      if (alarm !== null) await storage.setAlarm(alarm);
    });
    await abortAllDurableObjects();
  };
}

/** Until it is restored, the witness fails whenever this says so. */
export function silenceWitness(when = (_note?: object) => true) {
  const tell: any = Reflect.get(Witness.prototype, "tell");
  return vi.spyOn(Witness.prototype, "tell").mockImplementation(function (this: Witness, ledgerId, note) {
    return when(note) ? Promise.reject(new Error("Synthetic outage")) : tell.call(this, ledgerId, note);
  });
}

export const lastRestore = async (environment?: string) =>
  (await api("GET", "/restore", undefined, { environment })).restore;
export const statusOfKey = async ({ key }: Agent) =>
  (await rpc(key, { jsonrpc: "2.0", id: 1, method: "tools/list" })).status;
export const unfreeze = () => api("PATCH", "/policy", { frozen: false });
export const isFrozen = async (environment?: string) =>
  (await api("GET", "/policy", undefined, { environment })).frozen;

export async function levelAndUnfreeze() {
  expect(await isFrozen()).toBe(true);
  await advance(MINUTE_MS);
  expect(await unfreeze()).toMatchObject({ frozen: false });
}
