import { SECOND_MS } from "../../core/values/calendar.ts";

export const MESSAGE_TIMEOUT_MS = 5 * SECOND_MS;

/** What a person is told. */
export interface Message {
  title: string;
  text: string;
  link: string;
}
