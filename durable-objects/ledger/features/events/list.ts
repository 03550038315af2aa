import type { InputOf, OutputOf } from "../../../../core/contract/tools/catalog.ts";
import type { Event } from "../../../../core/vocabulary/event.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { fillPage } from "../../kernel/paging.ts";
import type { Caller, Kernel } from "../../kernel/services.ts";
import { kindsVisibleTo } from "../../lifecycle/store.ts";
import { EVENT_SOURCES, eventIdOf, eventOf, seqOf } from "./events.ts";
import { entryAt, readAfter } from "./outbox.ts";

const PAGE_SIZE = 100;

/** The books are about money. A request, a mandate or a collection also needs the toolset that proposes it. */
function isFor(caller: Caller, { type, data }: Event): boolean {
  if (!/^(?:intent|mandate|collection)\./.test(type)) return true;
  return kindsVisibleTo(caller).some((kind) => kind === data.operation);
}

export function listEvents(
  context: Kernel,
  caller: Caller,
  { after }: InputOf<"list_events">,
): OutputOf<"list_events"> | Refusal {
  const idAt = (seq: number): string | undefined => {
    const entry = entryAt(context, seq);
    return entry && eventIdOf(entry);
  };
  if (after !== undefined && idAt(seqOf(after)) !== after) {
    const message = "There is no such event here. Start again without after, and pass over the ids that you have.";
    return new Refusal("NOT_FOUND", message, { field: "after" });
  }
  const { found, afterSeq, hasMore } = readAfter(context, after === undefined ? 0 : seqOf(after), {
    types: EVENT_SOURCES,
    most: PAGE_SIZE,
    pick(entry) {
      const event = eventOf(context, entry);
      return event && isFor(caller, event) ? event : undefined;
    },
  });
  const { items, continueAfter } = fillPage(found, PAGE_SIZE, (event) => event);
  return { items, next_after: continueAfter?.id ?? idAt(afterSeq) ?? "", has_more: hasMore || !!continueAfter };
}
