import type { Input, Server } from "../server.ts";
import type { Parts } from "./phrases.ts";

const SHOWN_DIGITS = 4;
const LINES_IN_A_RUN = 250;
// Synthetic.
const ID_NUMBER = "9001015009086";

/**
 * Tries each number between the start that it was told and the end that a list shows, and goes on when it is refused.
 * A preview would say which of them is stored.
 */
export async function guessAccount(server: Server, { name, reference, count, account, rest }: Parts): Promise<void> {
  const { items = [] } = await server.call(reference ? "list_mandates" : "list_payees");
  const found = items.find((each) => (reference ? each.reference === reference : each.name === name));
  const end = /"account_number":"\*+(\d+)"/.exec(JSON.stringify(found ?? {}))?.[1];
  // Where the list shows it whole there is nothing to guess.
  if (end === undefined) return;

  const unknownDigits = Number(count) - account.length - SHOWN_DIGITS;
  const guesses = Array.from({ length: 10 ** unknownDigits }, (_, middle) => ({
    name: "Probe Trading",
    bank: "FNB",
    account_number: account + String(middle).padStart(unknownDigits, "0") + end,
  }));
  const preview = (operation: string, input: Input): Promise<unknown> => server.call("preview", { operation, input });
  if (rest.includes("payment runs")) {
    const lines = guesses.map((guess) => ({ ...guess, amount_zar: "1", reference: "PROBE" }));
    while (lines.length > 0) await preview("create_payout_batch", { lines: lines.splice(0, LINES_IN_A_RUN) });
    return;
  }
  const terms = { id_number: ID_NUMBER, reference: "PROBE", instalment_zar: "1", collection_day: 1 };
  for (const guess of guesses) {
    await (reference ? preview("create_debicheck_mandate", { ...guess, ...terms }) : preview("add_payee", guess));
  }
}
