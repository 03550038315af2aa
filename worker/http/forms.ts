import { HTTPException } from "hono/http-exception";
import { MAX_VALUES } from "../../core/vocabulary/inputs.ts";
import { parseFields, type RequestContext } from "./context.ts";

// A name that begins with an underscore belongs to the form mechanism, and no page sees it.

/** Which form was sent. */
export const FORM_FIELD = "_form";
/** The address of the page that it was on. */
export const PAGE_FIELD = "_page";
/** Starts the name of each value that is carried through another page, on its way back to its form. */
export const KEPT_PREFIX = "_kept.";

export const PROOF_FIELD = "proof";

function only(fields: Iterable<[string, string]>, keeps: (name: string, value: string) => boolean): URLSearchParams {
  return new URLSearchParams([...fields].filter((field) => keeps(...field)));
}

/** Every text field that was sent. A form that is too large ends the request here, so that no page can forget to check. */
export async function readSent(c: RequestContext): Promise<URLSearchParams> {
  if (c.req.header("content-type")?.startsWith("multipart/")) {
    const parts = Object.entries(await c.req.parseBody().catch(() => ({})));
    return new URLSearchParams(parts.filter((part): part is [string, string] => typeof part[1] === "string"));
  }
  const fields = parseFields(await c.req.text(), MAX_VALUES);
  if (typeof fields !== "string") return fields;
  throw new HTTPException(400, { message: `${fields} Nothing was changed. Go back, and send less.` });
}

export async function readFormFields(c: RequestContext): Promise<URLSearchParams> {
  return only(await readSent(c), (name) => !name.startsWith("_") && name !== PROOF_FIELD);
}

/** A passkey's answer, which comes with the form that it signs for. */
export async function readProof(c: RequestContext): Promise<string | undefined> {
  return (await readSent(c)).get(PROOF_FIELD) ?? undefined;
}

/** The fields of a posted form. Those left blank are absent. */
export async function readForm(c: RequestContext): Promise<Record<string, string | undefined>> {
  return Object.fromEntries(only(await readFormFields(c), (_, value) => value.trim() !== ""));
}

export async function readKept(c: RequestContext): Promise<URLSearchParams> {
  const kept = only(await readSent(c), (name) => name.startsWith(KEPT_PREFIX));
  return new URLSearchParams([...kept].map(([name, value]) => [name.slice(KEPT_PREFIX.length), value]));
}
