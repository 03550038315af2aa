import { lastingEnd, lastingSends } from "../../lifecycle/recall.ts";
import type { MoneyList } from "../books/index.ts";
import type { OperatorHandlers, Parts } from "../feature.ts";
import { closeRestores, lastingRestores } from "./begin.ts";
import { askAboutRecalled, lastingRecordIds, levellingTasks } from "./level.ts";
import { getRestore } from "./view.ts";
import { TELL_AGAIN_TASKS } from "./witness-link.ts";

export { beginRestore, wasRestoredBy } from "./begin.ts";
export { refuseIfNotLevel } from "./level.ts";
export { isRestoreOpen } from "./view.ts";
export { WitnessLink } from "./witness-link.ts";

interface RestoresFeature extends Pick<Parts, "tasks" | "chainReaders" | "lasting"> {
  operatorHandlers: Pick<OperatorHandlers, "get_restore">;
}

/** Notices that the Ledger has been put back, and brings it level. */
export function restoresFeature(lists: MoneyList[]): RestoresFeature {
  return {
    operatorHandlers: { get_restore: getRestore },
    tasks: { ...levellingTasks(lists), ...TELL_AGAIN_TASKS },
    chainReaders: { askAboutRecalled, closeRestores },
    lasting: {
      restores: lastingRestores,
      sends: lastingSends,
      recordIds: lastingRecordIds,
      rejections: lastingEnd("rejected"),
      cancellations: lastingEnd("cancelled"),
      lapses: { ...lastingEnd("expired"), canWait: true },
    },
  };
}
