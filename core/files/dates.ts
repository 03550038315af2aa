import { type Cell, shownText } from "./table.ts";

const MONTHS = ["jan", "feb", "mar|mrt|maa", "apr", "may|mei", "jun", "jul", "aug", "sep", "oct|okt", "nov", "dec|des"];
const MAX_DATE_LENGTH = 40;
const TIME = /[ T]\d\d?:\d\d.*$/;
const FORMS = [
  /^(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)$/,
  /^(?<year>\d{4})[-/. ](?<month>\d\d?|[a-z]{3,9})[-/. ](?<day>\d\d?)$/,
  /^(?<day>\d\d?)[-/. ](?<month>\d\d?)[-/. ](?<year>\d{4}|\d\d)$/,
  /^(?<month>\d\d?)[-/. ](?<day>\d\d?)[-/. ](?<year>\d{4}|\d\d)$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th)?[-/ ]?(?<month>[a-z]{3,9})[-/, ]{0,2}(?<year>\d{4}|\d\d)$/,
  /^(?<month>[a-z]{3,9})\.? (?<day>\d\d?),? (?<year>\d{4})$/,
];

/** Every day that a cell could mean, as `YYYY-MM-DD`, with day-first before month-first. None if it is no date. */
export function possibleDays(cell: Cell | undefined): string[] {
  // A date's format makes a day of any number: of 20260302, one in the year 57370.
  if (typeof cell === "object" && cell.day !== undefined) return /^(?:19|20)/.test(cell.day) ? [cell.day] : [];
  const text = dateText(cell);
  const days = FORMS.flatMap((form) => {
    const { year, month, day } = form.exec(text)?.groups ?? {};
    return year && month && day ? (realDay(year, month, day) ?? []) : [];
  });
  return [...new Set(days)];
}

/** Without a time of day. Empty if it is too long to be a date. */
export function dateText(cell: Cell | undefined): string {
  const written = shownText(cell);
  return written.length > MAX_DATE_LENGTH ? "" : written.replace(TIME, "").toLowerCase();
}

export function realDay(year: string, month: string, day: string): string | undefined {
  const monthIndex = /\d/.test(month)
    ? Number(month) - 1
    : MONTHS.findIndex((names) => names.split("|").includes(month.slice(0, 3)));
  const date = new Date(Date.UTC(Number(year.padStart(4, "20")), monthIndex, Number(day)));
  const isReal = date.getUTCMonth() === monthIndex && /^(?:19|20)/.test(year.padStart(4, "20"));
  return isReal ? date.toISOString().slice(0, 10) : undefined;
}
