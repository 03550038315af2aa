import {
  type McpServer,
  type Prompt as ListedPrompt,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import { Refusal } from "../../core/vocabulary/refusal.ts";

export interface Prompt {
  listed: ListedPrompt;
  /** The user's message to the agent. */
  write: (input: unknown) => string | Refusal;
}

// Not registerPrompt: which prompts a caller has is known only once its key has been looked up.
export function servePrompts({ server }: McpServer, offered: () => Promise<Prompt[]>): void {
  server.registerCapabilities({ prompts: { listChanged: false } });
  server.setRequestHandler("prompts/list", async () => ({
    prompts: (await offered()).map(({ listed }) => listed),
  }));
  server.setRequestHandler("prompts/get", async ({ params }) => {
    const prompts = await offered();
    const prompt = prompts.find(({ listed }) => listed.name === params.name);
    if (!prompt) {
      const names = prompts.map(({ listed }) => listed.name).join(", ") || "none";
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `This key has no such prompt. It has: ${names}.`);
    }
    const text = prompt.write(params.arguments);
    if (text instanceof Refusal) throw new ProtocolError(ProtocolErrorCode.InvalidParams, text.message);
    return { description: prompt.listed.description, messages: [{ role: "user", content: { type: "text", text } }] };
  });
}
