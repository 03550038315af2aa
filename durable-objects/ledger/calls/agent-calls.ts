import * as z from "zod";
import { CATALOG, type OperationName, operationsFor } from "../../../core/contract/tools/catalog.ts";
import { isMarketOperation } from "../../../core/contract/tools/market.ts";
import type { Operation } from "../../../core/contract/tools/operation.ts";
import type { Spender } from "../../../core/deployment/quota.ts";
import { plain } from "../../../core/privacy/fields.ts";
import { byShape } from "../../../core/privacy/masking.ts";
import { ACCESS_NEEDED, mayUse } from "../../../core/values/access.ts";
import type { IntentKindName } from "../../../core/vocabulary/intent.ts";
import { Refusal, type Result } from "../../../core/vocabulary/refusal.ts";
import { type Agent, authenticate } from "../access/agent-keys.ts";
import { countCall } from "../access/key-budgets.ts";
import { recordRefusal } from "../features/audit/index.ts";
import type { Handler, Parts, ToolName } from "../features/feature.ts";
import { propose } from "../lifecycle/propose.ts";
import type { Lifecycle } from "../lifecycle/services.ts";
import type { AgentCredential, GatewayCall } from "../rpc.ts";
import { respond } from "./respond.ts";

const ADMISSION = z.object({});
const SCREENING = { input: z.object({}), output: z.object({ operations: z.array(plain) }) };

/** A tool that proposes a kind is handled by the lifecycle, unless its feature has more to do. */
function handlerOf({ agentHandlers }: Parts, name: ToolName): Handler<Agent, never, Record<string, unknown>> {
  return agentHandlers[name] ?? ((context, agent, input) => propose(context, agent, name as IntentKindName, input));
}

export function admitAgent(context: Lifecycle, credential: AgentCredential): OperationName[] | undefined {
  const agent = authenticate(context, credential);
  return agent && operationsFor(agent);
}

export function noteTrespass(context: Lifecycle, credential: AgentCredential): void {
  const agent = authenticate(context, credential);
  if (agent) recordRefusal(context, agent.actor, "NOT_PERMITTED", { operation: "operator_api" });
}

export async function handleAgentCall(
  context: Lifecycle,
  parts: Parts,
  credential: AgentCredential,
  name: OperationName,
  rawInput: unknown,
): Promise<Result | undefined> {
  const agent = authenticate(context, credential);
  if (!agent) return undefined;
  const call = { caller: agent, name, rawInput, turnedAway: turnAway(context, agent, name), spender: spenderOf(name) };
  const declaration: Operation = CATALOG[name];
  // Only a preview repeats what the caller wrote.
  const scoped = name === "preview" && agent.access === "read" ? { ...context, echo: byShape(context.known) } : context;
  // The Ledger only admits a market call. A bare "ok" lets the Worker answer it.
  return isMarketOperation(name)
    ? respond(context, { ...call, declaration: { ...declaration, output: ADMISSION }, handle: () => ({}) })
    : respond(scoped, { ...call, declaration, handle: (input) => handlerOf(parts, name)(scoped, agent, input) });
}

export async function screenGatewayCall(
  context: Lifecycle,
  credential: AgentCredential,
  { name, rawInput, refusal }: GatewayCall,
): Promise<Result | undefined> {
  const agent = authenticate(context, credential);
  if (!agent) return undefined;
  const stopped = context.keyring.isLocked ? new Refusal("SECRET_MISMATCH") : countCall(context, agent.keyId);
  const turnedAway = stopped ?? (refusal && new Refusal(refusal.code, refusal.message, refusal.details));
  const handle = (): { operations: string[] } => ({ operations: operationsFor(agent) });
  return respond(context, { caller: agent, name, rawInput, turnedAway, declaration: SCREENING, handle });
}

/** Other reads note what a rail says. */
function spenderOf(name: OperationName): Spender | undefined {
  if (CATALOG[name].tier !== "read") return "agents";
  return CATALOG[name].toolset === "always" || isMarketOperation(name) ? undefined : "routine";
}

function turnAway(context: Lifecycle, agent: Agent, name: OperationName): Refusal | undefined {
  if (context.keyring.isLocked) return new Refusal("SECRET_MISMATCH");
  const overRate = countCall(context, agent.keyId);
  const { tier, toolset } = CATALOG[name];
  if (mayUse(agent, { tier, toolset })) return overRate;
  const lack = mayUse(agent, { tier, toolset: "always" }) ? `the ${toolset} toolset` : `${ACCESS_NEEDED[tier]} access`;
  return new Refusal("NOT_PERMITTED", `${name} needs ${lack}, which this key does not have.`);
}
