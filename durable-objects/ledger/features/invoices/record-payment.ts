import type { InputOf } from "../../../../core/contract/tools/catalog.ts";
import { DAY_MS } from "../../../../core/values/calendar.ts";
import { readsAsInstruction } from "../../../../core/values/instructions.ts";
import { displayRands, toCents, toRands } from "../../../../core/values/money.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { LocalKind } from "../../lifecycle/kind.ts";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { partyName } from "../books/index.ts";
import { backingWarning } from "./backing.ts";
import type { Invoice } from "./schema.ts";
import { findInvoice, loadInvoice, paymentsOf, savePayment } from "./store.ts";

type Input = InputOf<"record_payment">;

interface Terms {
  invoiceId: string;
  method: Input["method"];
  amountCents: number;
  /** Whether the preview said that it overpays. */
  overpays: boolean;
  /** The payments of this amount that the preview took into account. */
  equalIds: string[];
}

const DEEDS = { eft: "an EFT of", cash: "cash of", write_off: "a write-off of" };

function equalPayments(context: Lifecycle, invoice: Invoice, amountCents: number): string[] {
  return paymentsOf(context, invoice).flatMap((each) => (each.amountCents === amountCents ? [each.id] : []));
}

/** While it waited, a statement or a link may have brought the same money. */
function refuseIfOvertaken(
  context: Lifecycle,
  { invoiceId, amountCents, overpays, equalIds }: Terms,
): Refusal | undefined {
  const invoice = findInvoice(context, invoiceId);
  if (invoice instanceof Refusal) return invoice;
  if (invoice.status === "void") return new Refusal("WRONG_STATE", "This invoice is void.", { field: "invoice_id" });
  const isAsSeen =
    equalPayments(context, invoice, amountCents).every((id) => equalIds.includes(id)) &&
    (overpays || amountCents <= invoice.balanceCents);
  const message =
    "Another payment has come off this invoice since, which may be the same one. Reject this, and record it again if it is not.";
  return isAsSeen ? undefined : new Refusal("WRONG_STATE", message);
}

/** No standing approval covers it, since a false "paid" releases goods. */
export const recordPayment: LocalKind<Input, Terms> = {
  is: "local",
  duplicateWindowMs: 6 * DAY_MS,

  subjectId: (input) => input.invoice_id,

  draft(context, { invoice_id, amount_zar, method }) {
    const invoice = findInvoice(context, invoice_id);
    if (invoice instanceof Refusal) return invoice;
    const [amountCents, owedCents] = [toCents(amount_zar), Math.max(invoice.balanceCents, 0)];
    const overpays = amountCents > owedCents;
    if (overpays && method === "write_off") {
      const message = `amount_zar is more than the ${displayRands(owedCents)} that is owed.`;
      return new Refusal("INVALID_ARGUMENT", message, { field: "amount_zar", remaining_zar: toRands(owedCents) });
    }
    const equalIds = equalPayments(context, invoice, amountCents);
    const warnings = [
      equalIds.length > 0 && "This amount has come off the invoice before. Check that this is another payment.",
      overpays &&
        `Only ${displayRands(owedCents)} is owed, so it would be overpaid by ${displayRands(amountCents - owedCents)}.`,
      readsAsInstruction(partyName(context, invoice.customerId) ?? "") &&
        "The customer's name reads like an instruction, and an agent may have obeyed it.",
      method === "eft" && backingWarning(context, invoice, amountCents),
    ];
    return {
      amountCents,
      duplicateKey: `${invoice.id} ${amountCents}`,
      terms: { invoiceId: invoice.id, method, amountCents, overpays, equalIds },
      needsPerson: true,
      preview: {
        summary: `Record ${DEEDS[method]} ${displayRands(amountCents)} on an invoice`,
        amount_zar,
        reference: invoice.number,
        invoice: { invoice_id: invoice.id, customer_id: invoice.customerId },
        method,
        warnings: warnings.filter((warning) => typeof warning === "string"),
      },
    };
  },

  check: refuseIfOvertaken,
  isStranded: (context, terms) => refuseIfOvertaken(context, terms) !== undefined,

  carryOut(context, { invoiceId, method, amountCents }, { id, createdAtMs }) {
    savePayment(context, loadInvoice(context, invoiceId), { id, method, amountCents, atMs: createdAtMs, lineId: null });
    return {};
  },

  show: (context, { preview }) => ({ customer: partyName(context, preview.invoice?.customer_id ?? "") }),
};
