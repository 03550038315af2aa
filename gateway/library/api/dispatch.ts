import { isSafeNumber, parse, type ParseOptions } from "lossless-json";
import { isPrivateInTransit } from "../../../core/values/loopback.ts";
import type { ApiResponse, Dispatch, DispatchOptions } from "./api.d.cts";
import { encodeBody, NotSent } from "./body.ts";
import { readBytes } from "./chunks.ts";
import { isBytes } from "./media.ts";
import { requestPath } from "./serialise.ts";

const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_ANSWER_BYTES = 10 * 1024 * 1024;
const EXACT_JSON: ParseOptions = {
  // A 64-bit id would be rounded, and then name another record.
  parseNumber: (digits) => (isSafeNumber(digits) ? Number(digits) : digits),
  onDuplicateKey: ({ newValue }) => newValue,
};

export function createDispatch(options: DispatchOptions): Dispatch {
  const { baseUrl, headers: given = {}, timeoutMs = DEFAULT_TIMEOUT_MS, fetch: send = fetch } = options;
  if (!isPrivateInTransit(baseUrl) || /[?#]/.test(baseUrl))
    throw new TypeError("baseUrl must be https, or http on loopback, and have no query.");
  const root = baseUrl.replace(/\/?$/, "/");

  return async (operation, request, context) => {
    const headers = new Headers(typeof given === "function" ? await given(operation, context) : given);
    const body = request.body === undefined ? undefined : encodeBody(operation, request.body);
    if (body?.contentType) headers.set("content-type", body.contentType);
    else headers.delete("content-type");
    if (!headers.has("accept")) headers.set("accept", operation.responseType ?? "application/json, */*;q=0.1");
    const missing = operation.requiredHeaders.find((name) => !headers.has(name) && !/^content-type$/i.test(name));
    if (missing) throw new NotSent(`The API requires the header ${missing}, which this gateway's host must set.`);

    const response = await send(root + requestPath(operation, request).replace(/^\//, ""), {
      method: operation.method,
      headers,
      body: body?.content,
      // Following one would send the host's credentials, or the write, somewhere else.
      redirect: "manual",
      signal: AbortSignal.timeout(timeoutMs),
    });
    return readAnswer(response);
  };
}

async function readAnswer({ status, headers, body }: Response): Promise<ApiResponse> {
  const bytes = await readBytes(body ?? [], MAX_ANSWER_BYTES);
  if (!bytes) return { status, body: "The answer is over 10 MB, so it was not read. Ask for a smaller part." };
  if (bytes.length === 0) return { status };
  const contentType = headers.get("content-type") ?? "text/plain";
  if (isBytes(contentType)) return { status, file: { contentType, bytes } };
  const text = new TextDecoder().decode(bytes);
  try {
    return { status, body: parse(text, null, EXACT_JSON) };
  } catch {
    return { status, body: text };
  }
}
