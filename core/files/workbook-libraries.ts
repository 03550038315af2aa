// Loaded on first use. It imports nothing of Randgate's: the bundler would make that lazy too, zod with it, and the
// Worker would not start.
export { zipSync } from "fflate";
export { parseCellRef, readXlsx } from "hucre/xlsx";
export { format } from "numfmt";

/** A file holds 1234.5599999999999 or 6.2001234567E10 for what Excel, with its 15 digits, shows exactly. */
export const excelDigits = new Intl.NumberFormat("en-US", { useGrouping: false, maximumSignificantDigits: 15 });
