import type { FC } from "hono/jsx";
import type { DraftedRow, ImportDraft } from "../../../core/contract/operator/imports.ts";
import { bankLabel } from "../../../core/values/banks.ts";
import { displayDate } from "../../../core/values/calendar.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { type Posted, RowTick } from "./questions.tsx";

/** Each kind of file has its own of a row's fields. */
const Row: FC<{ of: DraftedRow }> = ({ of: row }) => {
  const { bank, account_number, date, due_date, pay_on, becomes } = row;
  const [amount_zar, reference] = [row.amount_zar ?? row.outstanding_zar, row.reference ?? row.number];
  const facts = [
    [bank && bankLabel(bank), account_number].filter(Boolean).join(" "),
    reference && <q>{reference}</q>,
    due_date && `due ${displayDate(due_date)}`,
    pay_on && `to be paid on ${displayDate(pay_on)}`,
    date && displayDate(date),
    becomes,
  ];
  return (
    <>
      <strong>{amount_zar && displayAmount(amount_zar)}</strong> {row.name ?? row.customer ?? <q>{row.description}</q>}
      <small>{facts.filter(Boolean).map((fact, index) => [index > 0 && " · ", fact])}</small>
    </>
  );
};

export const Rows: FC<{ rows: DraftedRow[]; posted: Posted }> = ({ rows, posted }) => (
  <ul class="card rows">
    {rows.map((each, index) => (
      <li>
        <Row of={each} />
        {/* An amount and its fee are one row of the file. */}
        {rows[index - 1]?.row !== each.row && <RowTick row={each.row} to="leave_out" posted={posted} />}
      </li>
    ))}
  </ul>
);

const OTHER_ROWS: Record<string, string> = {
  title: "a title",
  headings: "headings",
  total: "a total",
  item: "a further line of an invoice",
  note: "a note",
  waiting: "not read until the questions are answered",
};

export const OtherRows: FC<{ rows: ImportDraft["other_rows"] }> = ({ rows }) => (
  <ul class="card rows">
    {rows.map(({ row, is, text }) => (
      <li>
        Row {row}, {OTHER_ROWS[is]}
        <small>{text}</small>
      </li>
    ))}
  </ul>
);
