import { Hono } from "hono";
import type { FC, PropsWithChildren } from "hono/jsx";
import { displayAmount } from "../../core/values/money.ts";
import { describePayee } from "../../core/vocabulary/payee.ts";
import {
  FAULTS,
  type SandboxAnswers,
  type SandboxMandate,
  type SandboxState,
  type Switches,
  switches,
} from "../../core/vocabulary/sandbox.ts";
import type { App, RequestContext } from "../http/context.ts";
import { readForm } from "../http/forms.ts";
import { change } from "./parts/change.tsx";
import { Action, MainAction, SaveLink, Waiting } from "./parts/buttons.tsx";
import { Choice, Field, Form, Select } from "./parts/form.tsx";
import { inWords, timeOf } from "./parts/labels.tsx";
import { showPage, showRefusal } from "./parts/render.tsx";
import { operate } from "./parts/visit.ts";

const MOST_SHOWN = 50;

interface RailRecord {
  amount_zar: string;
  state: string;
  reference: string;
  created_at: string;
  confirmation?: string | null;
}

const Row: FC<PropsWithChildren<{ record: RailRecord }>> = ({ record, children }) => (
  <li class="split">
    <span>
      <strong>{displayAmount(record.amount_zar)}</strong>{" "}
      <span class="badge">
        {record.confirmation === "unsettled" ? "Its money never arrived" : inWords(record.state)}
      </span>
      <small class="outside">
        {timeOf(record.created_at)} · <q>{record.reference}</q>
      </small>
    </span>
    {children}
  </li>
);

const Records: FC<PropsWithChildren<{ title: string; count: number }>> = ({ title, count, children }) => (
  <>
    <h2>
      {title} ({count > MOST_SHOWN ? `the latest ${MOST_SHOWN} of ${count}` : count})
    </h2>
    {count > 0 && <ul class="card rows">{children}</ul>}
  </>
);

function latest<Item>(records: Item[]): Item[] {
  return records.slice(-MOST_SHOWN).toReversed();
}

function isAsking({ state, asked_changes }: SandboxMandate): boolean {
  return state === "pending" || (state === "granted" && asked_changes !== undefined);
}

const CustomersChoices: FC<{ mandate: SandboxMandate }> = ({ mandate }) => {
  const path = `/sandbox/rail/mandates?mandate_id=${encodeURIComponent(mandate.mandate_id)}`;
  return isAsking(mandate) ? (
    <div class="actions">
      <Action path={`${path}&answer=decline`}>Decline</Action>
      <Action path={path}>Authorise {mandate.asked_changes ? "the change" : "it"}</Action>
    </div>
  ) : (
    <>{mandate.state === "granted" && <Action path={`${path}&answer=stop`}>Stop paying</Action>}</>
  );
};

function showAnswers(c: RequestContext, { reply, output }: SandboxAnswers): Promise<Response> {
  return showPage(c, { title: "Stitch's answers", section: "/rail" }, () => (
    <>
      <h1>Stitch's answers</h1>
      <p>The REPLY says which lines were accepted, and the OUTPUT which were collected. Save each, and add it.</p>
      <div class="actions">
        <SaveLink name="REPLY.csv" text={reply}>
          Save the REPLY
        </SaveLink>
        <SaveLink name="OUTPUT.csv" text={output}>
          Save the OUTPUT
        </SaveLink>
      </div>
      <MainAction>
        <a class="button primary" href="/sandbox/debit-orders/results">
          Add results
        </a>
      </MainAction>
    </>
  ));
}

const Faults: FC<{ armed: SandboxState["faults"] }> = ({ armed }) => (
  <section class="card">
    <h2>Make something go wrong</h2>
    <ul class="rows">
      {armed.map(({ fault, times }) => (
        <li class="split">
          <span class="badge bad">
            {inWords(fault)} × {times}
          </span>
          <Form id={fault} action="/sandbox/rail/faults">
            <input type="hidden" name="times" value="0" />
            <button class="small" name="fault" value={fault}>
              Stop it
            </button>
          </Form>
        </li>
      ))}
    </ul>
    <Form action="/sandbox/rail/faults">
      <Select label="What goes wrong" name="fault" options={Object.entries(FAULTS)} />
      <div class="grid">
        <Field label="Times" name="times" value="1" inputmode="numeric" required />
        <button>Make it happen</button>
      </div>
    </Form>
  </section>
);

const SwitchForm: FC<{ current: Switches }> = ({ current }) => (
  <details class="card">
    <summary>For developers: where Stitch's documentation is silent</summary>
    <Form action="/sandbox/rail/switches">
      {Object.entries(current).map(([name, value]) => {
        const label = switches.shape[name as keyof Switches].description?.replaceAll("`", "") ?? name;
        return typeof value === "boolean" ? (
          <Choice type="checkbox" name={name} value="yes" checked={value} label={label} />
        ) : (
          <Field label={`${label} In seconds:`} name={name} value={value} inputmode="numeric" required />
        );
      })}
      <button>Save</button>
    </Form>
  </details>
);

async function showRail(c: RequestContext): Promise<Response> {
  const rail = await operate(c, "get_rail");
  if (rail.status !== "ok") return showRefusal(c, rail);
  return showPage(c, { title: "Test bank", section: "/rail" }, () => (
    <>
      <h1>Test bank</h1>
      <p>
        This stands in for Stitch, the payment provider. It shows what really happened, whatever an agent says, and lets
        you play the customer.
      </p>
      {[rail.payments, rail.refunds, rail.payouts, rail.mandates].flat().some(({ state }) => state === "pending") && (
        <Waiting>Some of these are not finished yet.</Waiting>
      )}
      <Records title="Payments" count={rail.payments.length}>
        {latest(rail.payments).map((payment) => (
          <Row record={payment}>
            {payment.state === "pending" && (
              <Action path={`/sandbox/rail/pay?payment_id=${encodeURIComponent(payment.payment_id)}`}>Pay it</Action>
            )}
          </Row>
        ))}
      </Records>
      <Records title="Refunds" count={rail.refunds.length}>
        {latest(rail.refunds).map((refund) => (
          <Row record={refund} />
        ))}
      </Records>
      <Records title="Payouts" count={rail.payouts.length}>
        {latest(rail.payouts).map((payout) => (
          <Row record={payout}>{describePayee(payout)}</Row>
        ))}
      </Records>
      <Records title="Debit orders" count={rail.mandates.length}>
        {latest(rail.mandates).map((mandate) => (
          <Row record={mandate}>
            <CustomersChoices mandate={mandate} />
          </Row>
        ))}
      </Records>
      {rail.mandates.filter(isAsking).length > 1 && (
        <Action path="/sandbox/rail/authorise">Authorise all {rail.mandates.filter(isAsking).length}</Action>
      )}
      <Records title="Collections" count={rail.collections.length}>
        {latest(rail.collections).map((collection) => (
          <Row record={collection} />
        ))}
      </Records>
      <Form action="/sandbox/rail/collections" class="card" enctype="multipart/form-data">
        <h2>Answer a collection file</h2>
        <Field
          label="The collection file"
          name="file"
          type="file"
          refusedAs="content"
          hint="The bank answers at once, whatever the date. To have some fail, first make that happen below."
        />
        <button>Answer it</button>
      </Form>
      <Form action="/sandbox/rail/float" class="card grid">
        <Field
          label="Rands available for payouts"
          name="amount_zar"
          value={rail.float_zar}
          inputmode="decimal"
          required
        />
        <button>Set</button>
      </Form>
      <Form action="/sandbox/rail/payments" class="card">
        <h2>Add a web shop's payment</h2>
        <div class="grid">
          <Field label="Rands" name="amount_zar" inputmode="decimal" required />
          <Field label="Reference" name="reference" required />
        </div>
        <button>Add</button>
      </Form>
      <Faults armed={rail.faults} />
      <SwitchForm current={rail.switches} />
    </>
  ));
}

const SAVED = { done: "/rail", said: "Saved." };

const ANSWERED: Partial<Record<string, { state: string; said: string }>> = {
  authorise: { state: "granted", said: "Authorised." },
  decline: { state: "failed", said: "Declined." },
  stop: { state: "paused", said: "Stopped." },
};

async function railNow(c: RequestContext): Promise<Partial<SandboxState>> {
  const rail = await operate(c, "get_rail");
  return rail.status === "ok" ? rail : {};
}

export const railPages = new Hono<App>()
  .get("/rail", (c) => showRail(c))
  .post("/rail/payments", async (c) => change(c, "seed_payment", await readForm(c), { ...SAVED, said: "Added." }))
  .post("/rail/pay", (c) => {
    const payment_id = c.req.query("payment_id");
    const isAlreadyDone = async (): Promise<boolean> =>
      (await railNow(c)).payments?.find((each) => each.payment_id === payment_id)?.state === "completed";
    return change(c, "pay_payment", { payment_id }, { ...SAVED, said: "Paid.", isAlreadyDone });
  })
  .post("/rail/mandates", (c) => {
    const { mandate_id, answer = "authorise" } = c.req.query();
    const { state, said } = ANSWERED[answer] ?? {};
    const isAlreadyDone = async (): Promise<boolean> =>
      (await railNow(c)).mandates?.find((each) => each.mandate_id === mandate_id)?.state === state;
    return change(c, "answer_mandate", { mandate_id, answer }, { ...SAVED, said, isAlreadyDone });
  })
  .post("/rail/authorise", (c) => change(c, "authorise_mandates", {}, { ...SAVED, said: "Authorised." }))
  .post("/rail/collections", async (c) => {
    const { file } = await c.req.parseBody();
    const content = file instanceof File && file.name !== "" ? await file.bytes() : undefined;
    return change(c, "answer_collection_file", { content }, { done: (answers) => showAnswers(c, answers) });
  })
  .post("/rail/float", async (c) => change(c, "set_float", await readForm(c), SAVED))
  .post("/rail/faults", async (c) => change(c, "arm_fault", await readForm(c), SAVED))
  .post("/rail/switches", async (c) => {
    const posted = await readForm(c);
    // A browser leaves out a box that is not ticked.
    const values = Object.entries(switches.shape).map(([name, schema]) => [
      name,
      schema.safeParse(true).success ? name in posted : posted[name],
    ]);
    return change(c, "set_switches", Object.fromEntries(values), SAVED);
  });
