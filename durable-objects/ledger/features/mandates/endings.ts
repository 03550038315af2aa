import type { AuditEntry } from "../../../../core/audit/entry.ts";
import type { NoticeReason } from "../../../../core/contract/operator/intents.ts";
import { CLOSED_STATES, isIn, WAITING_STATES } from "../../../../core/vocabulary/intent.ts";
import type { Kernel } from "../../kernel/services.ts";
import { intentsAbout } from "../../lifecycle/store.ts";

const BY_STATUS: Partial<Record<string, NoticeReason>> = {
  failed: "declined",
  expired: "unanswered",
  paused: "stopped",
  revoking: "stopped",
  revoked: "stopped",
  cancelled: "stopped",
};

function wasEndedHere(context: Kernel, mandateId: string): boolean {
  return intentsAbout(context, mandateId).some(
    ({ kind, state }) => kind === "cancel_mandate" && !isIn([...WAITING_STATES, ...CLOSED_STATES, "failed"], state),
  );
}

/** Why a `mandate_updated` entry means that nothing is collected, unless the business asked for that. */
export function whyMandateWasLost(
  context: Kernel,
  { mandate_id = "", rail_status = "" }: AuditEntry,
): NoticeReason | undefined {
  return BY_STATUS[rail_status] && !wasEndedHere(context, mandate_id) ? BY_STATUS[rail_status] : undefined;
}
