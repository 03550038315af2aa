import {
  authorizationErrorRedirect,
  type AuthRequest,
  type ConsentDescription,
} from "@cloudflare/workers-oauth-provider";
import { Hono } from "hono";
import { csrf } from "hono/csrf";
import type { FC } from "hono/jsx";
import { MAX_KEY_NAME_LENGTH } from "../../core/contract/operator/keys.ts";
import { sha256Hex } from "../../core/values/credentials.ts";
import { visibleText } from "../../core/values/text.ts";
import type { App, RequestContext } from "../http/context.ts";
import { readFormFields } from "../http/forms.ts";
import { recipientOf } from "../oauth/callbacks.ts";
import { AUTHORIZE_PATH, grantAccess, readAuthorization } from "../oauth/server.ts";
import { addressOf } from "./parts/attempts.ts";
import { change } from "./parts/change.tsx";
import { Decisions } from "./parts/buttons.tsx";
import { Fact, Problem, quoted } from "./parts/elements.tsx";
import { Form } from "./parts/form.tsx";
import { GrantFields, postedGrant } from "./parts/grant-fields.tsx";
import { PlainPage } from "./parts/layout.tsx";
import { showPage } from "./parts/render.tsx";
import { signedInOperator } from "./parts/session.ts";
import { may, type View } from "./parts/visit.ts";
import { askToSignIn } from "./sign-in.tsx";

function nameOfClient({ clientName }: ConsentDescription): string {
  return visibleText(visibleText(clientName).slice(0, MAX_KEY_NAME_LENGTH)) || "Unnamed app";
}

const Consent: FC<{ view: View; client: ConsentDescription; action: string }> = ({ view, client, action }) => (
  <Form action={action}>
    <h1>Connect an app to {view.environment}?</h1>
    <dl class="card">
      <Fact label="Access goes to" value={<strong>{client.redirectHost}</strong>} />
      <Fact label="It calls itself" value={quoted(nameOfClient(client))} />
      <Fact label="Published by" value={client.clientDomain ?? "Not verified: anyone can register under any name."} />
    </dl>
    <p class="notice warn">
      {client.redirectIsLoopback && "This gives access to a program on this computer, and Randgate cannot tell which. "}
      Go on only if you have just asked that app to connect. If someone sent you this link, deny it.
    </p>
    {may(view, "own") ? (
      <div class="card">
        <GrantFields view={view} />
      </div>
    ) : (
      <Problem message="Only an owner can connect an app here." />
    )}
    <Decisions sticky>
      <button name="decision" value="deny">
        Deny
      </button>
      {may(view, "own") && (
        <button name="decision" value="allow" class="primary">
          Allow
        </button>
      )}
    </Decisions>
  </Form>
);

function showConsent(c: RequestContext, client: ConsentDescription): Promise<Response> {
  const frame = { title: "Connect an app", section: "/keys" };
  return showPage(c, frame, (view) => <Consent view={view} client={client} action={addressOf(c)} />);
}

// Not an HTTP redirect: browsers hold one that follows a form, and every hop after it, to the page's form-action.
async function returnToClient(c: RequestContext, address: string): Promise<Response> {
  return c.html(
    <PlainPage environment={c.var.visit.environment} title="Returning" refresh={`0;url=${address}`}>
      <h1>Returning to the app</h1>
      <p>
        <a href={address}>Return to {recipientOf(address)}</a>
      </p>
    </PlainPage>,
  );
}

async function decide(c: RequestContext, request: AuthRequest, client: ConsentDescription): Promise<Response> {
  const fields = await readFormFields(c);
  if (fields.get("decision") !== "allow")
    return returnToClient(c, authorizationErrorRedirect(request, "access_denied"));
  const grant = {
    name: nameOfClient(client),
    oauth_host: client.redirectHost,
    request_digest: sha256Hex(JSON.stringify(request)),
    ...postedGrant(fields),
  };
  return change(c, "create_grant", grant, {
    done: async (key) => returnToClient(c, await grantAccess(c, request, key)),
    cancelWith: { decision: "deny" },
  });
}

export const consentPages = new Hono<App>().on(["GET", "POST"], AUTHORIZE_PATH, csrf(), async (c: RequestContext) => {
  const authorization = await readAuthorization(c);
  if ("problem" in authorization) {
    // Anyone can register an address, so an error never leads there by itself.
    const { problem, returnTo } = authorization;
    return c.html(
      <PlainPage environment={authorization.environment} title="Cannot connect">
        <h1>This app cannot connect</h1>
        <Problem message={problem} />
        {returnTo !== undefined && <a href={returnTo}>Tell the app, at {new URL(returnTo).host}</a>}
      </PlainPage>,
      400,
    );
  }
  const { environment, request, client } = authorization;
  const operator = await signedInOperator(c, environment);
  if (!operator) return askToSignIn(c, environment);
  c.set("visit", { environment, operator });
  return c.req.method === "POST" ? decide(c, request, client) : showConsent(c, client);
});
