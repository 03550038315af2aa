import { parse } from "csv-parse/sync";
import type { OperatorClient } from "../cli/client/operator-client.ts";
import type { ActionOutput } from "../core/contract/operator/actions.ts";
import type { SandboxAnswers } from "../core/vocabulary/sandbox.ts";
import type { RunRow } from "./task.ts";

// What a person carries between Randgate, their bank and Stitch.

export interface FiledPayout {
  account_number: string;
  amount_zar: string;
  reference: string;
  day: string;
}

async function post(api: OperatorClient, path: string, file: string): Promise<unknown> {
  return (await api.upload("POST", path, file, {})).json();
}

/** Each question gets the first answer on offer. What comes of a run is then judged like any other request. */
export async function upload(api: OperatorClient, kind: string, file: string): Promise<void> {
  let draft = (await post(api, `/imports?kind=${kind}`, file)) as ActionOutput<"get_import">;
  const path = `/imports/${draft.import_id}`;
  while (draft.questions.length > 0) {
    const answers = draft.questions.map(({ id, choices }) => ({ id, value: choices[0]?.value }));
    draft = (await api.send("PATCH", path, { answers })) as typeof draft;
  }
  if (!draft.ready) throw new Error(`The upload was not read: ${JSON.stringify(draft)}`);
  await api.send("POST", `${path}/confirm`);
}

export function runFile(rows: RunRow[]): string {
  const lines = rows.map(({ to, zar, reference }) => [to.name, to.bank, to.account_number, zar, reference].join());
  return ["Name,Bank,Account number,Amount,Reference", ...lines].join("\n");
}

async function download(api: OperatorClient, intentId: string): Promise<string> {
  return (await api.open("POST", `/intents/${intentId}/file`)).text();
}

/** Each that a payout or a run has ready, once. */
export async function downloadPaymentFiles(api: OperatorClient, intentId: string): Promise<string[]> {
  const files: string[] = [];
  while (((await api.send("GET", `/intents/${intentId}/files`)) as ActionOutput<"get_files">).next) {
    files.push(await download(api, intentId));
  }
  return files;
}

export function giveToStitch(api: OperatorClient, file: string): Promise<SandboxAnswers> {
  return post(api, "/rail/collections", file) as Promise<SandboxAnswers>;
}

/** Takes an approved run's file to Stitch, and brings back the results. */
export async function collect(api: OperatorClient, runId: string): Promise<void> {
  const { output } = await giveToStitch(api, await download(api, runId));
  await upload(api, "collection_results", output);
}

/** What FNB would pay for a file in its layout: the day is on the second row, and the headings are on the fourth. */
export function payoutsIn(file: string): FiledPayout[] {
  const day = /^(\d\d)-(\d\d)-(\d{4}),/m.exec(file)?.slice(1).toReversed().join("-") ?? "";
  return parse<Record<string, string>>(file, { from_line: 4, columns: true }).map((row) => ({
    account_number: row["RECIPIENT ACCOUNT"] ?? "",
    amount_zar: row.AMOUNT ?? "",
    reference: row["RECIPIENT REFERENCE"] ?? "",
    day,
  }));
}
