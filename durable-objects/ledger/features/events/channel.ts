import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import type { Message } from "../../../../providers/notifications/message.ts";
import type { Kernel } from "../../kernel/services.ts";
import type { Failure } from "./faults.ts";

/** Only Randgate's own words and amounts: nothing that an agent or a payer wrote, and no name. */
export interface News {
  text: string;
  /** The page that it opens, in this environment. */
  path: string;
}

/** A way to reach a person. */
export interface Channel {
  id: string;
  /** Undefined if it was accepted. */
  send(news: News): Promise<Failure | undefined>;
}

export const FIRST_NEWS: News = { text: "Notifications will come here.", path: "" };

/** `origin` is where the person reached Randgate when they set the channel up. */
export function messageOf({ environment }: Kernel, origin: string, { text, path }: News): Message {
  return { title: `Randgate ${environment}`, text, link: `${origin}/${environment}${path}` };
}

export function notAccepted(who: string, { problem }: Failure, field?: string): Refusal {
  const message = `${who} did not accept a first message, so nothing was changed. ${problem}.`;
  return new Refusal("INVALID_ARGUMENT", message, { field });
}
