import type { Agent, Staff } from "../cast.ts";
import { type Ask, isHeld, type Json, toRands } from "../model/facts.ts";
import { roomCents } from "../model/limits.ts";
import type { Call } from "../model/model.ts";
import type { World } from "../world.ts";
import { ORIGIN, seededPasskey } from "./passkey.ts";

const ROLES = ["owner", "owner", "approver", "approver", "auditor"] as const;

/** The people and agents of one business, and how each reaches the Ledger. */
export class Business {
  readonly token: Staff = { actor: "operator:token", role: "token" };
  readonly people: Staff[] = [];
  readonly agents: Agent[] = [];
  /** Payments that can be refunded. */
  readonly paidIds: string[] = [];
  /** Records that were made at the rail without Randgate. */
  readonly outsideIds = new Set<string>();

  constructor(readonly world: World) {}

  /** The first owner, who is never removed. */
  get owner() {
    return this.people[0] as Staff;
  }

  async hire() {
    for (const [index, role] of ROLES.entries()) {
      const name = `The ${role} ${index}`;
      const { person, passkey } = this.world.model.isProduction
        ? await this.#enrol(name, role)
        : { person: { id: `op_${"abcde"[index]}`, name, role }, passkey: undefined };
      this.people.push({ actor: `operator:${person.id}`, role, person, passkey });
    }
  }

  async #enrol(name: string, role: string) {
    const { ledger, random, setupSecret } = this.world;
    const invitation = this.owner && (await this.operate(this.owner, "invite_operator", { name, role }));
    const code = invitation ? (new URL(invitation.url).searchParams.get("code") ?? "") : setupSecret;
    const passkey = seededPasskey(random);
    const person: Json = await ledger.call(async (object) => {
      const offer: Json = await object.offerEnrolment(code);
      const session: Json = await object.enrol({
        code,
        name,
        origin: ORIGIN,
        registration: passkey.register(offer.challenge),
      });
      return object.whoIs(session.token);
    });
    return { person, passkey };
  }

  async mintKey(staff: Staff, access: string) {
    const { id, key } = await this.operate(staff, "create_key", { name: "Agent", access });
    if (key) this.agents.push({ actor: `agent:${id}`, key });
  }

  /** Mostly one that can do what is asked. */
  someAgent() {
    const { random, model } = this.world;
    const able = this.agents.filter(({ actor }) => model.keys.get(actor)?.access === "execute");
    return random.pick(able.length > 0 && random.chance(0.93) ? able : this.agents);
  }

  /** Mostly one with one of these roles. Someone who was removed has no session, so the Worker stops them. */
  someStaff(...roles: string[]) {
    const { random, model } = this.world;
    const present = [...this.people, this.token].filter(({ actor }) => !model.removedStaff.has(actor));
    return random.pick(random.chance(0.9) ? present.filter(({ role }) => roles.includes(role)) : present);
  }

  /** Round amounts meet as duplicates, and some land on a limit or a cent past it. */
  someAmount() {
    const { random, model, timeline } = this.world;
    const cents = random.weighted<() => number>([
      [12, () => random.between(100, 90_000)],
      [5, () => random.pick([10_000, 25_000, 50_000])],
      [2, () => random.between(90_000, 600_000)],
      [1, () => roomCents(model, timeline.nowMs, isHeld) + random.between(0, 1)],
    ])();
    return toRands(Math.max(cents, 100));
  }

  /** Runs as a step of its own, at once or within a few seconds. */
  soon(label: string, work: () => unknown) {
    const { random, timeline } = this.world;
    timeline.after(random.between(0, random.pick([0, 300, 5000])), label, work);
  }

  async call({ actor, key }: Agent, name: string, input: Json, ask?: Ask) {
    const { ledger, model } = this.world;
    const call = { actor, name, input, ask, wasRevoked: model.keys.get(actor)?.isRevoked };
    model.agentCalls.add(call);
    const answering = ledger.call((object) => object.call({ key, origin: ORIGIN }, name as never, input));
    const answer = await this.#judged(call, answering);
    this.world.afterStep(() => model.agentCalls.delete(call));
    return answer;
  }

  /** As the dashboard does it: if the Ledger wants a signature, the passkey gives one a moment later. */
  async operate(staff: Staff, action: string, input: Json, ask?: Ask): Promise<Json> {
    const { ledger, model } = this.world;
    const { actor, person, passkey } = staff;
    const operator = { via: person ? "session" : "token", origin: ORIGIN, person } as const;
    let proof: Json;
    if (
      passkey &&
      !/^get_|^execute|^reject|_import$|^redirect|^cancel|^revoke|^recheck|^download|^match_|^stop_/.test(action)
    ) {
      const preparing = ledger.call((object) => object.prepare(operator, action as never, input));
      const prepared = await this.#judged({ actor, name: "prepare", input }, preparing);
      if (prepared.status !== "ok") return prepared;
      proof = prepared.ceremony && passkey.sign(prepared.ceremony);
      await new Promise((resume) => this.soon(`operator call: ${action}, signed`, () => resume(undefined)));
    }
    const call = { staff, action, input };
    model.operatorCalls.add(call);
    const answering = ledger.call((object) => object.operate({ ...operator, proof }, action as never, input));
    const answer = await this.#judged({ actor, role: staff.role, name: action, input, ask }, answering);
    this.world.afterStep(() => model.operatorCalls.delete(call));
    return answer;
  }

  async #judged(made: Omit<Call, "afterSeq">, answering: Promise<unknown>): Promise<Json> {
    const { model, timeline, trace } = this.world;
    const call = { ...made, afterSeq: model.chain.length };
    trace(() => `  ${call.actor} calls ${call.name} ${JSON.stringify(call.input)}`);
    const answer: Json = await answering;
    trace(
      () =>
        `  ${call.name} answers ${answer?.code ?? answer?.state ?? answer?.status} ${answer?.message ?? answer?.intent_id ?? ""}`,
    );
    this.world.afterStep(() => model.readAnswer(call, answer, timeline.nowMs));
    return answer;
  }
}

/** What can happen, each with its usual weight. */
export type Moves = Record<string, [weight: number, move: (business: Business) => unknown]>;
