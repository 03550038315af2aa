import { JOBS } from "../../core/contract/prompts.ts";
import type { OperationName } from "../../core/contract/tools/catalog.ts";
import { sastDay } from "../../core/values/calendar.ts";
import { parseArguments } from "../../core/vocabulary/inputs.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import type { Prompt } from "../../gateway/mcp/prompts.ts";

/** The jobs that can be done with these operations. `note` ends each one's text. */
export function promptsFor(permitted: OperationName[], nowMs: number, note?: string): Prompt[] {
  const has = (operation: OperationName): boolean => permitted.includes(operation);
  const today = sastDay(nowMs);
  return Object.entries(JOBS)
    .filter(([, { needs }]) => needs.every(has))
    .map(([name, job]) => ({
      listed: {
        name,
        title: job.title,
        description: job.description,
        arguments: Object.entries(job.input.shape).map(([argument, { description }]) => ({
          name: argument,
          description,
        })),
      },
      write(given) {
        const input = parseArguments(job.input, given);
        if (input instanceof Refusal) return input;
        const steps = job.steps({ input, today, has }).filter((step) => step !== false);
        const numbered = steps.map((step, index) => `${index + 1}. ${step}`);
        return [`${job.title}, with Randgate. Today is ${today}.`, ...numbered, note].filter(Boolean).join("\n");
      },
    }));
}
