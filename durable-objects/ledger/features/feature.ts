import type { ActionInput, ActionName, ActionOutput } from "../../../core/contract/operator/actions.ts";
import type { InputOf, OperationName, OutputOf } from "../../../core/contract/tools/catalog.ts";
import type { MarketOperationName } from "../../../core/contract/tools/market.ts";
import type { ToolKindName } from "../../../core/vocabulary/intent.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import type { Agent } from "../access/agent-keys.ts";
import type { Describers } from "../access/claims.ts";
import type { Tasks } from "../kernel/alarm.ts";
import type { Hooks } from "../kernel/open.ts";
import type { Caller } from "../kernel/services.ts";
import type { Lasting } from "../lifecycle/recall.ts";
import type { Lifecycle } from "../lifecycle/services.ts";

export type Handler<Who, Input, Output> = (
  context: Lifecycle,
  caller: Who,
  input: Input,
) => Output | Refusal | Promise<Output | Refusal>;

export type ToolName = Exclude<OperationName, MarketOperationName>;
export type AgentHandlers<Names extends ToolName = ToolName> = {
  [Name in Names]: Handler<Agent, InputOf<Name>, OutputOf<Name>>;
};

/** They run only once the operator's authority has been checked. */
export type OperatorHandlers = { [Name in ActionName]: Handler<Caller, ActionInput<Name>, ActionOutput<Name>> };

/** What all the features offer together. */
export interface Parts {
  kinds: Lifecycle["kinds"];
  /** A tool that proposes a kind needs none. */
  agentHandlers: AgentHandlers<Exclude<ToolName, ToolKindName>> & Partial<AgentHandlers<ToolKindName>>;
  operatorHandlers: OperatorHandlers;
  /** For each action that can need a passkey. */
  claims: Describers;
  tasks: Tasks<Lifecycle>;
  recordTypes: Lifecycle["recordTypes"];
  /** Each sees every new entry, in the transaction that adds it. It must add none. */
  chainReaders: Record<string, Hooks["readEntry"]>;
  /** What a restore must not undo. The witness stores facts under these names, so never change one. */
  lasting: Record<string, Lasting>;
}

export type Feature = { [Part in keyof Parts]?: Partial<Parts[Part]> };
