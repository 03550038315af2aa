import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { RailConnection } from "../../kernel/connect-rails.ts";
import { noRails, railNamed } from "../../kernel/rails.ts";
import type { Kernel } from "../../kernel/services.ts";
import { recordsUnder } from "../../records/store.ts";

type Services = Pick<Kernel, "environment" | "db" | "cache" | "keyring" | "rails">;

export function noSuchPayment(): Refusal {
  return new Refusal("NOT_FOUND", "The rail has no such payment.", { field: "payment_id" });
}

/** The rail on record, or for a payment made outside Randgate the one that knows its id. */
export async function railOfPayment(context: Services, paymentId: string): Promise<RailConnection | Refusal> {
  const [record] = recordsUnder(context, { id: paymentId });
  if (record) return record.rail === "bank" ? noSuchPayment() : railNamed(context, record.rail);
  if (context.rails.size === 0) return noRails();

  const candidates = [...context.rails.values()].filter(
    (each) => each instanceof Refusal || each.rail.listPayments !== undefined,
  );
  if (candidates.length <= 1) return candidates[0] ?? noSuchPayment();
  const answers = await Promise.all(
    candidates.map(async (connection) => {
      if (connection instanceof Refusal) return connection;
      const read = await connection.rail.getPayment(paymentId);
      return read.ok ? read.value && connection : new Refusal("RAIL_UNAVAILABLE", read.message);
    }),
  );
  // A rail that could not be asked may be the one that has it.
  return answers.find((answer) => answer && !(answer instanceof Refusal)) ?? answers.find(Boolean) ?? noSuchPayment();
}
