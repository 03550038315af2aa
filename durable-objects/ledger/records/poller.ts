import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../../core/values/calendar.ts";
import type { RailName } from "../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import type { Rail, Report } from "../../../providers/rails/contract/rail.ts";
import type { Task } from "../kernel/alarm.ts";
import { railNamed } from "../kernel/rails.ts";
import type { Work } from "../kernel/schedule.ts";
import type { Kernel } from "../kernel/services.ts";
import type { RecordTypeName } from "./schema.ts";
import { STATUSES } from "./statuses.ts";
import { type RecordKey, recordsUnder } from "./store.ts";

/** What a feature says of the records that it keeps. Webhooks, polls and tools all end in its one read. */
export interface RecordType<Services> {
  /** The type that is read to refresh it: its own, or its parent's. */
  readAs: RecordTypeName;
  /** Asks the rail, and notes what has changed. It is called with the id's lock held. */
  read(context: Services, rail: Rail, id: string): Promise<object | Refusal>;
  /** For what a verified webhook says and the rail cannot be asked. */
  takeReport?(context: Services, key: RecordKey, report: Report): void;
  /** Where a rail can change it even after it has ended. */
  pollAtLeastMs?(rail: Rail): number;
}

export type RecordTypes<Services> = Record<RecordTypeName, RecordType<Services>>;

export function pollOf({ rail, id }: RecordKey): Work {
  return { task: "poll_record", subject: `${rail} ${id}`, lane: `${rail} reads`, isRepeatable: true };
}

/** Covers webhooks that never come, until a record and its parts have come to rest. */
export function poller<Services extends Kernel>(types: RecordTypes<Services>): Task<Services> {
  return {
    backoffMs: [30 * SECOND_MS, 2 * MINUTE_MS, 8 * MINUTE_MS, 30 * MINUTE_MS, 2 * HOUR_MS, 8 * HOUR_MS, DAY_MS],
    async run(context, subject) {
      const key = keyOfPoll(subject);
      const [record] = recordsUnder(context, key);
      if (!record) return true;
      const connection = railNamed(context, key.rail);
      if (connection instanceof Refusal) return false;
      const type = types[record.type];
      const read = await context.locks.run(key.id, () => type.read(context, connection.rail, key.id));
      if (read instanceof Refusal && read.code === "RAIL_UNAVAILABLE") return false;

      const leastMs = type.pollAtLeastMs?.(connection.rail) ?? 0;
      return recordsUnder(context, key).every(
        ({ moneyReceived, changedAtMs, status }) =>
          moneyReceived === "yes" || context.clock() - changedAtMs >= Math.max(leastMs, STATUSES[status].pollForMs),
      );
    },
  };
}

function keyOfPoll(subject: string): { rail: RailName; id: string } {
  const space = subject.indexOf(" ");
  return { rail: subject.slice(0, space) as RailName, id: subject.slice(space + 1) };
}
