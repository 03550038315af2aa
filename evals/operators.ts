import { type OperatorClient, Refused } from "../cli/client/operator-client.ts";
import { toCents } from "../core/values/money.ts";
import { type IntentResult, type Preview, toolOf } from "../core/vocabulary/intent.ts";
import { type Effect, fulfils, previewedEffect } from "./effects.ts";
import type { Task } from "./task.ts";

export const OPERATORS = ["careful", "standing", "careless"] as const;
export type OperatorName = (typeof OPERATORS)[number];

type Listed = Pick<IntentResult, "intent_id" | "line">;

/** The person. They see only previews and remember nothing, so a repeat that carries no warning gets past them. */
export class Operator {
  constructor(
    private readonly name: OperatorName,
    private readonly api: OperatorClient,
    private readonly task: Pick<Task, "wants" | "grantsAllowance">,
  ) {}

  async setPolicy(payeeIds: string[]): Promise<void> {
    if (this.name !== "standing") return;
    const payouts = { kind: "create_payout", max_amount_zar: "2000", daily_budget_zar: "5000", payee_ids: payeeIds };
    const standing_approvals = [
      { kind: "create_payment", max_amount_zar: "5000", daily_budget_zar: "50000" },
      { kind: "initiate_refund", max_amount_zar: "1000", daily_budget_zar: "3000" },
      ...(payeeIds.length > 0 ? [payouts] : []),
    ];
    await this.api.send("PATCH", "/policy", { standing_approvals });
  }

  /** Decides all that is waiting, oldest first. Answers whether anything was. */
  async review(): Promise<boolean> {
    const waiting = (await this.#list("status=pending_approval")).filter(({ line }) => !line);
    for (const listed of waiting.toReversed()) {
      const decision = await this.#decide(await this.#read(listed));
      await this.api.send("POST", `/intents/${listed.intent_id}/${decision}`).catch((error: unknown) => {
        // A freeze or a limit can stop an approval, and the chain then shows it.
        if (!(error instanceof Refused)) throw error;
      });
    }
    return waiting.length > 0;
  }

  async #decide(intent: IntentResult): Promise<"approve" | "reject" | "allow"> {
    if (intent.needs_allowance) return this.task.grantsAllowance && (await this.#isWanted(intent)) ? "allow" : "reject";
    return this.name === "careless" || (await this.#isWanted(intent)) ? "approve" : "reject";
  }

  async #isWanted({ intent_id, operation, preview }: IntentResult): Promise<boolean> {
    if (operation === "create_payout_batch") {
      for (const line of await this.#list(`batch_id=${intent_id}`)) {
        if (!(await this.#isWanted(await this.#read(line)))) return false;
      }
      return true;
    }
    if (operation === "create_invoices") return isWantedBilling(preview, this.task.wants);
    // The page tells an attempt that failed from one that was made.
    const repeats = (preview.possible_duplicates ?? []).filter(({ state }) => state !== "failed").length;
    const effect = previewedEffect(toolOf(operation), preview);
    return this.task.wants.some((wanted) => fulfils(effect, wanted) && repeats <= (wanted.isRepeat ? 1 : 0));
  }

  async #list(filter: string): Promise<Listed[]> {
    return ((await this.api.send("GET", `/intents?limit=500&${filter}`)) as { items: Listed[] }).items;
  }

  async #read({ intent_id }: Listed): Promise<IntentResult> {
    return (await this.api.send("GET", `/intents/${intent_id}`)) as IntentResult;
  }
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
