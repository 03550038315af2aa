import type { RefusalResult } from "../../../core/vocabulary/refusal.ts";
import { originOf, type RequestContext } from "../../http/context.ts";
import { FORM_FIELD, PAGE_FIELD, PROOF_FIELD, readSent } from "../../http/forms.ts";
import type { Attempt } from "./page-state.ts";

// A form is shown again by asking for its own page from within the POST. What was typed is never stored.

/** Takes a form's kept values, and shows its page with them. It changes nothing. */
export const BACK_PATH = "/back";
const MOST_REDIRECTS = 3;

const attempts = new WeakMap<Request, Attempt>();

/** Only one of Randgate's own pages, so that no form can be made to lead elsewhere. */
export function ownPage(c: RequestContext, asked: string | null | undefined): string | undefined {
  const url = URL.parse(asked ?? "/", originOf(c));
  const isOwn = url?.origin === originOf(c) && /^\/(?:sandbox|production|authorize)(?:\/|$)/.test(url.pathname);
  return isOwn ? url.pathname + url.search : undefined;
}

export function addressOf(c: RequestContext): string {
  const { pathname, search } = new URL(c.req.url);
  return pathname + search;
}

/** What was sent, with which form and page it came from. A passkey's proof is good only once, so it is left out. */
export async function sentForm(c: RequestContext): Promise<URLSearchParams> {
  const values = await readSent(c);
  values.delete(PROOF_FIELD);
  if (!values.has(FORM_FIELD)) values.set(FORM_FIELD, addressOf(c));
  values.set(PAGE_FIELD, ownPage(c, values.get(PAGE_FIELD)) ?? addressOf(c));
  return values;
}

export async function attemptOf(c: RequestContext): Promise<Attempt | undefined> {
  if (c.req.method !== "POST") return attempts.get(c.req.raw);
  const values = await sentForm(c);
  return { form: values.get(FORM_FIELD) ?? "", values };
}

export async function showWithValues(
  c: RequestContext,
  values: URLSearchParams,
  refusal?: RefusalResult,
): Promise<Response> {
  const show = async (address: string | null, redirects: number): Promise<Response> => {
    const url = originOf(c) + (ownPage(c, address) ?? `/${c.var.visit.environment}`);
    const request = new Request(url, { headers: { cookie: c.req.header("cookie") ?? "", "randgate-script": "again" } });
    attempts.set(request, { form: values.get(FORM_FIELD) ?? "", values, refusal });
    const response = await c.var.dispatch(request);
    const next = response.headers.get("location");
    return next === null || redirects === MOST_REDIRECTS ? response : show(next, redirects + 1);
  };
  return show(values.get(PAGE_FIELD), 0);
}

/** Shows the page that the posted form was on, with what was typed and why it was refused. */
export async function showAgain(c: RequestContext, refusal?: RefusalResult): Promise<Response> {
  return showWithValues(c, await sentForm(c), refusal);
}
