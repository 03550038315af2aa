import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { type Chat, sendToChat } from "../../../../providers/notifications/chat.ts";
import { Cached } from "../../kernel/cache.ts";
import { appendEntry } from "../../kernel/chain.ts";
import { settings } from "../../kernel/schema.ts";
import type { Caller, Kernel } from "../../kernel/services.ts";
import { type Channel, FIRST_NEWS, messageOf, notAccepted } from "./channel.ts";
import { clearFault, isEnded, showFault } from "./faults.ts";

// The business's one ntfy topic or Slack channel.

export const CHAT = "chat";

/** Stored encrypted, because whoever has the address can read or post there. */
type Destination = Chat & { origin: string };

const cachedSealed = new Cached<string>();

function sealedDestination({ db, cache }: Kernel): string {
  return cachedSealed.get(cache, () => db.select({ is: settings.notifications }).from(settings).get()?.is ?? "");
}

export function hasChat(context: Kernel): boolean {
  return sealedDestination(context) !== "" && !isEnded(context, CHAT);
}

function readDestination(context: Kernel): Destination | undefined {
  const sealed = sealedDestination(context);
  return sealed ? (JSON.parse(context.keyring.open(sealed)) as Destination) : undefined;
}

export function chatOrigin(context: Kernel): string | undefined {
  return readDestination(context)?.origin;
}

function channelTo(context: Kernel, destination: Destination): Channel {
  return {
    id: CHAT,
    send: (news) => sendToChat(context.subrequests.fetch, destination, messageOf(context, destination.origin, news)),
  };
}

export function chatChannel(context: Kernel): Channel | undefined {
  const destination = hasChat(context) ? readDestination(context) : undefined;
  return destination && channelTo(context, destination);
}

export function showNotifications(context: Kernel): ActionOutput<"get_notifications"> {
  const destination = readDestination(context);
  const host = destination && new URL(destination.url).host;
  return { style: destination?.style, host, fault: showFault(context, CHAT) };
}

export async function setNotifications(
  context: Kernel,
  { actor, origin }: Caller,
  { url, style, token }: ActionInput<"set_notifications">,
): Promise<ActionOutput<"set_notifications"> | Refusal> {
  if (token !== undefined && (style !== "ntfy" || url === undefined)) {
    return new Refusal("INVALID_ARGUMENT", "token goes only with an ntfy address.", { field: "token" });
  }
  const destination = url === undefined ? undefined : { url, style, token, origin };
  const failure = destination && (await channelTo(context, destination).send(FIRST_NEWS));
  if (failure) return notAccepted("That address", failure, "url");
  return context.transact(() => {
    const notifications = destination ? context.keyring.seal(JSON.stringify(destination)) : null;
    context.db.update(settings).set({ notifications }).run();
    cachedSealed.forget(context.cache);
    clearFault(context, CHAT);
    const shown = showNotifications(context);
    appendEntry(context, { type: "notifications_changed", actor, detail: shown.host ?? "none" });
    return shown;
  });
}
