import type { AuditEntry } from "../../../../core/audit/entry.ts";
import type { ActionInput } from "../../../../core/contract/operator/actions.ts";
import { MINUTE_MS, nextSastDayMs } from "../../../../core/values/calendar.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import { perLedger } from "../../kernel/memory.ts";
import { MinuteCounts } from "../../kernel/minute-counts.ts";
import type { Caller, Kernel } from "../../kernel/services.ts";
import { type Channel, FIRST_NEWS } from "./channel.ts";
import { CHAT, chatChannel, hasChat } from "./chat.ts";
import { deviceChannel, findDevice, liveDevices } from "./devices.ts";
import { type Failure, noteTry } from "./faults.ts";
import { readAfter, Reader } from "./outbox.ts";
import { type Gathered, TOPIC_SOURCES, type TopicName, topicOf, TOPICS } from "./topics.ts";

// Reads the outbox for people. Each channel is owed at most one message on a topic, however much has happened.

const BACKOFF_MS = [MINUTE_MS, 5 * MINUTE_MS];
const LONGEST_BACKOFF_MS = 30 * MINUTE_MS;
// This outlasts an outage of a day.
const MOST_TRIES = 50;
// Of the 50 requests that one run of the alarm has, and of the six that can be open at once. The rails get the rest.
const SENDS = { inARound: 12, atOnce: 4 };
const TESTS_IN_A_MINUTE = 5;

interface Owed extends Gathered {
  topic: TopicName;
  channelId: string;
  dueAtMs: number;
  tries: number;
}

export const messageReader = new Reader("send_messages", { owed: [] as Owed[], toldOfWaitingAtMs: 0 });

/** A task whose subject is a topic, to be told of at a set time. */
export const NOTIFY = "notify";

const testsIn = perLedger(() => new MinuteCounts());

function channelIds(context: Kernel, topic?: TopicName): string[] {
  // A checkpoint is for keeping, which a lock screen does not do.
  const devices = topic === "checkpoint" ? [] : liveDevices(context);
  return [...(hasChat(context) ? [CHAT] : []), ...devices.map(({ id }) => id)];
}

function dueAtMs(context: Kernel, topic: TopicName, { at }: AuditEntry): number {
  const quietUntilMs = topic === "waiting" ? messageReader.place(context).state.toldOfWaitingAtMs + MINUTE_MS : 0;
  return Math.max(Date.parse(at) + TOPICS[topic].gatherMs, quietUntilMs);
}

export function wakeForMessage(context: Kernel, entry: AuditEntry): void {
  if (hasChat(context)) {
    context.schedule.add({ task: NOTIFY, subject: "checkpoint", lane: NOTIFY }, nextSastDayMs(context.clock()));
  }
  const topic = channelIds(context).length > 0 ? topicOf(context, entry) : undefined;
  if (topic) messageReader.wake(context, dueAtMs(context, topic, entry), entry.seq);
}

/** Owes each channel this too, as part of any message on the topic that it has yet to get. */
function withNews(context: Kernel, owed: Owed[], news: Omit<Owed, "channelId" | "tries">): Owed[] {
  const onTopic = channelIds(context, news.topic).map((channelId) => {
    const before = owed.find((each) => each.topic === news.topic && each.channelId === channelId) ?? news;
    return {
      topic: news.topic,
      channelId,
      fromSeq: Math.min(before.fromSeq, news.fromSeq),
      intentId: before.intentId === news.intentId ? news.intentId : undefined,
      dueAtMs: Math.min(before.dueAtMs, news.dueAtMs),
      tries: 0,
    };
  });
  return [...owed.filter(({ topic }) => topic !== news.topic), ...onTopic];
}

export function oweTopic(context: Kernel, topic: string): Promise<boolean> {
  return context.locks.run(messageReader.task, async () =>
    context.transact(() => {
      const { state } = messageReader.place(context);
      const owed = withNews(context, state.owed, { topic: topic as TopicName, fromSeq: 0, dueAtMs: context.clock() });
      messageReader.move(context, { state: { ...state, owed } });
      messageReader.wake(context, context.clock());
      return true;
    }),
  );
}

/** What is owed once the chain has been read on from `afterSeq`. Nothing is stored. */
function gather(context: Kernel, owed: Owed[], afterSeq: number): { owed: Owed[]; afterSeq: number; hasMore: boolean } {
  const { found, ...place } = readAfter(context, afterSeq, {
    types: TOPIC_SOURCES,
    pick(entry) {
      const topic = topicOf(context, entry);
      const intentId = entry.batch_id ?? entry.intent_id;
      return topic && { topic, fromSeq: entry.seq, intentId, dueAtMs: dueAtMs(context, topic, entry) };
    },
  });
  const all = found.reduce((sum, news) => withNews(context, sum, news), owed);
  return { ...place, owed: all.filter(({ channelId }) => channelIds(context).includes(channelId)) };
}

function channelWith(context: Kernel, channelId: string): Channel | undefined {
  if (channelId === CHAT) return chatChannel(context);
  const device = liveDevices(context).find(({ id }) => id === channelId);
  return device && deviceChannel(context, device);
}

/** Second tries only fill spare room, so that a channel which hangs holds a round up for one timeout. */
function dueIn(owed: Owed[], nowMs: number): Owed[] {
  return owed
    .filter((each) => each.dueAtMs <= nowMs)
    .toSorted((a, b) => a.tries - b.tries)
    .filter(({ tries }, index) => index < (tries === 0 ? SENDS.inARound : SENDS.atOnce));
}

function noteIfStillThere(context: Kernel, channelId: string, failure: Failure | undefined): void {
  context.transact(() => {
    if (channelIds(context).includes(channelId)) noteTry(context, channelId, failure);
  });
}

/** Answers those that were not accepted. */
async function sendAll(context: Kernel, due: Owed[]): Promise<Owed[]> {
  // All are worded before the first wait, so that none tells of an entry that is yet to be gathered.
  const queue = due.map((owed) => ({ owed, news: TOPICS[owed.topic].say(context, owed) })).values();
  const failed: Owed[] = [];
  const sendInTurn = async (): Promise<void> => {
    for (const { owed, news } of queue) {
      const channel = channelWith(context, owed.channelId);
      if (!channel || !news) continue;
      const failure = await channel.send(news);
      noteIfStillThere(context, channel.id, failure);
      if (failure) failed.push(owed);
    }
  };
  await Promise.all(Array.from({ length: SENDS.atOnce }, sendInTurn));
  return failed;
}

export function sendMessages(context: Kernel): Promise<boolean> {
  return context.locks.run(messageReader.task, () => sendRound(context));
}

/** The cursor moves only at its end, so a crash repeats a message and loses none. */
async function sendRound(context: Kernel): Promise<boolean> {
  const [before, startedAtMs] = [messageReader.place(context), context.clock()];
  const gathered = gather(context, before.state.owed, before.afterSeq);
  const due = dueIn(gathered.owed, startedAtMs);
  const failed = await sendAll(context, due);

  context.transact(() => {
    const again = failed
      .map((each) => ({
        ...each,
        tries: each.tries + 1,
        dueAtMs: context.clock() + (BACKOFF_MS[each.tries] ?? LONGEST_BACKOFF_MS),
      }))
      .filter(({ tries }) => tries < MOST_TRIES);
    const left = [...gathered.owed.filter((each) => !due.includes(each)), ...again].filter(({ channelId }) =>
      channelIds(context).includes(channelId),
    );
    const hasToldOfWaiting = due.some(({ topic, tries }) => topic === "waiting" && tries === 0);
    const toldOfWaitingAtMs = hasToldOfWaiting ? startedAtMs : before.state.toldOfWaitingAtMs;
    messageReader.move(context, { afterSeq: gathered.afterSeq, state: { owed: left, toldOfWaitingAtMs } });
    // What came meanwhile is only looked at, to see when the next round is due.
    const { owed, hasMore } = gather(context, left, gathered.afterSeq);
    messageReader.restUntil(context, hasMore ? context.clock() : Math.min(...owed.map((each) => each.dueAtMs)));
  });
  return false;
}

/** Tries a channel at once. If it works, it leaves the inbox. */
export async function testNotification(
  context: Kernel,
  caller: Caller,
  { device_id }: ActionInput<"test_notification">,
): Promise<Record<string, never> | Refusal> {
  const device = device_id === undefined ? undefined : findDevice(context, caller, device_id);
  if (device instanceof Refusal) return device;
  const channel = channelWith(context, device?.id ?? CHAT);
  if (!channel) return new Refusal("WRONG_STATE", "Notifications are off there. Turn them on again.");
  if (testsIn(context.db).add(caller.actor, context.clock()).count > TESTS_IN_A_MINUTE) {
    return new Refusal("RATE_LIMITED", "That is enough tests for now. Try again in a minute.");
  }
  const failure = await channel.send(FIRST_NEWS);
  noteIfStillThere(context, channel.id, failure);
  return failure ? new Refusal("WRONG_STATE", `The test was not accepted. ${failure.problem}.`) : {};
}
