import type { RequestContext } from "../../http/context.ts";
import { FORMAT_LABELS, LAYOUT_PATH } from "../files/index.ts";
import { BANK_OPTIONS } from "../parts/accounts.tsx";
import { MainAction } from "../parts/buttons.tsx";
import { CardLink, Fact } from "../parts/elements.tsx";
import { Field, Form, Select } from "../parts/form.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { may, operate, pathTo } from "../parts/visit.ts";
import { describeAccount } from "./statements.tsx";

export async function showBusiness(c: RequestContext): Promise<Response> {
  const [business, layout] = await Promise.all([operate(c, "get_business"), operate(c, "get_file_layout")]);
  if (business.status !== "ok") return showRefusal(c, business);
  const main = business.accounts.find(({ is_main }) => is_main);
  return showPage(c, { title: "Your business", section: "/business" }, (view) => (
    <>
      <h1>Your business</h1>
      <p>Whoever has an invoice's link sees these, and the whole account number.</p>
      <dl class="card">
        <Fact label="Name" value={business.name ?? "Not given"} />
        <Fact label="Pay by EFT to" value={main ? `${main.name}, ${describeAccount(main)}` : "Not given"} />
      </dl>
      {main && layout.status === "ok" && (
        <ul class="card rows">
          <CardLink href={pathTo(view, LAYOUT_PATH)} title="Payment files">
            <small>To pay from this account: {FORMAT_LABELS[layout.format]}</small>
          </CardLink>
        </ul>
      )}
      {may(view, "own") && (
        <>
          <Form action={pathTo(view, "/business/name")} class="card">
            <Field label="The name on invoices" name="name" value={business.name} required />
            <button>Save the name</button>
          </Form>
          <a class="button" href={pathTo(view, "/business/account")}>
            {main ? "Change the bank account" : "Give your bank account"}
          </a>
        </>
      )}
    </>
  ));
}

export function showAccountForm(c: RequestContext): Promise<Response> {
  return showPage(c, { title: "Your bank account", section: "/business" }, (view) => (
    <Form action={pathTo(view, "/business/account")}>
      <h1>Your bank account</h1>
      <p>Every invoice tells its customer to pay into this account. You can also pay from it, by file.</p>
      <Field label="Account holder" name="name" required />
      <Select label="Bank" name="bank" options={BANK_OPTIONS} />
      <Field label="Account number" name="account_number" inputmode="numeric" autocomplete="off" required />
      <MainAction>
        <button class="primary">Save the account</button>
      </MainAction>
    </Form>
  ));
}
