import { type ActionName, type ActionOutput, OPERATOR_ACTIONS } from "../../core/contract/operator/actions.ts";
import { importDraft, type ImportKindName } from "../../core/contract/operator/imports.ts";
import type { IntentResult } from "../../core/vocabulary/intent.ts";
import { type SandboxState, sandboxState } from "../../core/vocabulary/sandbox.ts";
import { jsonIn } from "../client/operator-client.ts";
import type { LocalServer } from "../dev/local-server.ts";
import type { Agent } from "./agent.ts";
import { expectThat } from "./expectations.ts";

type Speaker = "you" | "agent" | "Randgate" | "customer" | "";

/** Where the story is played: its agent, its owner on the operator API, and what is told of them. */
export class Stage {
  constructor(
    readonly server: Omit<LocalServer, "ended">,
    readonly agent: Agent,
    private readonly print: (line: string) => void,
  ) {}

  scene(title: string): void {
    this.print(`\n${title}`);
  }

  say(who: Speaker, what: string): void {
    this.print(`  ${who.padEnd(9)} ${what}`);
  }

  /** The owner's call of the operator API, whose answer must be that of `action`. */
  async owner<Name extends ActionName>(
    action: Name,
    method: string,
    path: string,
    body?: object,
  ): Promise<ActionOutput<Name>> {
    const answer = await this.server.operator.send(method, path, body);
    return OPERATOR_ACTIONS[action].output.parse(answer) as ActionOutput<Name>;
  }

  async approve({ intent_id }: IntentResult): Promise<void> {
    await this.server.operator.send("POST", `/intents/${intent_id}/approve`);
  }

  async approveAndSend(intent: IntentResult): Promise<IntentResult> {
    await this.approve(intent);
    return this.agent.call("execute_intent", { intent_id: intent.intent_id });
  }

  /** Uploads a file that raises no question, and confirms it. */
  async upload(kind: ImportKindName, file: string): Promise<ActionOutput<"confirm_import">> {
    const answer = await this.server.operator.upload("POST", `/imports?kind=${kind}`, file, {});
    const { import_id, ready, questions, problems } = await jsonIn(answer, importDraft);
    expectThat(ready, `the ${kind} to read plainly, but it raised ${JSON.stringify([...questions, ...problems])}`);
    return this.owner("confirm_import", "POST", `/imports/${import_id}/confirm`);
  }

  /** The file of an approved run, for the bank or the provider. */
  async fileOf({ intent_id }: IntentResult): Promise<string> {
    return (await this.server.operator.open("POST", `/intents/${intent_id}/file`)).text();
  }

  /** What the sandbox's payment provider really did. */
  rail(): Promise<SandboxState> {
    return this.server.operator.read(sandboxState, "GET", "/rail");
  }
}
