import { expect } from "vitest";
import { MINUTE_MS } from "../../../core/values/calendar.ts";
import { MEMBER_HEADINGS, memberRow } from "../../members.ts";
import { upload } from "../invoices/support.ts";
import { download } from "../paying/support.ts";
import { type Agent, api, approved, newAgent, rail } from "../support/actors.ts";
import { confirm, send } from "../support/imports.ts";
import { advance, http, operatorToken } from "../support/world.ts";

export const DUE = "2080-03-25";

export const membersFile = (...rows: unknown[][]) => [MEMBER_HEADINGS, ...rows].map((row) => row.join()).join("\n");

export async function authoriseAll() {
  await api("POST", "/rail/mandates");
  await advance(MINUTE_MS);
}

/** Members who pay R450 on the 25th. It is Tuesday 12 March 2080. */
export async function gym(count = 3): Promise<{ agent: Agent; ids: string[] }> {
  const agent = await newAgent({ toolsets: ["mandates", "books", "audit"] });
  const rows = Array.from({ length: count }, (_, index) => memberRow(index + 1));
  await send((await confirm(await upload("mandates", membersFile(...rows)))).intent_id);
  await authoriseAll();
  const { items } = await agent.call("list_mandates");
  return { agent, ids: items.map(({ mandate_id }: any) => mandate_id).toReversed() };
}

export const run = (agent: Agent, collection_date = DUE, more: object = {}) =>
  agent.call("create_collection_run", { idempotency_key: crypto.randomUUID(), collection_date, ...more });

export const amend = (agent: Agent, mandate_id: string, changes: object) =>
  agent.call("amend_mandate", { idempotency_key: crypto.randomUUID(), mandate_id, ...changes });

export async function filed(proposal: Promise<any>) {
  const id = await approved(proposal);
  const { text } = await download(id);
  const rows: string[][] = text
    .split("\n")
    .filter((row: string) => row.startsWith("D,"))
    .map((row: string) => row.split(","));
  const lines = rows.map(([, nonce, mandate, contract, amount, code, date, tracking]) => ({
    nonce,
    mandate,
    contract,
    amount,
    code,
    date,
    tracking,
  }));
  return { id, text, lines };
}

export async function toStitch(body: string): Promise<{ reply: string; output: string }> {
  const headers = { authorization: `Bearer ${operatorToken}` };
  return (await http("/api/sandbox/rail/collections", { method: "POST", headers, body })).json<any>();
}

export async function addResults(...files: string[]) {
  let result;
  for (const file of files) {
    result = await confirm(await upload("collection_results", file));
    expect(result).toMatchObject({ status: "ok" });
  }
  return result;
}

/** An OUTPUT, from each line with its status and reason. */
export const output = (...rows: [line: any, status: string, reason?: string, settlement?: string][]) =>
  [
    "RECORD_TYPE,EXTERNAL_COLLECTION_REFERENCE,VALUE,COLLECTION_STATUS,COLLECTION_REASON,SETTLEMENT_REFERENCE",
    ...rows.map(([{ code, amount }, ...rest]) => ["D", code, amount, ...rest].join()),
  ].join("\n");

/** The oldest first. */
export const outcomes = async (agent: Agent, filter: object = {}) =>
  (await agent.call("list_collections", filter)).items.map(({ outcome }: any) => outcome).toReversed();

export const collected = async () =>
  (await rail()).collections.filter(({ state }: any) => state === "success").map(({ reference }: any) => reference);

export const moneyIn = async (agent: Agent) =>
  (await agent.call("summarise_money", { from: "2080-03-01", to: "2080-12-31" })).money_in_zar;
