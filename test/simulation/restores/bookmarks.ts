import type { World } from "../world.ts";

/** Gives what puts the Ledger's storage back to this moment. It must be called within a step. */
export function bookmark(world: World) {
  const { sql } = world.storage;
  const own = () =>
    sql
      .exec<any>(
        "select * from sqlite_master where sql is not null and tbl_name not glob 'other_*' and tbl_name not glob '_cf_*'",
      )
      .toArray();
  const isTable = ({ type }: any) => type === "table";
  const schema = own().toSorted((a, b) => Number(isTable(b)) - Number(isTable(a)));
  const rows = schema.map((each) => (isTable(each) ? [...sql.exec(`select * from "${each.name}"`).raw()] : []));
  const [chain, { alarmAtMs }] = [[...world.model.chain], world.ledger];
  return () => {
    world.abort();
    for (const { name } of own().filter(isTable)) sql.exec(`drop table "${name}"`);
    for (const [index, { name, sql: create }] of schema.entries()) {
      sql.exec(create);
      for (const row of rows[index]) sql.exec(`insert into "${name}" values (${row.map(() => "?").join()})`, ...row);
    }
    world.ledger.alarmAtMs = alarmAtMs;
    world.model.chain.splice(0, Infinity, ...chain);
  };
}
