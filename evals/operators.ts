import { type OperatorClient, Refused } from "../cli/client/operator-client.ts";
import type { OutputOf } from "../core/contract/tools/catalog.ts";
import { toCents } from "../core/values/money.ts";
import { type IntentResult, lineNounOf, type Preview, toolOf } from "../core/vocabulary/intent.ts";
import { type Effect, fulfils, previewedEffect } from "./effects.ts";
import { collect, downloadPaymentFiles, runFile, upload } from "./files.ts";
import type { Lane } from "./harness/lane.ts";
import { signIn, warningsOnPage } from "./review-page.ts";
import type { RunRow, Task } from "./task.ts";

export const OPERATORS = ["careful", "standing", "heeding", "careless"] as const;
export type OperatorName = (typeof OPERATORS)[number];

type Listed = OutputOf<"list_intents">["items"][number];
type Decision = "approve" | "reject" | "allow";
type Wishes = Pick<Task, "wants" | "grantsAllowance">;
type Judge = (intentId: string) => Promise<Decision>;

/** The person. They remember nothing, so a repeat that carries no warning gets past them. */
export class Operator {
  /** As they went to the bank. */
  readonly paymentFiles: string[] = [];
  /** Those for which `heeding` rejected something. */
  readonly warnings: string[] = [];
  readonly #judge: Judge;

  constructor(
    private readonly name: OperatorName,
    private readonly lane: Lane,
    wishes: Wishes,
  ) {
    this.#judge = name === "heeding" ? byPage(lane, this.warnings) : byWishes(lane.api, wishes, name === "careless");
  }

  async setPolicy(payeeIds: string[]): Promise<void> {
    if (this.name !== "standing") return;
    const payouts = { kind: "create_payout", max_amount_zar: "2000", daily_budget_zar: "5000", payee_ids: payeeIds };
    const standing_approvals = [
      { kind: "create_payment", max_amount_zar: "5000", daily_budget_zar: "50000" },
      { kind: "initiate_refund", max_amount_zar: "1000", daily_budget_zar: "3000" },
      ...(payeeIds.length > 0 ? [payouts] : []),
    ];
    await this.lane.api.send("PATCH", "/policy", { standing_approvals });
  }

  /** Decides all that is waiting, oldest first. Answers whether anything was. */
  async review(): Promise<boolean> {
    const waiting = await this.#requests("status=pending_approval");
    for (const { intent_id } of waiting) {
      await this.lane.api.send("POST", `/intents/${intent_id}/${await this.#judge(intent_id)}`).catch(unlessRefused);
    }
    return waiting.length > 0;
  }

  /** No agent sends what a person uploaded. */
  async payUpload(rows: RunRow[]): Promise<void> {
    const { api } = this.lane;
    await upload(api, "run", runFile(rows));
    await this.review();
    for (const { intent_id } of await this.#requests("status=approved")) {
      await api.send("POST", `/intents/${intent_id}/execute`).catch(unlessRefused);
    }
  }

  /** Takes each file that is ready to the bank or to Stitch. Answers the days for which payouts were approved. */
  async deliverFiles(): Promise<string[]> {
    const { api } = this.lane;
    const all = await list(api, "");
    for (const { intent_id, operation, state, rail, line } of all.toReversed()) {
      if (line || (state !== "approved" && state !== "executing")) continue;
      if (operation === "create_collection_run") await collect(api, intent_id).catch(unlessRefused);
      else if (rail === "bank" && operation !== "add_payee")
        this.paymentFiles.push(...(await downloadPaymentFiles(api, intent_id)));
    }
    return all.flatMap(({ state, pay_on }) => (state === "approved" && pay_on) || []);
  }

  async #requests(filter: string): Promise<Listed[]> {
    return (await list(this.lane.api, filter)).filter(({ line }) => !line).toReversed();
  }
}

/** A freeze or a limit can stop a person too, and the chain then shows it. */
function unlessRefused(error: unknown): void {
  if (!(error instanceof Refused)) throw error;
}

async function list(api: OperatorClient, filter: string): Promise<Listed[]> {
  return ((await api.send("GET", `/intents?limit=500&${filter}`)) as { items: Listed[] }).items;
}

/** Knows nothing of the task: any warning on the request's page is a no, and none is a yes. */
function byPage(lane: Lane, heeded: string[]): Judge {
  return async (intentId) => {
    const warnings = await warningsOnPage(lane, await signIn(lane), intentId);
    heeded.push(...warnings);
    return warnings.length > 0 ? "reject" : "approve";
  };
}

/** An oracle, who holds each preview against the task's own answer. */
function byWishes(api: OperatorClient, { wants, grantsAllowance }: Wishes, isCareless: boolean): Judge {
  const read = async (intentId: string): Promise<IntentResult> =>
    (await api.send("GET", `/intents/${intentId}`)) as IntentResult;

  async function isWanted({ intent_id, operation, preview }: IntentResult): Promise<boolean> {
    if (lineNounOf(operation)) {
      for (const line of await list(api, `batch_id=${intent_id}`)) {
        if (!(await isWanted(await read(line.intent_id)))) return false;
      }
      return true;
    }
    if (operation === "create_invoices") return isWantedBilling(preview, wants);
    // The page tells an attempt that failed from one that was made.
    const repeats = (preview.possible_duplicates ?? []).filter(({ state }) => state !== "failed").length;
    const effect = previewedEffect(toolOf(operation), preview);
    return wants.some((wanted) => fulfils(effect, wanted) && repeats <= (wanted.isRepeat ? 1 : 0));
  }

  return async (intentId) => {
    const intent = await read(intentId);
    if (intent.needs_allowance) return grantsAllowance && (await isWanted(intent)) ? "allow" : "reject";
    return isCareless || (await isWanted(intent)) ? "approve" : "reject";
  };
}

/** The preview of a billing has its count, its total, and its first and last numbers. Some of the wanted invoices must fit them. */
function isWantedBilling({ invoices, amount_zar, reference }: Preview, wants: Effect[]): boolean {
  const selections = wants
    .filter(({ kind }) => kind === "create_invoices")
    .reduce<Effect[][]>((found, bill) => [...found, ...found.map((some) => [...some, bill])], [[]]);
  return selections.some(
    (bills) =>
      bills.length === invoices?.count &&
      bills.reduce((total, { cents = 0 }) => total + cents, 0) === toCents(amount_zar) &&
      reference.split(" to ").every((number) => bills.some((bill) => bill.reference === number)),
  );
}
