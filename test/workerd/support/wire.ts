import { vi } from "vitest";
import { SandboxRail } from "../../../durable-objects/sandbox-rail/sandbox-rail.ts";

type Answer = { status: number; body: string } | undefined;

/** Stands between the Ledger and the sandbox rail, for what no fault can do. */
export function tapWire(tap: (body: string, forward: () => Promise<Answer>) => Promise<Answer>) {
  // oxlint-disable-next-line typescript/unbound-method -- it is called with its own `this` below
  const answer = SandboxRail.prototype.answer;
  return vi.spyOn(SandboxRail.prototype, "answer").mockImplementation(function (this: SandboxRail, request) {
    return tap(request.body, () => answer.call(this, request));
  });
}

export async function until(holds: () => boolean) {
  while (!holds()) await scheduler.wait(2);
}

/** Holds the first request that names this GraphQL operation, before or after the rail has acted on it. */
export function holdWire(operation: string, when: "before" | "after") {
  let stage = "waiting";
  tapWire(async (body, forward) => {
    if (stage !== "waiting" || !body.includes(operation)) return forward();
    stage = "arriving";
    const answer = when === "after" ? await forward() : undefined;
    stage = "held";
    await until(() => stage !== "held");
    if (stage === "dropped") return undefined;
    const given = when === "after" ? answer : await forward();
    stage = "landed";
    return given;
  });
  return {
    reached: () => until(() => stage === "held"),
    release: () => void (stage = "released"),
    landed: () => until(() => stage === "landed"),
    drop: () => void (stage = "dropped"),
  };
}
