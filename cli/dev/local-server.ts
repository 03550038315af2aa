import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import path from "node:path";
import * as z from "zod";
import { OperatorClient } from "../client/operator-client.ts";
import type { LocalState } from "../local/local-state.ts";
import { modernNode, PACKAGE_ROOT } from "../local/node-runtime.ts";
import { copyConfig, QUIET_WRANGLER, TSCONFIG_ARGUMENT, WRANGLER_SCRIPT } from "../local/wrangler-environment.ts";
import { Failure } from "../process/failure.ts";
import { onStopRequest } from "../process/stop-requests.ts";

const LOOPBACK = "127.0.0.1";
const readyMessage = z.object({ event: z.literal("DEV_SERVER_READY"), port: z.number() });

interface ServerOptions {
  port: number;
  state: LocalState;
  variables: Record<string, string>;
}

export interface LocalServer {
  url: string;
  agentKey: string;
  operator: OperatorClient;
  /** Resolves when wrangler has ended, and says whether a signal to this process asked for that. */
  ended: Promise<{ interrupted: boolean }>;
}

/** Runs the Worker under `wrangler dev` for as long as `use` takes. */
export async function withLocalServer(
  options: ServerOptions,
  use: (server: LocalServer) => Promise<void>,
): Promise<void> {
  const { state, variables } = options;
  const node = modernNode();
  await refuseBusyPort(options.port);
  const { RANDGATE_OPERATOR_TOKEN: operatorToken = "" } = { ...state.ensureVariables(), ...variables };

  const wrangler = spawn(node, wranglerArguments(options), {
    cwd: state.wranglerFolder,
    env: { ...process.env, ...QUIET_WRANGLER, WRANGLER_REGISTRY_PATH: path.join(state.wranglerFolder, "registry") },
    // Standard output is kept for Randgate's own lines.
    stdio: ["ignore", process.stderr, "pipe", "ipc"],
  });
  wrangler.stderr?.pipe(process.stderr);
  // Its bundler prints a crash report if it is stopped in the middle of a build.
  const stop = (): void => {
    if (wrangler.kill()) wrangler.stderr?.unpipe().resume();
  };
  let interrupted = false;
  onStopRequest(() => {
    if (!interrupted) stop();
    interrupted = true;
  });
  const ended = once(wrangler, "exit").then(() => ({ interrupted }));
  const ready = new Promise<number>((resolve) => {
    wrangler.on("message", (message) => {
      const parsed = readyMessage.safeParse(typeof message === "string" ? JSON.parse(message) : message);
      if (parsed.success) resolve(parsed.data.port);
    });
  });

  try {
    const port = await Promise.race([ready, ended]);
    if (typeof port !== "number") throw new Failure("wrangler stopped before the Worker was ready.");
    const url = `http://${LOOPBACK}:${port}`;
    state.saveOrigin(url);
    const operator = new OperatorClient(url, operatorToken);
    await use({ url, operator, ended, agentKey: await ensureAgentKey(url, operator, state) });
  } catch (error) {
    throw interrupted ? new Failure("Interrupted.") : error;
  } finally {
    state.forgetOrigin();
    stop();
    await ended;
  }
}

function wranglerArguments({ port, state, variables }: ServerOptions): string[] {
  return [
    `--import=${new URL("end-with-parent.js", import.meta.url).href}`,
    WRANGLER_SCRIPT,
    "dev",
    path.join(PACKAGE_ROOT, "worker", "index.ts"),
    TSCONFIG_ARGUMENT,
    `--config=${copyConfig(state.wranglerFolder, { isLocal: true })}`,
    `--env-file=${state.writeEnvFile()}`,
    `--persist-to=${path.join(state.wranglerFolder, "state")}`,
    `--ip=${LOOPBACK}`,
    `--port=${port}`,
    "--inspector-port=0",
    // At the default level wrangler prints each request's URL.
    "--log-level=warn",
    ...Object.entries(variables).map(([name, value]) => `--var=${name}:${value}`),
  ];
}

async function refuseBusyPort(port: number): Promise<void> {
  const probe = createServer().listen(port, LOOPBACK);
  await once(probe, "listening").catch(() => {
    throw new Failure(`Port ${port} is in use or not allowed. Choose another with: npm start -- --port 8788`);
  });
  await once(probe.close(), "close");
}

/** The saved key, or a new one if there is none or it has been revoked. */
async function ensureAgentKey(url: string, operator: OperatorClient, state: LocalState): Promise<string> {
  const saved = state.agentKey;
  if (saved) {
    const response = await fetch(`${url}/mcp/sandbox`, {
      method: "HEAD",
      headers: { authorization: `Bearer ${saved}` },
    });
    // MCP takes only POST, but says so only to a key that it accepts.
    if (response.status === 405) return saved;
  }
  const minted = await operator.send("POST", "/keys", { name: "Local agent", access: "execute" });
  const { key } = z.object({ key: z.string() }).parse(minted);
  state.saveAgentKey(key);
  return key;
}
