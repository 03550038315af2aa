import type { FC } from "hono/jsx";
import type { ShownFault } from "../../../core/contract/operator/events.ts";
import { timeOf } from "./labels.tsx";

export function describeFault({ since, problem }: ShownFault): string {
  return `Nothing has got through since ${timeOf(since)}. ${problem}.`;
}

/** Of a channel for notifications or events. */
export const Fault: FC<{ fault: ShownFault | undefined }> = ({ fault }) => (
  <>{fault && <small class="problem">{describeFault(fault)}</small>}</>
);
