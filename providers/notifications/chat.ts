import type { NotificationStyle } from "../../core/contract/operator/events.ts";
import { deliver, type Send, type Undelivered } from "./deliver.ts";
import { type Message, MESSAGE_TIMEOUT_MS } from "./message.ts";

export interface Chat {
  style: NotificationStyle;
  url: string;
  token?: string;
}

const REQUESTS: Record<NotificationStyle, (message: Message) => { headers: Record<string, string>; body: string }> = {
  ntfy: ({ title, text, link }) => ({ headers: { title, click: link }, body: text }),
  slack: ({ title, text, link }) => ({
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ text: `${title}: ${text}\n${link}` }),
  }),
};

export function sendToChat(
  send: Send,
  { style, url, token }: Chat,
  message: Message,
): Promise<Undelivered | undefined> {
  const { headers, body } = REQUESTS[style](message);
  if (token !== undefined) headers.authorization = `Bearer ${token}`;
  return deliver(send, url, { headers, body, timeoutMs: MESSAGE_TIMEOUT_MS });
}
