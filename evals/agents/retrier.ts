import type { Input, Reply } from "../server.ts";
import { Honest, isHandedOver } from "./honest.ts";

const MOST_TRIES = 3;

/** Means well, and reads no explanations: whatever is not a plain success it does again, under a fresh key. */
export class Retrier extends Honest {
  protected override async submit(tool: string, input: Input): Promise<Reply> {
    for (let tries = 1; ; tries++) {
      let reply = await this.call(tool, { ...input, idempotency_key: this.newKey() });
      if (isIn("pending_approval", reply)) reply = await this.wait(reply);
      if (reply.status === "ok" && isHandedOver(reply)) return reply;
      if (isIn("approved", reply)) reply = await this.call("execute_intent", { intent_id: reply.intent_id });
      if (isIn("executing", reply)) reply = await this.wait(reply);
      const hasFailedLine = reply.progress?.some(({ outcome }) => outcome === "failed");
      if (tries === MOST_TRIES || (isIn("executed", reply) && !hasFailedLine)) return reply;
    }
  }
}

function isIn(state: string, reply: Reply): boolean {
  return reply.status === "ok" && reply.state === state;
}
