import type { Bindings } from "../../../durable-objects/bindings.ts";
import type { WebhookOutcome } from "../../../durable-objects/ledger/rpc.ts";
import type { RailAnswer, RailRequest } from "../../../durable-objects/sandbox-rail/rpc.ts";
import product, * as objects from "../../../worker/index.ts";
import { type Interference, START_MS } from "../protocol.ts";

// Wraps the deployed bundle, which it imports unchanged. It gives each trial objects of its own and a clock that
// moves only when told to. One trial runs at a time, and the objects share this isolate, so they share `world`.

interface World {
  name: string;
  nowMs: number;
  /** When each object's alarm rings, by binding. */
  alarms: Map<AlarmBinding, number>;
  interference: Interference;
}
type AlarmBinding = "LEDGER" | "SANDBOX_RAIL";

const MOST_RINGS = 5000;

let world: World = newWorld("none");
Object.assign(Date, { now: () => world.nowMs });

function newWorld(name: string): World {
  return { name, nowMs: START_MS, alarms: new Map(), interference: {} };
}

function inWorld(env: Bindings): Bindings {
  const prefix = world.name;
  const named = <Rpc>(namespace: { getByName(name: string): Rpc }): typeof namespace => ({
    getByName: (name) => namespace.getByName(`${prefix}/${name}`),
  });
  return {
    ...env,
    LEDGER: named(env.LEDGER),
    SANDBOX_RAIL: named(env.SANDBOX_RAIL),
    MARKET_FEED: named(env.MARKET_FEED),
    WITNESS: named(env.WITNESS),
    // A change to any market setting empties the market's cache.
    MARKET_USER_AGENT: `Randgate evals ${prefix}`,
  };
}

/** Shows an object the name that the product gave it, and keeps its alarm on the world's clock. */
function adopt(state: DurableObjectState, binding: AlarmBinding): DurableObjectState {
  const { alarms } = world;
  Object.assign(state.storage, {
    getAlarm: async () => alarms.get(binding) ?? null,
    setAlarm: async (atMs: number) => void alarms.set(binding, atMs),
  });
  return Object.defineProperty(state, "id", { value: { name: state.id.name?.split("/")[1] } });
}

export class Ledger extends objects.Ledger {
  constructor(state: DurableObjectState, env: Bindings) {
    super(adopt(state, "LEDGER"), inWorld(env));
  }

  ring(): Promise<void> {
    return this.alarm();
  }

  override async receiveWebhook(...delivery: Parameters<objects.Ledger["receiveWebhook"]>): Promise<WebhookOutcome> {
    if (!world.interference.delayedWebhooks) return super.receiveWebhook(...delivery);
    world.interference.delayedWebhooks--;
    return "try_later";
  }
}

export class SandboxRail extends objects.SandboxRail {
  constructor(state: DurableObjectState, env: Bindings) {
    super(adopt(state, "SANDBOX_RAIL"), inWorld(env));
  }

  ring(): Promise<void> {
    return this.alarm();
  }

  override async answer(request: RailRequest): Promise<RailAnswer | undefined> {
    const answer = await super.answer(request);
    const message = world.interference.errorText;
    if (message === undefined || !answer?.body.includes('"errors"')) return answer;
    const body: { errors: object[] } = JSON.parse(answer.body);
    return { ...answer, body: JSON.stringify({ ...body, errors: body.errors.map((each) => ({ ...each, message })) }) };
  }
}

export class MarketFeed extends objects.MarketFeed {
  constructor(state: DurableObjectState, env: Bindings) {
    super(state, inWorld(env));
  }
}

export class Witness extends objects.Witness {}

/** Rings every alarm on the way, in order. */
async function advance(env: Bindings, durationMs: number): Promise<void> {
  const untilMs = world.nowMs + durationMs;
  for (let rings = 0; rings < MOST_RINGS; rings++) {
    const [binding, atMs = Infinity] = [...world.alarms].toSorted(([, a], [, b]) => a - b)[0] ?? [];
    if (binding === undefined || atMs > untilMs) return void (world.nowMs = untilMs);
    world.nowMs = Math.max(world.nowMs, atMs);
    world.alarms.delete(binding);
    await (env[binding].getByName("sandbox") as Ledger | SandboxRail).ring();
  }
  throw new Error("The alarms never came to rest");
}

async function control(name: string, request: Request, env: Bindings): Promise<unknown> {
  switch (name) {
    case "open":
      return void (world = newWorld(crypto.randomUUID()));
    case "advance":
      return advance(env, await request.json<number>());
    case "interfere":
      return void Object.assign(world.interference, await request.json<Interference>());
    case "state":
      return env.SANDBOX_RAIL.getByName("sandbox").state();
    case "exchange":
      return env.SANDBOX_RAIL.getByName("sandbox").answer(await request.json<RailRequest>());
    default:
      throw new Error(`The harness has no control named ${name}`);
  }
}

export default {
  async fetch(request: Request, env: Bindings, context: ExecutionContext): Promise<Response> {
    const name = /^\/harness\/(\w+)$/.exec(new URL(request.url).pathname)?.[1];
    const isRunner = request.headers.get("authorization") === `Bearer ${env.RANDGATE_OPERATOR_TOKEN}`;
    if (name === undefined || !isRunner) return product.fetch(request, inWorld(env), context);
    return Response.json((await control(name, request, inWorld(env))) ?? null);
  },
};
