import { expect } from "vitest";
import { RecordedTrial, type Transcript } from "../../../providers/rails/trial/recorded-trial.ts";
import { valueOf } from "./contract.ts";
import { STAND_INS } from "./stand-ins/index.ts";

const STITCH = { SANDBOX_STITCH_CLIENT_ID: "test-replay", SANDBOX_STITCH_CLIENT_SECRET: "a synthetic secret" };

/** Gives today's adapter the recorded replies. It must ask for the same things, and come to the same outcomes. */
export async function replay(transcript: Transcript) {
  const { rail, trial_id, events } = transcript;
  const variables = rail === "stitch" ? STITCH : new STAND_INS[rail]().variables;
  const wasSet = ([name]: string[]) =>
    transcript.settings.some((each) => name === `SANDBOX_${rail}_${each}`.toUpperCase());
  const replies = events.filter((event) => event.kind === "request");
  let nowMs = 0;
  const trial = valueOf(
    RecordedTrial.open(trial_id, rail, Object.fromEntries(Object.entries(variables).filter(wasSet)), {
      clock: () => nowMs,
      sleep: async () => undefined,
      async fetch() {
        const { status, reply } = replies.shift() ?? {};
        if (status === undefined) throw new Error("No answer was recorded");
        return new Response(reply === undefined ? null : JSON.stringify(reply), { status });
      },
    }),
  );

  let report;
  for (const event of events) {
    if (event.kind === "webhook") trial.hear(event.hint);
    if (event.kind !== "step") continue;
    nowMs = event.at_ms;
    ({ report } = await trial.take(event.step));
  }
  const again: Transcript = JSON.parse(report?.transcript ?? "{}");
  expect([requestsIn(again), again.outcomes]).toEqual([requestsIn(transcript), transcript.outcomes]);
}

function requestsIn({ events }: Transcript) {
  return events.flatMap((event) => {
    if (event.kind !== "request") return [];
    const operation = /^(?:query|mutation) (\w+)/.exec((event.body as any)?.query)?.[1] ?? "";
    return `${event.method} ${event.path} ${operation}`;
  });
}
