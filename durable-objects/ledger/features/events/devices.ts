import { asc, eq } from "drizzle-orm";
import type { AuditEntry } from "../../../../core/audit/entry.ts";
import type { ActionInput, ActionOutput } from "../../../../core/contract/operator/actions.ts";
import { isoTime } from "../../../../core/values/calendar.ts";
import { inLetters, sha256Hex } from "../../../../core/values/credentials.ts";
import { isLoopback } from "../../../../core/values/loopback.ts";
import { actorOf, hasAuthority } from "../../../../core/values/roles.ts";
import { Refusal } from "../../../../core/vocabulary/refusal.ts";
import {
  hasEnded,
  isPublicKey,
  isPushService,
  PushSender,
  type Subscription,
} from "../../../../providers/notifications/push.ts";
import { findOperator } from "../../access/operators.ts";
import { Cached } from "../../kernel/cache.ts";
import { appendEntry } from "../../kernel/chain.ts";
import type { Caller, Kernel } from "../../kernel/services.ts";
import { type Channel, FIRST_NEWS, messageOf, notAccepted } from "./channel.ts";
import { clearFault, isEnded, showFault } from "./faults.ts";
import { type Device, devices } from "./schema.ts";

// Each is a request for every message.
const MOST_DEVICES = { ofAPerson: 5, inAll: 20 };

const ENDED = { problem: "Its browser has stopped taking notifications", isFinal: true };

type Done = Record<string, never>;
type Stored = Subscription & { origin: string };

const cachedDevices = new Cached<Device[]>();
const cachedSender = new Cached<PushSender>();

export function allDevices({ db, cache }: Kernel): Device[] {
  return cachedDevices.get(cache, () => db.select().from(devices).orderBy(asc(devices.createdAtMs)).all());
}

export function liveDevices(context: Kernel): Device[] {
  return allDevices(context).filter(({ id }) => !isEnded(context, id));
}

/** Its key follows from the Ledger's, so subscriptions outlast a new secret and a restore. */
function senderOf({ cache, keyring, subrequests, clock }: Kernel): PushSender {
  const make = (): PushSender =>
    new PushSender(Buffer.from(keyring.digest("push", ""), "hex"), subrequests.fetch, clock);
  return cachedSender.get(cache, make);
}

function unseal({ keyring }: Kernel, { sealed }: Pick<Device, "sealed">): Stored {
  return JSON.parse(keyring.open(sealed)) as Stored;
}

export function deviceOrigin(context: Kernel, device: Device): string {
  return unseal(context, device).origin;
}

export function deviceChannel(context: Kernel, device: Pick<Device, "id" | "sealed">): Channel {
  return {
    id: device.id,
    async send(news) {
      const { origin, ...subscription } = unseal(context, device);
      const failure = await senderOf(context).push(subscription, messageOf(context, origin, news));
      return failure && hasEnded(failure) ? ENDED : failure;
    },
  };
}

function mayManage({ environment }: Kernel, { actor, person }: Caller, device: Device): boolean {
  return device.actor === actor || hasAuthority(environment, person?.role ?? "token", "own");
}

export function listDevices(context: Kernel, caller: Caller): ActionOutput<"list_devices"> {
  return {
    public_key: senderOf(context).publicKey,
    items: allDevices(context).map((device) => ({
      device_id: device.id,
      name: device.name,
      created_at: isoTime(device.createdAtMs),
      endpoint_digest:
        device.actor === caller.actor && liveDevices(context).includes(device)
          ? sha256Hex(unseal(context, device).endpoint)
          : undefined,
      can_remove: mayManage(context, caller, device),
      fault: showFault(context, device.id),
    })),
  };
}

function refuseSubscription({ origin }: Caller, { endpoint, p256dh }: ActionInput<"add_device">): Refusal | undefined {
  const url = new URL(endpoint);
  if (!isPushService(url) && !(isLoopback(url) && isLoopback(new URL(origin)))) {
    const message = "Randgate does not know this browser's push service. Use Chrome, Safari, Firefox or Edge.";
    return new Refusal("INVALID_ARGUMENT", message);
  }
  return isPublicKey(p256dh)
    ? undefined
    : new Refusal("INVALID_ARGUMENT", "This browser's key is not valid. Try again.");
}

function refuseToKeep(context: Kernel, { actor, person }: Caller, others: Device[]): Refusal | undefined {
  if (context.environment === "production" && !findOperator(context, person?.id ?? "")) {
    return new Refusal("NOT_PERMITTED", "Only a person who has signed in can add a device.");
  }
  const { ofAPerson, inAll } = MOST_DEVICES;
  if (others.length < inAll && others.filter((each) => each.actor === actor).length < ofAPerson) return undefined;
  const message = `A person can have ${ofAPerson} devices, and the business ${inAll}. Remove one under Notifications first.`;
  return new Refusal("WRONG_STATE", message);
}

export async function addDevice(
  context: Kernel,
  caller: Caller,
  input: ActionInput<"add_device">,
): Promise<Done | Refusal> {
  const { actor, origin, person } = caller;
  const { endpoint, p256dh, auth } = input;
  const device = {
    id: `dev_${inLetters(context.keyring.digest("push", endpoint))}`,
    actor,
    name: person ? `${person.name}: ${input.device}` : input.device,
    sealed: context.keyring.seal(JSON.stringify({ endpoint, keys: { p256dh, auth }, origin } satisfies Stored)),
  };
  // A browser whose subscription has ended comes back with another.
  const isReplaced = ({ id, name, actor: whose }: Device): boolean =>
    id === device.id || (whose === actor && name === device.name && isEnded(context, id));
  const others = (): Device[] => allDevices(context).filter((each) => !isReplaced(each));

  const early = refuseSubscription(caller, input) ?? refuseToKeep(context, caller, others());
  if (early) return early;
  const failure = await deviceChannel(context, device).send(FIRST_NEWS);
  if (failure) return notAccepted("This browser's push service", failure);
  return context.transact(() => {
    const refusal = refuseToKeep(context, caller, others());
    if (refusal) return refusal;
    for (const earlier of allDevices(context).filter(isReplaced)) deleteDevice(context, earlier);
    context.db
      .insert(devices)
      .values({ ...device, createdAtMs: context.clock() })
      .run();
    cachedDevices.forget(context.cache);
    appendEntry(context, { type: "device_changed", actor, name: device.name, detail: "Added" });
    return {};
  });
}

function deleteDevice(context: Kernel, { id }: Device): void {
  context.db.delete(devices).where(eq(devices.id, id)).run();
  cachedDevices.forget(context.cache);
  clearFault(context, id);
}

export function findDevice(context: Kernel, caller: Caller, deviceId: string): Device | Refusal {
  const device = allDevices(context).find(({ id }) => id === deviceId);
  if (!device) return new Refusal("NOT_FOUND", "There is no such device.", { field: "device_id" });
  return mayManage(context, caller, device) ? device : new Refusal("NOT_PERMITTED", "It is not yours. Ask an owner.");
}

export function removeDevices(context: Kernel, { actor }: Caller, removed: Device[]): Done {
  return context.transact(() => {
    for (const device of removed) {
      deleteDevice(context, device);
      appendEntry(context, { type: "device_changed", actor, name: device.name, detail: "Removed" });
    }
    return {};
  });
}

export function removeDevice(context: Kernel, caller: Caller, input: ActionInput<"remove_device">): Done | Refusal {
  const device = findDevice(context, caller, input.device_id);
  return device instanceof Refusal ? device : removeDevices(context, caller, [device]);
}

function devicesOf(context: Kernel, operatorId: string): Device[] {
  return allDevices(context).filter(({ actor }) => actor === actorOf({ id: operatorId }));
}

export function removeDevicesOf(context: Kernel, caller: Caller, input: ActionInput<"remove_devices_of">): Done {
  return removeDevices(context, caller, devicesOf(context, input.operator_id));
}

export function followPeople(context: Kernel, { type, operator_id = "" }: AuditEntry): void {
  if (type === "operator_removed") for (const device of devicesOf(context, operator_id)) deleteDevice(context, device);
}
