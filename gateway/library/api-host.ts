import * as z from "zod";
import { logBug } from "../../core/privacy/log.ts";
import type { Tier } from "../../core/values/access.ts";
import { parseArguments } from "../../core/vocabulary/inputs.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import { compactTools, runnerOf } from "../compact/compact-tools.ts";
import type { Attempt, CompactHost } from "../compact/compact.ts";
import type { Outcome } from "../mcp/server.ts";
import type { ApiOperation, Call, GatewayOptions, Principal } from "./api/api.d.cts";
import { NotSent } from "./api/body.ts";
import { refuseEscape } from "./api/paths.ts";
import { type Grant, grantOf } from "./principal.ts";
import { hideSecretsInText } from "./redaction.ts";
import { readRequest } from "./request.ts";
import { noAnswer, notSent, resultOf } from "./results.ts";

const NO_ARGUMENTS = z.strictObject({});
const VETOED = "The host did not allow this call.";

/** For one principal, what the Ledger is to the Worker: it permits, validates, calls and redacts. */
export class ApiHost implements CompactHost {
  readonly #grant: Grant;

  constructor(
    private readonly options: GatewayOptions,
    private readonly operations: ReadonlyMap<string, ApiOperation>,
    private readonly principal: Principal,
  ) {
    this.#grant = grantOf(principal, options.catalog.toolsets, options.allowProductionWrites === true);
  }

  async tiers(): Promise<Tier[]> {
    return this.#grant.tiers;
  }

  async whoami(input: unknown): Promise<Outcome> {
    const given = parseArguments(NO_ARGUMENTS, input);
    if (given instanceof Refusal) return this.refuse({ tool: "whoami", input }, given);
    const { access, tiers, toolsets } = this.#grant;
    return {
      status: "ok",
      api: this.options.catalog.title,
      environment: this.principal.environment,
      key_id: hideSecretsInText(this.principal.key_id),
      access,
      destructive_allowed: tiers.includes("destructive"),
      toolsets,
      tools: compactTools(tiers).map(({ name }) => name),
      api_reference_url: this.options.apiReferenceUrl,
    };
  }

  async browse(): Promise<Set<string>> {
    const permitted = this.options.catalog.operations.filter((operation) => this.#lackFor(operation) === undefined);
    return new Set(permitted.map(({ name }) => name));
  }

  async call(name: string, input: unknown): Promise<Outcome> {
    const operation = this.operations.get(name) as ApiOperation;
    const attempt = { tool: runnerOf(operation.tier), operation: name, input };
    const lack = this.#lackFor(operation);
    if (lack) return this.refuse(attempt, new Refusal("NOT_PERMITTED", `${name} needs ${lack}, which this key lacks.`));

    const request = readRequest(operation, input);
    if (request instanceof Refusal) return this.refuse(attempt, request);
    const call = { operation, request, principal: this.principal };
    const refusal = refuseEscape(this.options.catalog, operation, request.pathParams) ?? (await this.#askHost(call));
    if (refusal) return this.refuse(attempt, refusal);

    const result = await this.#dispatch(call);
    await observe("afterCall", () => this.options.hooks?.afterCall?.({ ...call, result }));
    return result;
  }

  async refuse({ tool, operation: name }: Attempt, refusal: Refusal): Promise<Outcome> {
    // A refusal may name an argument, and a caller can put anything in a name.
    const message = hideSecretsInText(refusal.message);
    const field = refusal.details.field && hideSecretsInText(refusal.details.field);
    const operation = name === undefined ? undefined : this.operations.get(name);
    const denial = { tool, operation, principal: this.principal, code: refusal.code, message };
    await observe("onDenied", () => this.options.hooks?.onDenied?.(denial));
    return { ...refusal.toResult(), message, field };
  }

  #lackFor({ tier, toolset }: ApiOperation): string | undefined {
    if (!this.#grant.toolsets.includes(toolset)) return `the ${toolset} toolset`;
    return this.#grant.tiers.includes(tier) ? undefined : `the tier ${tier}`;
  }

  async #askHost(call: Call): Promise<Refusal | undefined> {
    try {
      const verdict = await this.options.hooks?.beforeCall?.(call);
      if (verdict === undefined || verdict === true) return undefined;
      // Any other answer stops the call, so that a misspelt veto is still one.
      return new Refusal("NOT_PERMITTED", verdict && typeof verdict.deny === "string" ? verdict.deny : VETOED);
    } catch (error) {
      logHostError("beforeCall", error);
      return new Refusal("NOT_PERMITTED", VETOED);
    }
  }

  async #dispatch({ operation, request, principal }: Call): Promise<Outcome> {
    try {
      const response = await this.options.dispatch(operation, request, { principal });
      return resultOf(operation, response, this.options.revealFields ?? []);
    } catch (error) {
      if (error instanceof NotSent) return notSent(error);
      logHostError("dispatch", error);
      return noAnswer(operation);
    }
  }
}

/** A failing observer must not make a finished write look as if it had failed. */
async function observe(hook: string, run: () => unknown): Promise<void> {
  try {
    await run();
  } catch (error) {
    logHostError(hook, error);
  }
}

/** The host's code may quote another API's credentials, whose shapes the log does not know. */
function logHostError(place: string, error: unknown): void {
  logBug(place, hideSecretsInText(String(error)));
}
