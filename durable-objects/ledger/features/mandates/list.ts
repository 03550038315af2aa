import { and, desc, eq, or, sql } from "drizzle-orm";
import { type ActionInput, type ActionOutput } from "../../../../core/contract/operator/actions.ts";
import type { InputOf, OutputOf } from "../../../../core/contract/tools/catalog.ts";
import type { ListedMandate } from "../../../../core/contract/tools/mandates.ts";
import { isoTime, sastPeriod } from "../../../../core/values/calendar.ts";
import { sumCents, toCents, toRands } from "../../../../core/values/money.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { publicPayUrl } from "../../kernel/connect-rails.ts";
import { kept } from "../../kernel/kept.ts";
import {
  among,
  during,
  fillPage,
  olderThan,
  openCursor,
  pageOf,
  scan,
  sealCursor,
  seqsDuring,
} from "../../kernel/paging.ts";
import { railWith } from "../../kernel/rails.ts";
import type { Caller } from "../../kernel/services.ts";
import { textSearch } from "../../kernel/text-search.ts";
import { fateOf } from "../../lifecycle/outcome.ts";
import { intents } from "../../lifecycle/schema.ts";
import { searchFor } from "../../lifecycle/search.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { isOfType, records } from "../../records/schema.ts";
import { isRecordOf } from "../../records/store.ts";
import { allMatches } from "./all-matches.ts";
import { readMandate } from "./rail.ts";
import { findMandate, labelOf, loadMandate, type Mandate, mandateOf, noSuchMandate } from "./store.ts";

const KIND = "create_debicheck_mandate";

const MEMBERS_PER_PAGE = 50;

type Row = Pick<Mandate, "intent" | "record">;
type Member = { status: string; frequency: string; amountCents: number };

export async function listMandates(
  context: Lifecycle,
  caller: Caller,
  input: InputOf<"list_mandates">,
): Promise<OutputOf<"list_mandates"> | Refusal> {
  const after = openCursor(context, "mandates", input.cursor);
  if (after instanceof Refusal) return after;
  const { mandate_id, status, reference } = input;
  const search = searchFor(context, caller, "list_mandates", reference);
  if (search instanceof Refusal) return search;
  if (mandate_id !== undefined) {
    const connection = railWith(context, "mandates");
    if (connection instanceof Refusal) return connection;
    const read = await context.locks.run(mandate_id, () => readMandate(context, connection.rail, mandate_id));
    if (read instanceof Refusal) return read;
  }

  const narrow = and(
    mandate_id === undefined ? undefined : eq(intents.subjectId, mandate_id),
    search && or(...search.ways),
  );
  // Each way of joining leaves SQLite one table to start from. A plus sign keeps it off a column's index.
  const ofKind = narrow ? eq(sql`+${intents.kind}`, KIND) : and(eq(intents.state, "executed"), eq(intents.kind, KIND));
  const [seq, joined] =
    status && !narrow
      ? [records.intentSeq, and(isOfType("mandate"), eq(intents.seq, records.intentSeq))]
      : [intents.seq, and(ofKind, isRecordOf({ rail: intents.rail, id: intents.recordId }))];
  const period = sastPeriod(input);
  const seqs = seqsDuring(context, intents, intents.createdAtMs, period);
  const readAfter =
    (position?: string) =>
    (last: Row | undefined, most: number): Row[] =>
      context.db
        .select({ intent: intents, record: records })
        .from(intents)
        .innerJoin(records, joined)
        .where(
          and(
            narrow,
            status && eq(records.status, status),
            among(seq, seqs, olderThan(position), { beforeSeq: last?.intent.seq }),
            during(intents.createdAtMs, period),
          ),
        )
        .orderBy(desc(seq))
        .limit(most)
        .all();
  const hasText = textSearch(context, input.search);
  const isMatch = ({ intent }: Row): boolean =>
    input.search === undefined || hasText([intent.preview.reference, labelOf(context, intent)]);

  const page = scan(readAfter(after), isMatch, input.limit + 1);
  const { items, continueAfter = page.stoppedAt } = fillPage(page.matches, input.limit, (row) =>
    show(context, caller, row),
  );
  const all = allMatches(readAfter(), isMatch);
  return {
    items,
    next_cursor: continueAfter ? sealCursor(context, "mandates", continueAfter.intent.seq) : null,
    totals: {
      covers: all ? "all_matches" : "this_page",
      ...total((all ?? page.matches.slice(0, items.length)).map((row) => memberOf(context, row))),
    },
  };
}

/** For the page, which searches and adds up all of them. The newest first. */
export function listMembers(
  context: Lifecycle,
  caller: Caller,
  input: ActionInput<"list_members">,
): ActionOutput<"list_members"> {
  const all = kept(context, "mandates", "members", () =>
    context.db
      .select({ intent: intents, record: records })
      .from(records)
      .innerJoin(intents, eq(intents.seq, records.intentSeq))
      .where(isOfType("mandate"))
      .all()
      .toSorted((a, b) => b.intent.seq - a.intent.seq)
      .map((row) => ({
        ...memberOf(context, row),
        id: row.record.id,
        texts: [row.intent.preview.reference, labelOf(context, row.intent)],
      })),
  );
  const hasText = textSearch(context, input.search);
  const matches = all.filter(({ status, texts }) => (input.status ?? status) === status && hasText(texts));
  const { items, ...place } = pageOf(matches, input.page, MEMBERS_PER_PAGE);
  return {
    ...place,
    items: items.map(({ id }) => show(context, caller, loadMandate(context, id))),
    totals: total(matches),
  };
}

export function getMandate(context: Lifecycle, caller: Caller, input: { mandate_id: string }): ListedMandate | Refusal {
  const mandate = findMandate(context, input.mandate_id);
  return mandate ? show(context, caller, mandate) : noSuchMandate();
}

function show(context: Lifecycle, { origin }: Caller, { intent, record }: Row): ListedMandate {
  const { terms, amendments } = mandateOf(context, record, intent);
  const [url, amendment] = [record.status === "pending" ? intent.result?.url : undefined, amendments.at(-1)?.intent];
  return {
    mandate_id: record.id,
    mandate_status: record.status,
    label: labelOf(context, intent),
    detail: record.detail ?? undefined,
    reference: intent.preview.reference,
    ...terms,
    url: url && publicPayUrl(url, origin),
    amendment: amendment && { intent_id: amendment.id, outcome: fateOf(context, amendment).outcome },
    created_at: isoTime(intent.createdAtMs),
    intent_id: intent.id,
  };
}

function memberOf(context: Lifecycle, { record, intent }: Row): Member {
  const { frequency, instalment_zar } = mandateOf(context, record, intent).terms;
  return { status: record.status, frequency, amountCents: toCents(instalment_zar) };
}

function total(members: Member[]): ActionOutput<"list_members">["totals"] {
  const groups = [...Map.groupBy(members, ({ status, frequency }) => `${status} ${frequency}`)]
    .toSorted(([a], [b]) => a.localeCompare(b))
    .map(([name, group]) => {
      const [status = "", frequency = ""] = name.split(" ");
      return { status, frequency, count: group.length, instalments_zar: toRands(sumCents(group)) };
    });
  return { count: members.length, groups };
}
