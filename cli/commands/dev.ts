import * as z from "zod";
import { type LocalServer, withLocalServer } from "../dev/local-server.ts";
import { withScratchServer } from "../dev/scratch-server.ts";
import { LocalState } from "../local/local-state.ts";
import { Failure } from "../process/failure.ts";

export interface DevOptions {
  port: number;
  state: string;
  var: string[];
  json?: boolean;
  sample?: boolean;
}

/** What the welcome says of this sandbox. */
interface Wording {
  clientName: string;
  firstQuestion: string;
  closing: string;
}

const SAMPLE_WORDING: Wording = {
  clientName: "randgate-sample",
  firstQuestion: "Who still owes us money, and what did we spend in the last four weeks?",
  closing: `This is a sample bakery, whose every name and number is invented. It is apart from your own data,
and starts afresh each time, with a new key. Press Ctrl+C to stop.`,
};

export function dev(options: DevOptions): Promise<void> {
  return options.sample ? serveSample(options) : serveOwnData(options);
}

async function serveOwnData(options: DevOptions): Promise<void> {
  const variables = Object.fromEntries(options.var.map(splitVariable));
  const state = new LocalState(options.state);
  await withLocalServer({ port: options.port, state, variables }, (server) =>
    serve(server, options, {
      clientName: "randgate",
      firstQuestion: "Make a pay link for R250 with the reference INV-1001.",
      closing: `To look around a sample business instead: npm start -- --sample
The operator token is in ${state.variablesFile}. Press Ctrl+C to stop.`,
    }),
  );
}

// Never kept: its dates count from today, and what waits in its inbox would have lapsed by tomorrow.
async function serveSample(options: DevOptions): Promise<void> {
  const [{ playMonth }, { leaveRequestsWaiting }] = await Promise.all([
    import("../demo/story.ts"),
    import("../demo/inbox.ts"),
  ]);
  if (!options.json) console.log("Playing the sample business's month, which takes about half a minute.");
  await withScratchServer({ port: options.port, variables: {} }, async (server) => {
    await playMonth(
      server,
      () => {},
      ({ agent }) => leaveRequestsWaiting(agent),
    );
    await serve(server, options, SAMPLE_WORDING);
  });
}

async function serve(server: LocalServer, { json }: DevOptions, wording: Wording): Promise<void> {
  const { url, agentKey: agent_key, operator } = server;
  console.log(
    json ? JSON.stringify({ url, agent_key, operator_token: operator.token }) : await welcome(server, wording),
  );
  if (!(await server.ended).interrupted) throw new Failure("wrangler stopped unexpectedly.");
}

// Not left to commander, whose message would quote what may be a secret.
function splitVariable(text: string): [string, string] {
  const [, name, value] = /^(\w+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new Failure("--var takes NAME=VALUE.");
  return [name, value];
}

async function welcome({ url, agentKey, operator }: LocalServer, wording: Wording): Promise<string> {
  const signIn = z.object({ url: z.string() }).parse(await operator.send("POST", "/sign-in-link"));
  return `
Randgate is running. This is the sandbox: no real money moves.

  MCP URL      ${url}/mcp/sandbox
  Sandbox key  ${agentKey}

1. Connect an agent. For Claude Code:

  claude mcp add --transport http ${wording.clientName} ${url}/mcp/sandbox --header "Authorization: Bearer ${agentKey}"

2. Sign in to approve what it proposes. This link is for you, not for the agent:

  ${signIn.url}

3. Ask it: "${wording.firstQuestion}"

${wording.closing}`;
}
