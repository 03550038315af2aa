import {
  type CallToolResult,
  type EmbeddedResource,
  type Implementation,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  type Tool,
} from "@modelcontextprotocol/server";
import { logBug } from "../../core/privacy/log.ts";
import type { KnownValues } from "../../core/privacy/masking.ts";
import { type Prompt, servePrompts } from "./prompts.ts";

/** Where an outcome holds a file, which goes beside its JSON. */
export const ATTACHMENT = Symbol("attachment");

/** Arguments that a client adds to every call by itself: n8n's, and Gemini's. */
const CLIENT_ARGUMENTS = ["toolCallId", "wait_for_previous"];

/** What a caller receives: one JSON object with a `status`. */
export interface Outcome {
  status: "ok" | "refused" | "not_available";
  [ATTACHMENT]?: EmbeddedResource;
  [field: string]: unknown;
}

/** One caller's tools. */
export interface View {
  list(): Promise<Tool[]>;
  /** Also true of a tool that this caller may not use, so that calling it is a coded refusal. */
  has(tool: string): boolean;
  call(tool: string, input: unknown): Promise<Outcome>;
}

export interface ServerSettings {
  info: Implementation;
  instructions: string;
  /** The answer to a call that threw. The SDK would pass the error's message on to the client. */
  onBug: Outcome;
  isError(outcome: Outcome): boolean;
  /** What the log of a bug must not show. */
  known?(): KnownValues;
  /** This caller's prompts, where the host has any. */
  prompts?: () => Promise<Prompt[]>;
}

export function createServer(settings: ServerSettings, view: View): McpServer {
  const mcp = new McpServer(settings.info, { instructions: settings.instructions });

  // Not registerTool: the SDK would reject bad arguments itself, with no code and no audit entry.
  mcp.server.registerCapabilities({ tools: { listChanged: false } });
  mcp.server.setRequestHandler("tools/list", async () => {
    const tools = await view.list().catch((error: unknown) => {
      logBug("tools/list", error, settings.known?.());
      throw new ProtocolError(ProtocolErrorCode.InternalError, "The tools could not be listed.");
    });
    return { tools };
  });
  mcp.server.setRequestHandler("tools/call", async ({ params }) => {
    const outcome = await answer(view, params.name, ownArguments(params.arguments)).catch((error: unknown) => {
      if (error instanceof ProtocolError) throw error;
      logBug(`tools/call of ${params.name}`, error, settings.known?.());
      return settings.onBug;
    });
    return toToolResult(outcome, settings.isError(outcome));
  });
  if (settings.prompts) servePrompts(mcp, settings.prompts);
  return mcp;
}

function ownArguments(given: Record<string, unknown> | undefined): Record<string, unknown> | undefined {
  return given && Object.fromEntries(Object.entries(given).filter(([name]) => !CLIENT_ARGUMENTS.includes(name)));
}

async function answer(view: View, tool: string, input: unknown): Promise<Outcome> {
  if (view.has(tool)) return view.call(tool, input);
  const names = (await view.list()).map(({ name }) => name);
  throw new ProtocolError(
    ProtocolErrorCode.InvalidParams,
    `There is no such tool. The tools are: ${names.join(", ")}.`,
  );
}

function toToolResult({ [ATTACHMENT]: attachment, ...outcome }: Outcome, isError: boolean): CallToolResult {
  const content = [{ type: "text" as const, text: JSON.stringify(outcome) }, ...(attachment ? [attachment] : [])];
  // Older clients check structured content against the output schema even on an error.
  return isError ? { content, isError } : { content, structuredContent: outcome };
}
