import { displayDate } from "../values/calendar.ts";
import { later } from "../values/days.ts";
import { whyNotAPayDay } from "./pay-day.ts";

// When a file's row is paid, given its own due date and the date that was chosen for the whole upload.

export interface UploadDays {
  today: string;
  /** The form's "Pay on". */
  notBefore?: string;
}

/** The later of the two. Without `pay_on` that has passed, so it goes at once. */
export function dayOfRow(due: string | undefined, { today, notBefore }: UploadDays): { pay_on?: string; why?: string } {
  const day = later(due ?? "", notBefore ?? "");
  if (day <= today) return {};
  if (whyNotAPayDay(day, today) === undefined) return { pay_on: day };
  return {
    why: `It is due on ${displayDate(day)}, which is more than 3 months ahead. Upload it again nearer the day.`,
  };
}

export function describeRowDays({ notBefore }: UploadDays): string {
  return notBefore === undefined
    ? "Each row is paid on its due date, or at once if that has passed or it has none."
    : `Each row is paid on its due date or on ${displayDate(notBefore)}, the day that you chose, whichever is later.`;
}
