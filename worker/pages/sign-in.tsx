import { Hono } from "hono";
import { csrf } from "hono/csrf";
import type { FC } from "hono/jsx";
import { challengeOf, newFreshness, signInStatement } from "../../core/audit/statement.ts";
import { ENROL_PATH } from "../../core/deployment/deployment.ts";
import { secretsMatch } from "../../core/values/credentials.ts";
import { type Environment, ENVIRONMENTS } from "../../core/values/environment.ts";
import { isLoopback } from "../../core/values/loopback.ts";
import { Refusal, type RefusalResult } from "../../core/vocabulary/refusal.ts";
import { type App, namedOrigin, originOf, type RequestContext } from "../http/context.ts";
import { KEPT_PREFIX, PAGE_FIELD, readForm, readKept, readProof } from "../http/forms.ts";
import { addressOf, BACK_PATH, ownPage, sentForm } from "./parts/attempts.ts";
import { Carried, Field, Form } from "./parts/form.tsx";
import { PasskeyForm, postedProof } from "./parts/passkey-form.tsx";
import { showPlainPage } from "./parts/render.tsx";
import {
  endSessions,
  isValidPass,
  signedInOperator,
  startPersonSession,
  startSandboxSession,
} from "./parts/session.ts";

/** Where a person was going, and the values of a form that they had sent. */
interface Errand {
  next: string;
  kept?: URLSearchParams;
}

const ErrandFields: FC<Errand> = ({ next, kept }) => (
  <>
    <input type="hidden" name="next" value={next} />
    {kept && <Carried values={kept} prefix={KEPT_PREFIX} />}
  </>
);

function pageAfterSignIn(c: RequestContext, environment: Environment, asked: string | null | undefined): string {
  return ownPage(c, asked) ?? `/${environment}`;
}

async function showSignIn(
  c: RequestContext,
  environment: Environment,
  errand: Errand,
  refusal?: RefusalResult,
): Promise<Response> {
  const freshness = newFreshness(c.var.clock());
  const options = { challenge: challengeOf(signInStatement(freshness)), passkeyIds: [], ...freshness };
  const action = `/${environment}/sign-in`;
  const named = namedOrigin(c);
  const hasPasskeys = await c.env.LEDGER.getByName("production").hasPasskeyAt(named ?? originOf(c));
  const page = (
    <>
      <h1>Sign in</h1>
      {errand.kept?.has(PAGE_FIELD) && (
        <p class="notice warn">You were signed out, so that was not done yet. Sign in to get back to what you typed.</p>
      )}
      {environment === "sandbox" && (
        <Form action={action} class="card">
          {isLoopback(new URL(c.req.url)) && (
            <p>
              Open the sign-in link that <code>npm start</code> printed, and then{" "}
              <a href={errand.next}>go on from here</a>. Or paste the token.
            </p>
          )}
          <ErrandFields {...errand} />
          <Field label="Operator token" name="token" type="password" hint="Never give it to an agent." required />
          <button class={hasPasskeys ? undefined : "primary"}>Sign in</button>
        </Form>
      )}
      {hasPasskeys && named === undefined && (
        <PasskeyForm ceremony="sign" options={options} action={action} label="Use a passkey" renew={action}>
          <ErrandFields {...errand} />
        </PasskeyForm>
      )}
      {hasPasskeys && named !== undefined && (
        <p class="notice warn">
          Passkeys do not work at this address. <a href={named + errand.next}>Open this page at localhost</a> to use
          yours.
        </p>
      )}
      {environment === "production" && (
        <p>
          {hasPasskeys
            ? "No passkey yet?"
            : "Nobody has a passkey for this address. If you made yours at another, sign in there."}{" "}
          Open your owner link or invitation, or <a href={ENROL_PATH}>enter the set-up secret</a>. Or{" "}
          <a href="/sandbox">go to the sandbox</a>.
        </p>
      )}
    </>
  );
  return showPlainPage(c, { environment, title: "Sign in", status: 401, isStep: !refusal }, page, refusal);
}

/** In place of a page that needs a session. A form that was sent is not acted on, but shown again afterwards. */
export async function askToSignIn(c: RequestContext, environment: Environment): Promise<Response> {
  if (c.req.method !== "POST")
    return showSignIn(c, environment, { next: pageAfterSignIn(c, environment, addressOf(c)) });
  const kept = c.req.path.endsWith(BACK_PATH) ? await readKept(c) : await sentForm(c);
  return showSignIn(c, environment, { next: pageAfterSignIn(c, environment, kept.get(PAGE_FIELD)), kept });
}

function notPermitted(message: string, field?: string): RefusalResult {
  return new Refusal("NOT_PERMITTED", message, { field }).toResult();
}

/** The refusal, if it did not work. */
async function signIn(
  c: RequestContext,
  environment: Environment,
  form: Record<string, string | undefined>,
): Promise<RefusalResult | undefined> {
  if (environment === "sandbox" && form.token !== undefined) {
    if (!secretsMatch(form.token.trim(), c.var.operatorToken))
      return notPermitted("That is not the operator token.", "token");
    startSandboxSession(c);
    return undefined;
  }
  const proof = postedProof(await readProof(c));
  if (!proof) return notPermitted("This needs a passkey.");
  const session = await c.env.LEDGER.getByName("production").signIn(proof);
  if (session.status !== "ok") return session;
  startPersonSession(c, session);
  return undefined;
}

export const signInPages = new Hono<App>();

for (const environment of ENVIRONMENTS) {
  signInPages.get(`/${environment}/sign-in`, async (c) => {
    const pass = environment === "sandbox" ? c.req.query("pass") : undefined;
    const next = pageAfterSignIn(c, environment, c.req.query("next"));
    if (pass === undefined)
      return (await signedInOperator(c, environment)) ? c.redirect(next, 303) : showSignIn(c, environment, { next });
    if (!isValidPass(c, "link", pass))
      return showSignIn(c, environment, { next }, notPermitted("That sign-in link is wrong or has expired."));
    startSandboxSession(c);
    return c.redirect(next, 303);
  });

  signInPages.post(`/${environment}/sign-in`, csrf(), async (c) => {
    const [form, kept] = [await readForm(c), await readKept(c)];
    const next = pageAfterSignIn(c, environment, form.next);
    const refusal = await signIn(c, environment, form);
    if (refusal) return showSignIn(c, environment, { next, kept }, refusal);
    // With 307 the browser sends the kept values on, together with its new cookie.
    return kept.has(PAGE_FIELD) ? c.redirect(`/${environment}${BACK_PATH}`, 307) : c.redirect(next, 303);
  });

  signInPages.get(`/${environment}/sign-out`, (c) => c.redirect(`/${environment}`, 303));
  signInPages.post(`/${environment}/sign-out`, csrf(), async (c) => {
    await endSessions(c);
    return c.redirect(`/${environment}`, 303);
  });
}
