import * as z from "zod";
import { isRecord } from "../../../core/vocabulary/inputs.ts";
import type { ApiOperation } from "./api.d.cts";
import { isBytes, isForm, isJson, isMultipart } from "./media.ts";
import { formField, joined, styleIn } from "./serialise.ts";

/** Thrown before anything has left, so the outcome is known. Its message is shown to the caller. */
export class NotSent extends Error {}

/** A request's body in the operation's media type. Form data has no `contentType`, since fetch adds its boundary. */
export function encodeBody(
  { contentType = "application/json", styles }: ApiOperation,
  body: unknown,
): { content: string | Uint8Array | FormData; contentType?: string } {
  const isWildcard = contentType.includes("*");
  if (isJson(contentType))
    return { content: JSON.stringify(body), contentType: isWildcard ? "application/json" : contentType };
  if (isBytes(contentType))
    return { content: bytesOf("body", body), contentType: isWildcard ? "application/octet-stream" : contentType };
  if (!isForm(contentType) && !isMultipart(contentType)) {
    if (typeof body !== "string") throw new NotSent(`body must be text, written as ${contentType}.`);
    return { content: body, contentType };
  }

  if (!isRecord(body)) throw new NotSent("body must be a JSON object.");
  const fields = Object.entries(body).map(([name, value]) => [name, value, styleIn(styles?.body, name)] as const);
  if (isForm(contentType)) return { content: joined(fields.map((field) => formField(...field))), contentType };
  const content = new FormData();
  for (const [name, value, style] of fields) {
    if (style?.style === "file") {
      for (const file of [value].flat()) content.append(name, new Blob([bytesOf(`body.${name}`, file)]), name);
    } else {
      for (const [part, text] of new URLSearchParams(formField(name, value, style))) content.append(part, text);
    }
  }
  return { content };
}

function bytesOf(field: string, value: unknown): Uint8Array {
  const { data } = z.base64().safeParse(value);
  if (data === undefined) throw new NotSent(`${field} must be a file's bytes in base64.`);
  return z.util.base64ToUint8Array(data);
}
