import { Hono } from "hono";
import { csrf } from "hono/csrf";
import type { FC } from "hono/jsx";
import { ENROL_PATH } from "../../core/deployment/deployment.ts";
import type { RefusalResult } from "../../core/vocabulary/refusal.ts";
import { tryJson } from "../../core/vocabulary/try-json.ts";
import type { EnrolmentOffer } from "../../durable-objects/ledger/rpc.ts";
import { type App, namedOrigin, originOf, type RequestContext } from "../http/context.ts";
import { readForm, readProof } from "../http/forms.ts";
import { addressOf } from "./parts/attempts.ts";
import { deviceOf } from "./parts/devices.ts";
import { Field, Form } from "./parts/form.tsx";
import { PasskeyForm } from "./parts/passkey-form.tsx";
import { showPlainPage } from "./parts/render.tsx";
import { startPersonSession } from "./parts/session.ts";

const PURPOSES: Record<EnrolmentOffer["purpose"], { title: string; next: string }> = {
  first_owner: { title: "Become the owner", next: "/production/set-up" },
  recovery: { title: "Recover this deployment", next: "/production/operators?recovered" },
  invited: { title: "Accept your invitation", next: "/production" },
  another_passkey: { title: "Add a passkey", next: "/production/operators" },
};

const SecretForm: FC = () => (
  <Form action={ENROL_PATH}>
    <h1>Become the owner</h1>
    <p>
      If you deployed with the button, enter the set-up secret that you chose. Otherwise ask an owner for an invitation.
    </p>
    <Field label="Set-up secret" name="code" type="password" required />
    <button class="primary">Continue</button>
  </Form>
);

const Offer: FC<{ offer: EnrolmentOffer; code: string; name: string | undefined }> = ({ offer, code, name }) => {
  const { challenge, passkeyIds, operatorId, purpose } = offer;
  return (
    <>
      <h1>{PURPOSES[purpose].title}</h1>
      {purpose === "recovery" && (
        <p class="notice warn">
          There is already an owner. Going on makes you another, freezes production, signs everybody out, and is
          recorded.
        </p>
      )}
      <p>A passkey, unlocked by your fingerprint, face or PIN, is how you sign in and approve. No agent can use it.</p>
      <PasskeyForm
        ceremony="enrol"
        options={{ challenge, passkeyIds, operatorId }}
        action={ENROL_PATH}
        label="Create passkey"
      >
        <input type="hidden" name="code" value={code} />
        {offer.name === "" ? (
          <Field
            label="Your name"
            name="name"
            value={name}
            required
            hint="It stays in the audit log, beside what you approve."
          />
        ) : (
          <p class="card">
            <strong>{offer.name}</strong>, {offer.role}
            <input type="hidden" name="name" value={offer.name} />
          </p>
        )}
      </PasskeyForm>
    </>
  );
};

// Opening a link uses nothing up, so a chat's link preview does no harm.
async function enrol(c: RequestContext, form: Record<string, string | undefined>): Promise<Response> {
  const [{ name }, proof] = [form, await readProof(c)];
  const code = form.code?.trim();
  const askForSecret = (refusal?: RefusalResult): Promise<Response> =>
    showPlainPage(c, { environment: "production", title: "Become the owner" }, <SecretForm />, refusal);
  if (!code) return askForSecret();
  const ledger = c.env.LEDGER.getByName("production");
  const offer = await ledger.offerEnrolment(code);
  if (offer.status !== "ok") return askForSecret(offer);
  const { title, next } = PURPOSES[offer.purpose];
  const showOffer = (refusal?: RefusalResult): Promise<Response> =>
    showPlainPage(c, { environment: "production", title }, <Offer offer={offer} code={code} name={name} />, refusal);
  if (!proof) return showOffer();

  const session = await ledger.enrol({
    code,
    name,
    origin: originOf(c),
    device: deviceOf(c.req.header("user-agent")),
    registration: tryJson(proof),
  });
  if (session.status !== "ok") return showOffer(session);
  startPersonSession(c, session);
  return c.redirect(next, 303);
}

export const enrolPages = new Hono<App>()
  .get(ENROL_PATH, (c) => {
    const named = namedOrigin(c);
    return named === undefined ? enrol(c, { code: c.req.query("code") }) : c.redirect(named + addressOf(c), 303);
  })
  .post(ENROL_PATH, csrf(), async (c) => enrol(c, await readForm(c)));
