import type { ImportKindName } from "../../../core/contract/operator/imports.ts";

interface Wording {
  /** Where it is uploaded, and that page's place. */
  path: string;
  section: string;
  fileLabel: string;
  pasteHint: string;
  /** Without one, it is not named. */
  nameLabel?: string;
  /** On the button that confirms. */
  verb: string;
  rowsTitle: string;
  /** What confirming does not do. */
  assurance: string;
}

export const KINDS: Record<ImportKindName, Wording> = {
  run: {
    path: "/runs",
    section: "/runs",
    fileLabel: "A CSV or Excel file",
    pasteHint:
      "The plainest headings are Name, Bank, Account number, Amount, Reference. A known payee needs only a name.",
    nameLabel: "A name for the run",
    verb: "Propose",
    rowsTitle: "To be proposed",
    assurance: "Nothing is paid until it is approved.",
  },
  invoices: {
    path: "/invoices/upload",
    section: "/invoices",
    fileLabel: "A CSV or Excel file",
    pasteHint: "The plainest headings are Invoice number, Customer, Due date, Amount due.",
    nameLabel: "A name for the list",
    verb: "Propose",
    rowsTitle: "To be billed",
    assurance: "Nothing is billed until it is approved.",
  },
  statement: {
    path: "/bank/upload",
    section: "/bank",
    fileLabel: "A CSV, Excel or OFX file",
    pasteHint: "The plainest headings are Date, Description, Amount, Balance.",
    verb: "Add",
    rowsTitle: "Its lines",
    assurance: "Nothing is in the books until you add it.",
  },
  mandates: {
    path: "/debit-orders/upload",
    section: "/debit-orders",
    fileLabel: "A CSV or Excel file",
    pasteHint: "The plainest headings are Name, ID number, Bank, Account number, Contract number, Instalment, Day.",
    nameLabel: "A name for the list",
    verb: "Propose",
    rowsTitle: "To be asked",
    assurance: "Nobody is asked until it is approved.",
  },
  collection_results: {
    path: "/debit-orders/results",
    section: "/debit-orders",
    fileLabel: "Stitch's file",
    pasteHint: "All of it, from its first RECORD_TYPE.",
    verb: "Add",
    rowsTitle: "Its results",
    assurance: "Nothing changes until you add them.",
  },
};
