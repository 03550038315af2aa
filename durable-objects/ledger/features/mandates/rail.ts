import type { MandateChanges } from "../../../../core/vocabulary/mandate.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { MandateRail, RailMandate } from "../../../../providers/rails/contract/mandates.ts";
import type { Rail } from "../../../../providers/rails/contract/rail.ts";
import type { RailConnection } from "../../kernel/connect-rails.ts";
import { railWith } from "../../kernel/rails.ts";
import { noteOwnRecord, readOwnRecord } from "../../lifecycle/own-records.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { loadMandate } from "./store.ts";

/** What the kinds of the mandates toolset have in common. */
export const ON_MANDATE_RAIL = {
  chooseRail: (context: Lifecycle): RailConnection | Refusal => railWith(context, "mandates"),
  whyUnsupported: ({ mandates }: Rail): string | undefined => (mandates ? undefined : "It makes no mandates."),
};

export function mandatesOf({ mandates }: Rail): MandateRail {
  if (!mandates) throw new Error("The rail has no mandates");
  return mandates;
}

const NO_REASON = "The customer or their bank declined it, and no reason was given.";

/** Stitch shows only a mandate's latest amendment, which is known by what it changes. */
export function hasChanges({ amendment }: RailMandate, changes: MandateChanges): boolean {
  return Object.entries(changes).every(([name, value]) => Reflect.get(amendment?.changes ?? {}, name) === value);
}

/** Notes what has become of its latest amendment too. Hold the mandate's lock. */
export async function readMandate(context: Lifecycle, rail: Rail, mandateId: string): Promise<RailMandate | Refusal> {
  const read = await readOwnRecord(context, { rail: rail.name, type: "mandate", id: mandateId }, async () => {
    const got = await mandatesOf(rail).get(mandateId);
    if (!got.ok || got.value?.status !== "failed") return got;
    return { ...got, value: { ...got.value, detail: got.value.detail ?? NO_REASON } };
  });
  if (read instanceof Refusal || !read.amendment) return read;
  const { status } = read.amendment;
  const last = loadMandate(context, mandateId).amendments.at(-1);
  // A failure may be that of an earlier try, so a success still overrules it.
  if (last && last.record.status !== "granted" && status !== "pending" && hasChanges(read, last.changes))
    context.transact(() => noteOwnRecord(context, last.record, { status }));
  return read;
}
