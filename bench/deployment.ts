import * as z from "zod";
import { jsonIn, OperatorClient } from "../cli/client/operator-client.ts";
import { TOOLSETS } from "../core/values/access.ts";
import { sastDay, systemClock } from "../core/values/calendar.ts";
import { newOperatorToken, newSecret } from "../core/values/credentials.ts";
import { yahooChart } from "../test/market-stand-in.ts";
import type { Bundle } from "./bundles.ts";
import { demand, mcpCall } from "./measure.ts";
import { startWorkerd, type Workerd, type WorkerdOptions } from "./workerd.ts";

export const SECRETS = { RANDGATE_SECRET: newSecret(), RANDGATE_OPERATOR_TOKEN: newOperatorToken() };
export const YAHOO_URL = "https://yahoo.invalid";
export const SUPPLIER = {
  idempotency_key: "payee",
  name: "Karoo Packaging",
  bank: "FNB",
  account_number: "62001110001",
};
export const OWN_ACCOUNT = { bank: "FNB", account_number: "62009990009", name: "Kelp Works" };
const PLENTY = 1_000_000_000;

/** Every limit is still checked, against a figure that a benchmark cannot reach. */
const ROOMY_POLICY = {
  per_key: { calls_per_minute: PLENTY, writes_per_day: PLENTY, open_intents: PLENTY },
  money_out: { daily_zar: "1000000000", monthly_zar: "1000000000" },
};

const toolReply = z.object({ result: z.object({ content: z.tuple([z.object({ text: z.string() })]) }) });
const answer = z.looseObject({
  status: z.string(),
  code: z.string().optional(),
  state: z.string().optional(),
  intent_id: z.string().default(""),
  result: z.record(z.string(), z.string()).default({}),
});
const draft = z.object({ import_id: z.string(), questions: z.array(z.looseObject({ id: z.string() })) });
const usage = z.object({
  rows_read: z.number(),
  rows_written: z.number(),
  /** By SandboxRail and MarketFeed. The other counts are the Ledgers' and the witness's. */
  rows_written_elsewhere: z.number(),
  worker_requests: z.number(),
  object_requests: z.number(),
  object_active_ms: z.number(),
  rail_requests: z.number(),
  alarms_set: z.number(),
  database_bytes: z.number(),
  now_ms: z.number(),
});
export type Usage = z.output<typeof usage>;
export type Answer = z.output<typeof answer>;

/** Randgate's real bundle, with the sandbox rail, and a synthetic reply in Yahoo's place. */
export class Deployment {
  readonly operator: OperatorClient;
  key = "";

  private constructor(readonly workerd: Workerd) {
    this.operator = new OperatorClient(workerd.origin, SECRETS.RANDGATE_OPERATOR_TOKEN);
  }

  static async start(bundle: Bundle, options: WorkerdOptions): Promise<Deployment> {
    const workerd = await startWorkerd(bundle, {
      outbound: () => Response.json(yahooChart("NPN.JO", [[sastDay(systemClock()), 123_456]])),
      ...options,
      variables: { ...SECRETS, YAHOO_URL, ...options.variables },
    });
    const deployment = new Deployment(workerd);
    await deployment.operator.send("PATCH", "/policy", ROOMY_POLICY);
    deployment.key = await deployment.newKey();
    return deployment;
  }

  get origin(): string {
    return this.workerd.origin;
  }

  async newKey(): Promise<string> {
    const minted = { name: "Benchmark", access: "execute", toolsets: TOOLSETS };
    return (await this.operator.read(z.object({ key: z.string() }), "POST", "/keys", minted)).key;
  }

  /** The header of a signed-in operator. */
  async session(): Promise<{ cookie: string }> {
    const { url } = await this.operator.read(z.object({ url: z.string() }), "POST", "/sign-in-link");
    return { cookie: (await fetch(url, { redirect: "manual" })).headers.get("set-cookie")?.split(";")[0] ?? "" };
  }

  /** Only under the `meter.js` wrapper: what has been used since it was last asked. */
  async meter(command = ""): Promise<Usage> {
    return usage.parse(await (await fetch(`${this.origin}/meter/${command}`)).json());
  }

  async call(tool: string, input: object = {}, key = this.key): Promise<Answer> {
    const { path, ...request } = mcpCall(key, tool, input);
    const response = await fetch(this.origin + path, { ...request, method: "POST" });
    return answer.parse(JSON.parse(toolReply.parse(await response.json()).result.content[0].text));
  }

  async approved(tool: string, input: object): Promise<string> {
    const { intent_id } = await this.call(tool, input);
    await this.operator.send("POST", `/intents/${intent_id}/approve`);
    return intent_id;
  }

  async carryOut(tool: string, input: object): Promise<Answer> {
    return this.call("execute_intent", { intent_id: await this.approved(tool, input) });
  }

  /** Answers as its confirmation does. */
  async importFile(kind: string, file: string, answerTo: Record<string, string> = {}): Promise<Answer> {
    const uploaded = await this.operator.upload("POST", `/imports?kind=${kind}`, file, {});
    const { import_id, questions } = await jsonIn(uploaded, draft);
    const answers = questions.map(({ id }) => ({ id, value: answerTo[id] }));
    demand(
      answers.every(({ value }) => value),
      `the file asks only what was foreseen: ${JSON.stringify(questions)}`,
    );
    if (answers.length > 0) await this.operator.send("PATCH", `/imports/${import_id}`, { answers });
    return this.operator.read(answer, "POST", `/imports/${import_id}/confirm`);
  }

  async pay(paymentId: string | undefined): Promise<void> {
    await this.operator.send("POST", `/rail/payments/${paymentId}/pay`, {});
  }
}
