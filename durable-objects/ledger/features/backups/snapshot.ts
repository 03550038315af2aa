import type { Cell, Rows } from "../../../../core/deployment/backup.ts";
import type { UnderWay } from "./schema.ts";
import { fromCell, hasRowid, marks, quoted, type Table, tablesIn, toCell } from "./tables.ts";

// The Ledger goes on working while it is copied, for days if need be. Triggers list each row that changes meanwhile, and
// those rows are copied again at the end. The part that reaches the end of that list makes the copy exact, as of then.

const CHANGES = "_backup_changes";
const PART_LENGTH = 400_000;
const PART_ROWS = 1000;

/** In a table, after a key; or, past the last table, after a change. */
export interface Position {
  table: number;
  after?: Cell[];
  change: number;
}

export const START: Position = { table: 0, change: 0 };

export function stopListingChanges(sql: SqlStorage): void {
  const query = `select name from sqlite_master where type = 'trigger' and name glob '${CHANGES}*'`;
  for (const { name } of sql.exec<{ name: string }>(query).toArray()) sql.exec(`drop trigger ${quoted(name)}`);
  sql.exec(`drop table if exists ${CHANGES}`);
}

export function startListingChanges(sql: SqlStorage): UnderWay["lastRowids"] {
  stopListingChanges(sql);
  sql.exec(`create table ${CHANGES} (seq integer primary key, position integer not null, key text not null)`);
  const tables = tablesIn(sql);
  for (const [position, { name, key }] of tables.entries()) {
    const keyOf = (row: string): string => `json_array(${key.map((column) => `${row}.${quoted(column)}`).join()})`;
    const list = (row: string, when = "true"): string =>
      `insert into ${CHANGES} (position, key) select ${position}, ${keyOf(row)} where ${when};`;
    const bodies = {
      insert: list("new"),
      update: list("old", `${keyOf("old")} <> ${keyOf("new")}`) + list("new"),
      delete: list("old"),
    };
    for (const [event, body] of Object.entries(bodies))
      sql.exec(
        `create trigger ${quoted(`${CHANGES} ${name} ${event}`)} after ${event} on ${quoted(name)} begin ${body} end`,
      );
  }
  const lastRowid = ({ name }: Table): number =>
    sql.exec<{ last: number | null }>(`select max(rowid) as last from ${quoted(name)}`).one().last ?? 0;
  return Object.fromEntries(tables.filter(hasRowid).map((table) => [table.name, lastRowid(table)]));
}

/** One at a time, since a row may be large. */
function firstRow(sql: SqlStorage, table: Table, condition: string, values: Cell[]): Cell[] | undefined {
  const query = `select ${quoted(...table.columns)} from ${quoted(table.name)} where ${condition} order by ${quoted(...table.key)} limit 1`;
  return [...sql.exec(query, ...values.map(fromCell)).raw()][0]?.map(toCell);
}

function* rowsFrom(
  sql: SqlStorage,
  { lastRowids }: UnderWay,
  from: Position,
): Generator<{ table: Table; row: Cell[]; isGone: boolean; position: Position }> {
  const tables = tablesIn(sql);
  for (const [index, table] of [...tables.entries()].slice(from.table)) {
    // A later row is among the changes, and the chain would refuse it twice.
    const isOld = hasRowid(table) ? `rowid <= ${lastRowids[table.name] ?? 0}` : "true";
    for (let after = index === from.table ? from.after : undefined; ;) {
      const isNext = after ? `(${quoted(...table.key)}) > (${marks(after)})` : "true";
      const row = firstRow(sql, table, `${isOld} and ${isNext}`, after ?? []);
      if (!row) break;
      after = row.slice(0, table.key.length);
      yield { table, row, isGone: false, position: { table: index, after, change: 0 } };
    }
  }
  for (let { change } = from; ;) {
    const query = `select * from ${CHANGES} where seq > ? order by seq limit 1`;
    const [listed] = sql.exec<{ seq: number; position: number; key: string }>(query, change).toArray();
    const table = listed && tables[listed.position];
    if (!table) return;
    change = listed.seq;
    const key = JSON.parse(listed.key) as Cell[];
    const row = firstRow(sql, table, `(${quoted(...table.key)}) = (${marks(key)})`, key);
    yield { table, row: row ?? key, isGone: !row, position: { table: tables.length, change } };
  }
}

export function readPart(sql: SqlStorage, underWay: UnderWay, from: Position): { rows: Rows[]; next?: Position } {
  const rows: Rows[] = [];
  let [count, length] = [0, 0];
  for (const { table, row, isGone, position } of rowsFrom(sql, underWay, from)) {
    const last = rows.at(-1);
    if (last?.table === table.name && last.isGone === isGone) last.values.push(row);
    else rows.push({ table: table.name, columns: isGone ? table.key : table.columns, isGone, values: [row] });
    length += JSON.stringify(row).length;
    if (++count >= PART_ROWS || length >= PART_LENGTH) return { rows, next: position };
  }
  return { rows };
}

/** A row replaces any that stands in its way, which has then changed too and so comes again later. */
export function writeRows(sql: SqlStorage, all: Rows[]): void {
  const names = new Set(tablesIn(sql).map(({ name }) => name));
  for (const { table, columns, isGone, values } of all) {
    if (!names.has(table)) throw new Error("The backup has a table that its version does not");
    const query = isGone
      ? `delete from ${quoted(table)} where (${quoted(...columns)}) = (${marks(columns)})`
      : `insert or replace into ${quoted(table)} (${quoted(...columns)}) values (${marks(columns)})`;
    for (const row of values) sql.exec(query, ...row.map(fromCell));
  }
}
