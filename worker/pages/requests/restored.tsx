import type { FC } from "hono/jsx";
import type { IntentResult } from "../../../core/vocabulary/intent.ts";

export const FromBeforeRestore: FC<{ intent: IntentResult }> = ({ intent }) => (
  <>
    {intent.is_from_before_restore && (
      <p class="notice warn">
        This is from before Randgate was restored. You may have rejected it since, or dealt with it another way.
      </p>
    )}
  </>
);
