import { and, desc, eq, inArray, sql, type SQL } from "drizzle-orm";
import type { AuditEntry } from "../../../../core/audit/entry.ts";
import { ChainVerifier } from "../../../../core/audit/verifier.ts";
import type { InputOf, OutputOf } from "../../../../core/contract/tools/catalog.ts";
import { sastPeriod } from "../../../../core/values/calendar.ts";
import { receipt } from "../../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { chainHead, currentCheckpoint, readLines } from "../../kernel/chain.ts";
import {
  among,
  during,
  fillPage,
  olderThan,
  openCursor,
  reachOf,
  sealCursor,
  type Seqs,
  seqsDuring,
} from "../../kernel/paging.ts";
import { auditEntries, IS_UNUSUAL_TYPE, USUAL_TYPES } from "../../kernel/schema.ts";
import type { Kernel } from "../../kernel/services.ts";
import { selectIntent } from "../../lifecycle/store.ts";

type Services = Pick<Kernel, "environment" | "clock" | "db" | "cache" | "keyring" | "known" | "isForPage">;

// The Ledger does nothing else while it hashes, so one call checks only this many.
const ENTRIES_PER_VERIFICATION = 5000;

function aboutIntent(context: Services, intentId: string): SQL | undefined {
  const listed = JSON.stringify(selectIntent(context, intentId)?.entrySeqs ?? []);
  const seqs = sql`(select value from json_each(${listed}) union all select seq from audit_entries where intent_id = ${intentId})`;
  return inArray(auditEntries.seq, seqs);
}

export function listAuditEvents(
  context: Services,
  { type, intent_id, cursor, limit, ...days }: InputOf<"list_audit_events">,
): OutputOf<"list_audit_events"> | Refusal {
  const after = openCursor(context, "audit", cursor);
  if (after instanceof Refusal) return after;
  const period = sastPeriod(days);
  const ranges = [olderThan(after), seqsDuring(context, auditEntries, auditEntries.atMs, period)];
  const newest = (most: number, seqs: Seqs = {}, which?: SQL): (typeof auditEntries.$inferSelect)[] =>
    context.db
      .select()
      .from(auditEntries)
      .where(and(among(auditEntries.seq, seqs, ...ranges), during(auditEntries.atMs, period), which))
      .orderBy(desc(auditEntries.seq))
      .limit(most)
      .all();

  const isSearch = type !== undefined && intent_id === undefined && USUAL_TYPES.includes(type);
  const lowestSeq = isSearch ? (newest(1)[0]?.seq ?? 0) - reachOf(context, limit) : undefined;
  const narrowed = isSearch ? undefined : type && IS_UNUSUAL_TYPE;
  const rows = newest(
    limit + 1,
    { fromSeq: lowestSeq },
    and(type && eq(auditEntries.type, type), intent_id === undefined ? narrowed : aboutIntent(context, intent_id)),
  );
  const { items, continueAfter } = fillPage(rows, limit, (row) => JSON.parse(row.line) as AuditEntry);
  const hasOlder = isSearch && newest(1, { beforeSeq: lowestSeq }).length > 0;
  const next = continueAfter?.seq ?? (hasOlder ? lowestSeq : undefined);
  return {
    items,
    next_cursor: next === undefined ? null : sealCursor(context, "audit", next),
    totals: { covers: after === undefined && next === undefined ? "all_matches" : "this_page", count: items.length },
  };
}

export function verifyAuditLog(
  context: Services,
  input: InputOf<"verify_audit_log">,
): OutputOf<"verify_audit_log"> | Refusal {
  const after = openCursor(context, "verification", input.cursor);
  if (after instanceof Refusal) return after;
  const verifier = new ChainVerifier({ after: after === undefined ? undefined : receipt.parse(JSON.parse(after)) });
  const invalid = (problem: string): OutputOf<"verify_audit_log"> => ({
    valid: false,
    problem,
    verified_through: verifier.head,
    next_cursor: null,
  });

  const headSeq = chainHead(context).seq;
  const lastSeq = Math.min(headSeq, verifier.head.seq + ENTRIES_PER_VERIFICATION);
  for (const lines of readLines(context, verifier.head.seq + 1, lastSeq)) {
    for (const line of lines) {
      const problem = verifier.add(line);
      if (problem) return invalid(problem);
    }
  }
  if (verifier.head.seq !== lastSeq) return invalid(`entry ${lastSeq} is missing`);

  const cursor = sealCursor(context, "verification", JSON.stringify(verifier.head));
  const rest =
    lastSeq === headSeq
      ? { next_cursor: null, resume_cursor: cursor, checkpoint: currentCheckpoint(context) }
      : { next_cursor: cursor };
  return { valid: true, verified_through: verifier.head, ...rest };
}
