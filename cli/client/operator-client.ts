import type * as z from "zod";
import { SECOND_MS } from "../../core/values/calendar.ts";
import type { Environment } from "../../core/values/environment.ts";
import { visibleText } from "../../core/values/text.ts";
import { refusalResult, type RefusalResult } from "../../core/vocabulary/refusal.ts";
import { EXIT_CHECK_FAILED, Failure } from "../process/failure.ts";

// A diagnosis makes a series of calls to a rail before it answers.
const ANSWER_TIMEOUT_MS = 90 * SECOND_MS;

/** The deployment understood the call and said no. */
export class Refused extends Failure {
  constructor(readonly refusal: RefusalResult) {
    // The refusal's own next step is written for an agent.
    super(visibleText(`${refusal.message} (${refusal.code})`), EXIT_CHECK_FAILED);
  }
}

/** One request. A redirect is not followed, because a credential may go with it. */
export async function reach(url: string, init: RequestInit = {}): Promise<Response> {
  // Only the start of the answer has a deadline: an export may stream for longer.
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(new Error("it took too long")), ANSWER_TIMEOUT_MS);
  try {
    return await fetch(url, { ...init, redirect: "manual", signal: deadline.signal });
  } catch (error) {
    throw new Failure(`${new URL(url).origin} did not answer: ${causeOf(error)}.`);
  } finally {
    clearTimeout(timer);
  }
}

export function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause ? causeOf(error.cause) : error.message || String(Reflect.get(error, "code"));
}

/** What an answer that was not the expected one amounts to. */
export async function failureIn(response: Response): Promise<Failure> {
  const refusal = refusalResult.safeParse(await response.json().catch(() => undefined)).data;
  return refusal
    ? new Refused(refusal)
    : new Failure(`${response.url} answered HTTP ${response.status}, which is not an answer of Randgate's.`);
}

export async function jsonIn<Value>(response: Response, schema: z.ZodType<Value>): Promise<Value> {
  if (!response.ok) throw await failureIn(response);
  const parsed = schema.safeParse(await response.json().catch(() => undefined));
  if (parsed.success) return parsed.data;
  throw new Failure(`${response.url} did not answer as this version of Randgate does.`);
}

/** One environment's operator API. */
export class OperatorClient {
  constructor(
    private readonly url: string,
    readonly token: string,
    readonly environment: Environment = "sandbox",
  ) {}

  async send(method: string, path: string, body?: object): Promise<unknown> {
    return (await this.open(method, path, body)).json();
  }

  async read<Value>(schema: z.ZodType<Value>, method: string, path: string, body?: object): Promise<Value> {
    return jsonIn(await this.open(method, path, body), schema);
  }

  async download(path: string): Promise<string> {
    return (await this.open("GET", path)).text();
  }

  /** A successful answer, with its body still to be read. */
  open(method: string, path: string, body?: object): Promise<Response> {
    return this.upload(method, path, body && JSON.stringify(body), { "content-type": "application/json" });
  }

  async upload(
    method: string,
    path: string,
    body: RequestInit["body"],
    headers: Record<string, string>,
  ): Promise<Response> {
    const response = await reach(`${this.url}/api/${this.environment}${path}`, {
      method,
      headers: { authorization: `Bearer ${this.token}`, ...headers },
      body,
    });
    if (response.ok) return response;
    if (response.status !== 401) throw await failureIn(response);
    throw new Failure(`${this.url} did not accept the operator token.`);
  }
}
