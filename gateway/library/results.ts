import * as z from "zod";
import { ATTACHMENT, type Outcome } from "../mcp/server.ts";
import type { ApiOperation, ApiResponse } from "./api/api.d.cts";
import { redactedJson } from "./redaction.ts";

// Under the smallest cap that a known client puts on a result, which is 40,000 characters.
export const MAX_BODY_LENGTH = 30_000;
const MAX_ATTACHED_BYTES = 1024 * 1024;
const ATTACHED_MEDIA = /^(?:application\/pdf|image\/(?:png|jpe?g|gif|webp))$/;

type ApiFile = NonNullable<ApiResponse["file"]>;

export const GATEWAY_FAILED: Outcome = {
  status: "not_available",
  code: "INTERNAL_ERROR",
  message: "The gateway failed before it called the API.",
  next_step: "Tell the user.",
};

export function resultOf(operation: ApiOperation, response: ApiResponse, revealed: readonly string[]): Outcome {
  const { status: http_status, body = null, file } = response;
  if (!Number.isInteger(http_status)) throw new TypeError("dispatch must resolve {status, body}");
  const answer = { http_status, ...(file ? fileFields(operation, file) : bodyFields(redactedJson(body, revealed))) };

  if (http_status >= 200 && http_status < 300) return { status: "ok", ...answer };
  // A timeout or a redirect, like a server's error, does not say that nothing was done.
  if (http_status < 400 || http_status >= 500 || http_status === 408) return { ...noAnswer(operation), ...answer };
  return {
    status: "refused",
    code: "API_REFUSED",
    message: `The API refused the call with HTTP ${http_status}.`,
    next_step: "Read body for the cause. Correct the input, or tell the user.",
    ...answer,
  };
}

export function noAnswer({ tier }: ApiOperation): Outcome {
  return tier === "read"
    ? {
        status: "not_available",
        code: "API_UNAVAILABLE",
        message: "The API did not give a usable answer.",
        next_step: "Wait a minute, then send the same call again.",
      }
    : {
        status: "not_available",
        code: "OUTCOME_UNKNOWN",
        message: "The API did not give a usable answer, so the call may or may not have taken effect.",
        next_step: "Do not send it again until a read has shown that it did not take effect.",
      };
}

export function notSent({ message }: Error): Outcome {
  const next_step = "Nothing was sent. Correct the input, or tell the user.";
  return { status: "refused", code: "NOT_SENT", message, next_step };
}

/** Any other kind of file could be text with secrets in it, which no one has redacted. */
function fileFields({ name }: ApiOperation, { contentType, bytes }: ApiFile): Record<string | symbol, unknown> {
  const [mimeType = ""] = contentType.toLowerCase().split(/[;\s]/, 1);
  const file = { content_type: mimeType, size_bytes: bytes.length };
  if (!ATTACHED_MEDIA.test(mimeType) || bytes.length > MAX_ATTACHED_BYTES) {
    return {
      file,
      note: "The answer is a file. Only a PDF or a picture of up to 1 MB is passed on, so this one is not.",
    };
  }
  const resource = { uri: `attachment:${encodeURIComponent(name)}`, mimeType, blob: z.util.uint8ArrayToBase64(bytes) };
  return { file, note: "The answer is a file, which is attached.", [ATTACHMENT]: { type: "resource", resource } };
}

function bodyFields(json: string): Record<string, unknown> {
  if (json.length <= MAX_BODY_LENGTH) return { body: JSON.parse(json) };
  return {
    truncated: true,
    note: "The body is too long, so this is the start of its JSON. If it is a list, ask for a smaller page.",
    body_start: json.slice(0, MAX_BODY_LENGTH).toWellFormed(),
  };
}
