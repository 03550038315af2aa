import type { Cell } from "../../../../core/deployment/backup.ts";

// A backup knows no table by name, so that a new one cannot be left out of it.

export interface Table {
  name: string;
  /** The rowid, unless the table has none. */
  key: string[];
  /** The key's, and then the rest. */
  columns: string[];
}

export function quoted(...names: string[]): string {
  return names.map((name) => `"${name.replaceAll('"', '""')}"`).join(", ");
}

export function marks(values: unknown[]): string {
  return values.map(() => "?").join(", ");
}

export function hasRowid({ key }: Table): boolean {
  return key[0] === "rowid";
}

/** The platform's own tables begin with an underscore, and so does the list of changes. */
export function tablesIn(sql: SqlStorage): Table[] {
  const listed = sql.exec<{ name: string; type: string; wr: number }>("pragma table_list").toArray();
  return listed
    .filter(({ name, type }) => type === "table" && !/^(?:_|sqlite_)/.test(name))
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, wr: isWithoutRowid }) => {
      const columns = sql.exec<{ name: string; pk: number }>(`pragma table_info(${quoted(name)})`).toArray();
      const primary = columns.filter(({ pk }) => pk > 0).toSorted((a, b) => a.pk - b.pk);
      const key = isWithoutRowid ? primary.map((column) => column.name) : ["rowid"];
      return { name, key, columns: [...new Set([...key, ...columns.map((column) => column.name)])] };
    });
}

export function toCell(value: SqlStorageValue): Cell {
  return value instanceof ArrayBuffer ? { base64: Buffer.from(value).toString("base64") } : value;
}

export function fromCell(cell: Cell): string | number | null | Uint8Array {
  return typeof cell === "object" && cell !== null ? Buffer.from(cell.base64, "base64") : cell;
}
