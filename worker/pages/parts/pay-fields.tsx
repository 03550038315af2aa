import type { FC } from "hono/jsx";
import { type AnyRail, railLabel } from "../../../core/vocabulary/rails.ts";
import type { RequestContext } from "../../http/context.ts";
import { Choices, Field } from "./form.tsx";
import { operate, type View } from "./visit.ts";

export async function hasOwnBank(c: RequestContext): Promise<boolean> {
  const business = await operate(c, "get_business");
  return business.status === "ok" && business.accounts.some(({ is_main }) => is_main);
}

/** When and from where. The second is asked only where there is a choice. */
export const PayFields: FC<{ view: View; ownBank: boolean; rail?: AnyRail }> = ({ view, ownBank, rail }) => {
  const providers = view.overview.rails.filter(({ operations }) => operations.includes("create_payout"));
  const rails = [...providers.map(({ name }) => name), ...(ownBank ? (["bank"] as const) : [])];
  const options = rails.map(
    (each) =>
      [each, railLabel(each), each === "bank" ? "You take a file to your bank." : "Randgate sends it."] as const,
  );
  return (
    <>
      <Field
        label="Pay on, if not at once"
        name="pay_on"
        type="date"
        hint="Up to 3 months ahead. For a weekend or a holiday, it goes on the business day before."
      />
      {rails.length > 1 && (
        <Choices type="radio" label="Pay from" name="rail" options={options} chosen={[rail ?? rails[0] ?? ""]} />
      )}
    </>
  );
};
