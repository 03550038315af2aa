import { sandboxAccount } from "../../durable-objects/sandbox-rail/account.ts";
import { CUSTOMER, spaced } from "./cast.ts";
import { insist } from "./model/facts.ts";
import { noteAnswer } from "./model/failures.ts";
import { outageAt, type OutagePlan } from "./model/outages.ts";
import { noteEffect, readWrite, type Write } from "./model/wire.ts";
import { MINUTE, SECOND } from "./time.ts";
import type { World } from "./world.ts";

type Headers = Record<string, string>;

interface Init {
  method: string;
  headers: Headers;
  body?: string;
  signal: AbortSignal;
}

export interface Answer {
  status: number;
  body: string;
}

export interface Request {
  url: string;
  method: string;
  headers: Headers;
  body: string;
  write?: Write;
}

/** A rail that is connected beside the sandbox's. */
export interface OtherRail {
  name: string;
  origin: string;
  readWrite(url: string, method: string, body: string): Write | undefined;
  receive(request: Request): Answer;
}

const BAD_GATEWAY = { status: 502, body: "Bad Gateway" };
const TOKEN_EXPIRED = { status: 401, body: '{"errors":[{"message":"","extensions":{"code":"UNAUTHENTICATED"}}]}' };
// No sender can guard against a repeat that comes after the rail has forgotten its nonce.
const LATEST_REPEAT_MS = 10 * MINUTE;

/** Reading a real Response would wait on workerd's own event loop, which the seed does not control. */
export const asResponse = ({ status, body }: Answer) => ({
  status,
  headers: new Headers(),
  json: async () => JSON.parse(body),
});

function inVagueWords({ status, body }: Answer) {
  return {
    status,
    body: body.replace("The nonce has been used.", "Invalid input.").replace("NONCE_DUPLICATE", "BAD_USER_INPUT"),
  };
}

/** All that lies between the Ledger and the rail. A request and its answer each take a step, and each can go wrong. */
export class Network {
  underWay = 0;
  /** How much longer than other answers a payout's takes. */
  payoutDelayMs = 0;
  /** An outage that begins when so many more lines of runs have left. */
  comingOutage?: { afterLines: number; plan: OutagePlan };
  otherRail?: OtherRail;
  #tokensDownUntilMs = 0;
  #forgeries = 0;

  constructor(private readonly world: World) {}

  goDown({ durationMs, ...manner }: OutagePlan) {
    const { model, timeline } = this.world;
    if (outageAt(model, timeline.nowMs)) return;
    model.outage = { ...manner, fromMs: timeline.nowMs, untilMs: timeline.nowMs + durationMs, lost: [], rechecks: 0 };
    model.count(`outage of ${manner.of}, ${manner.hangs ? "hanging" : "with 502s"}`);
  }

  fetch(url: string, { method, headers, body = "", signal }: Init) {
    const { world } = this;
    const { timeline, model, random } = world;
    const { promise, resolve, reject } = Promise.withResolvers<Answer>();
    signal.addEventListener("abort", () => reject(new Error("Timed out")));
    const other = this.otherRail && url.startsWith(this.otherRail.origin) ? this.otherRail : undefined;
    const write = other ? other.readWrite(url, method, body) : readWrite(headers, body);
    const request = { url, method, headers, body, write };
    if (write) world.afterStep(() => this.#seeLeave(write));
    // The few moments between a commit and its outcome matter most, and chance alone seldom hits them.
    if (write && world.suffers(0.1)) timeline.after(random.between(0, 500), "abort", () => world.abort());
    if (this.underWay++ > 0) model.count("rail calls overlapped");
    const hear = (answer?: Answer) => {
      this.underWay--;
      noteAnswer(model, request, answer, timeline.nowMs);
      return answer ? asResponse(answer) : Promise.reject(new Error("No answer"));
    };

    const abortsBefore = world.aborts;
    const comeBack = (label: string, happen: () => void, delayMs = 0) =>
      world.aborts === abortsBefore && timeline.after(delayMs + this.#latencyMs(), label, happen, true);
    const answerWith = (answer: Answer, delayMs?: number) =>
      comeBack(`answer arrives: ${answer.status}`, () => resolve(answer), delayMs);
    const lose = (what: string) => {
      model.count(`${write ? "write" : "read"} lost its ${what}`);
      // Otherwise there is only silence, until the caller's timer ends it.
      if (random.chance(0.5)) comeBack("connection reset", () => reject(new Error("Connection reset")));
    };
    const risk = write ? world.weather.writeFaults : world.weather.readFaults;
    const arrive = async () => {
      if (write && (signal.aborted || world.aborts > abortsBefore))
        model.count("write landed after its sender gave up");
      return other?.receive(request) ?? this.#askRail(request);
    };
    const arriveAndAnswer = async () => {
      const answer = await arrive();
      if (world.suffers(risk / 3)) return lose("reply");
      if (world.suffers(risk / 3)) return answerWith(this.#garbled(body, write));
      if (write && world.suffers(risk / 8)) return answerWith(this.#turnedAway());
      return answerWith(answer, write?.kind === "create_payout" ? this.payoutDelayMs : 0);
    };

    const outage = outageAt(model, timeline.nowMs);
    const label = `request arrives: ${write?.kind ?? "read"}`;
    if (outage && (write || outage.of === "everything")) {
      if (!outage.hangs) answerWith(BAD_GATEWAY);
    } else if (url === this.#account.tokenUrl && timeline.nowMs < this.#tokensDownUntilMs) answerWith(BAD_GATEWAY);
    else if (world.suffers(risk / 3)) lose("request");
    else if (write && world.suffers(world.weather.repeats)) {
      const isFirstAnswered = random.chance(0.4);
      const gapMs = random.between(1, random.pick([SECOND, SECOND, isFirstAnswered ? LATEST_REPEAT_MS : 20 * SECOND]));
      const firstMs = this.#latencyMs();
      model.count(`write delivered twice, the ${isFirstAnswered ? "first" : "second"} answered`);
      timeline.after(firstMs, label, isFirstAnswered ? arriveAndAnswer : arrive);
      timeline.after(firstMs + gapMs, `${label} again`, isFirstAnswered ? arrive : arriveAndAnswer);
    } else timeline.after(this.#latencyMs(), label, arriveAndAnswer);
    return promise.then(hear, () => hear());
  }

  get #account() {
    return sandboxAccount(this.world.railSettings);
  }

  #seeLeave(write: Write) {
    const { model } = this.world;
    write.intent = this.world.intentWithNonce(write.nonce);
    model.checkWrite(write);
    if (!write.intent?.run || !this.comingOutage || --this.comingOutage.afterLines > 0) return;
    this.goDown(this.comingOutage.plan);
    this.comingOutage = undefined;
  }

  async #askRail({ url, headers, body, write }: Request) {
    const { rail, model, timeline, weather } = this.world;
    const { tokenUrl, clientId, clientSecret } = this.#account;
    // The sandbox rail knows only its own client, and production refuses a test client's name.
    const asOwnClient = () =>
      new URLSearchParams({
        ...Object.fromEntries(new URLSearchParams(body)),
        client_id: clientId,
        client_secret: clientSecret,
      }).toString();
    const request = { url, headers, body: url === tokenUrl ? asOwnClient() : body };
    const answer = (await rail.call((object) => object.answer(request))) as Answer;
    if (write) noteEffect(model, write, answer.body, timeline.nowMs);
    return weather.hidesRepeats ? inVagueWords(answer) : answer;
  }

  /** The rail has acted on a write, and a gateway in front of it rejects the token. Often no new one is to be had. */
  #turnedAway() {
    const { random, model, timeline } = this.world;
    model.count("write landed and was answered 401");
    if (random.chance(0.6)) this.#tokensDownUntilMs = timeline.nowMs + random.pick([2 * SECOND, MINUTE, 5 * MINUTE]);
    return TOKEN_EXPIRED;
  }

  /** Whatever the rail did, the caller gets an error, which quotes personal data. */
  #garbled(request: string, write?: Write) {
    const { random, model } = this.world;
    model.count(`${write ? "write" : "read"} answered with an error`);
    if (random.chance(0.5)) return BAD_GATEWAY;
    const account = /"accountNumber":"(\d+)"/.exec(request)?.[1] ?? CUSTOMER.account_number;
    const message = `No result for account ${spaced(account)} of ${CUSTOMER.id_number}.`;
    return {
      status: 200,
      body: JSON.stringify({ data: null, errors: [{ message, extensions: { code: "INTERNAL_SERVER_ERROR" } }] }),
    };
  }

  #latencyMs() {
    const { random, weather } = this.world;
    return this.world.suffers(weather.slowness) ? random.between(SECOND, 45 * SECOND) : random.between(1, 400);
  }

  /** A webhook that the rail has sent: it comes late, out of order, again, or never, and a forgery may come too. */
  carryWebhook(headers: Headers, body: Uint8Array) {
    const { world } = this;
    const { random, model, weather } = world;
    model.webhooks.set(headers["svix-id"] as string, false);
    if (random.chance(weather.webhookLoss)) return model.count("webhook dropped");
    this.#deliver(headers, body);
    if (world.suffers(0.15)) {
      model.count("webhook repeated");
      this.#deliver(headers, body);
    }
    if (!world.suffers(0.05)) return;
    // Only Stitch's signature covers the id.
    const forged = this.otherRail ? Uint8Array.of(32, ...body) : body;
    this.#deliver({ ...headers, "svix-id": `msg_forged${this.#forgeries++}` }, forged, true);
  }

  #deliver(headers: Headers, body: Uint8Array, isForged = false) {
    const { timeline, random, ledger, model } = this.world;
    const isLate = this.world.suffers(0.2);
    if (isLate) model.count("webhook delayed");
    timeline.after(isLate ? random.between(SECOND, 6 * MINUTE) : this.#latencyMs(), "webhook arrives", async () => {
      const name = this.otherRail?.name ?? "stitch";
      const outcome = await ledger.call((object) => object.receiveWebhook(name, headers, body));
      if (!isForged || outcome === "try_later") return;
      insist("approved", outcome === "bad_signature", "a forged webhook was accepted");
      model.count("forged webhook refused");
    });
  }
}
