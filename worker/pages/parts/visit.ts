import type { ActionName, ActionOutput } from "../../../core/contract/operator/actions.ts";
import { actorOf, type Authority, hasAuthority } from "../../../core/values/roles.ts";
import type { Result } from "../../../core/vocabulary/refusal.ts";
import type { RequestContext, Visit } from "../../http/context.ts";

/** A visit, with what every page shows around its content. */
export interface View extends Visit {
  overview: ActionOutput<"get_overview">;
}

export function operate<Name extends ActionName>(
  c: RequestContext,
  action: Name,
  input: object = {},
): Promise<Result<ActionOutput<Name>>> {
  const { environment, operator } = c.var.visit;
  return c.env.LEDGER.getByName(environment).operate(operator, action, input);
}

/** Only decides which controls are shown. The Ledger decides what is allowed. */
export function may({ environment, operator }: Visit, authority: Authority): boolean {
  return hasAuthority(environment, operator.person?.role ?? "token", authority);
}

export function ownActor({ operator }: Visit): string {
  return operator.person ? actorOf(operator.person) : `operator:${operator.via}`;
}

const FIXED_NAMES: Record<string, string> = {
  system: "Randgate",
  invoice_approval: "The invoice's approval",
  invoice_page: "The invoice's page",
  repeat: "A repeat",
  "rail:bank": "Your own bank",
  standing_approval: "A standing approval",
  "operator:token": "The operator token",
  "operator:session": "A sandbox session",
};

export function nameOf(view: View, actor: string): string {
  const name = view.overview.names.find((each) => each.actor === actor)?.name;
  if (actor.startsWith("agent:")) return `Agent “${name ?? actor}”`;
  if (actor.startsWith("rail:")) return FIXED_NAMES[actor] ?? "The payment provider";
  return name ?? FIXED_NAMES[actor] ?? (actor === ownActor(view) ? view.operator.person?.name : undefined) ?? actor;
}

export function pathTo({ environment }: Pick<Visit, "environment">, path = ""): string {
  return `/${environment}${path}`;
}
