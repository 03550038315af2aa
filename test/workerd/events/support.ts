import { runInDurableObject } from "cloudflare:test";
import { Webhook } from "standardwebhooks";
import { expect, vi } from "vitest";
import { newSubscriber } from "../../subscriber.ts";
import type { Visitor } from "../../visitor.ts";
import { type Agent, api, pay } from "../support/actors.ts";
import { advance, ledger } from "../support/world.ts";

export const HOOK = "https://shop.example/hooks/a-private-path";

/** Answers the requests to one host, and leaves the rest to whatever answered them before. */
export function serve(host: string, answer: (url: string, init: any) => Response | Promise<Response>) {
  const others = vi.mocked(fetch).getMockImplementation();
  vi.mocked(fetch).mockImplementation(async (url: any, init: any): Promise<any> =>
    new URL(url).host === host ? answer(url, init) : others?.(url, init),
  );
}

/** Sets the sandbox's webhook. `events` are those that were accepted, each with a good signature. */
export async function backend() {
  const { secret } = await api("PUT", "/webhook", { url: HOOK });
  const shop = {
    secret,
    answer: (() => new Response()) as (event: any) => Response,
    events: [] as any[],
    tries: [] as any[],
  };
  serve("shop.example", (url, { body, headers, redirect }) => {
    const event: any = new Webhook(shop.secret).verify(body, headers);
    expect([url, redirect, headers["webhook-id"]]).toEqual([HOOK, "manual", event.id]);
    shop.tries.push(event);
    const response = shop.answer(event);
    if (response.ok) shop.events.push(event);
    return response;
  });
  return shop;
}

export async function paidLink(agent: Agent, amount = "100.00", more: object = {}) {
  const { intent_id, result } = await agent.carryOut(agent.link(amount, more));
  await pay(result.payment_id);
  await advance(10_000);
  return { intent_id, payment_id: result.payment_id };
}

/** As the free plan counts them: an alarm that is set is one too. */
export async function rowsWritten(act: () => Promise<unknown>) {
  const { exec, setAlarm } = await runInDurableObject(ledger(), (_, { storage }) => ({
    exec: vi.spyOn(storage.sql, "exec"),
    setAlarm: vi.spyOn(storage, "setAlarm"),
  }));
  for (const spy of [exec, setAlarm]) spy.mockClear();
  await act();
  return runInDurableObject(ledger(), () =>
    exec.mock.results.reduce((rows, { value }) => rows + value.rowsWritten, setAlarm.mock.calls.length),
  );
}

/** A browser, and its part of a push service. */
export function newDevice(name = "phone") {
  const host = `${name}.push.apple.com`;
  const subscriber = newSubscriber(`https://${host}/a-private-endpoint`);
  const device = { ...subscriber, status: 201, tries: 0, shown: [] as any[], headers: {} as Record<string, string> };
  serve(host, (_, { headers, body }) => {
    device.tries++;
    device.headers = headers;
    if (device.status === 201) device.shown.push(JSON.parse(subscriber.decrypt(body)));
    return new Response(null, { status: device.status });
  });
  return device;
}

export async function subscribe(person: Visitor, name?: string, environment = "sandbox") {
  const device = newDevice(name);
  expect(await person.post(`/${environment}/devices`, device.fields)).toMatchObject({ status: 303 });
  expect(device.shown.splice(0)).toHaveLength(1);
  return device;
}

export const bodies = ({ shown }: { shown: any[] }) => shown.map(({ notification }) => notification.body);
