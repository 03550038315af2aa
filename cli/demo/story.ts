import type { LocalServer } from "../dev/local-server.ts";
import { Agent } from "./agent.ts";
import { closeTheBooks } from "./books.ts";
import { billCustomers, collectDebitOrders, seeWhoOwes } from "./getting-paid.ts";
import { refundThroughLostReply, resistInjection } from "./mishaps.ts";
import { paySuppliersAndStaff } from "./paying.ts";
import { Stage } from "./stage.ts";

// The sandbox's bank takes its time over the link and the refund, so they come first.
const SCENES = [
  billCustomers,
  refundThroughLostReply,
  resistInjection,
  seeWhoOwes,
  paySuppliersAndStaff,
  collectDebitOrders,
  closeTheBooks,
];

/** Plays the bakery's month on an empty sandbox, and then `ending`. */
export async function playMonth(
  server: LocalServer,
  print: (line: string) => void,
  ending: (stage: Stage) => Promise<void>,
): Promise<void> {
  const agent = await Agent.connect(`${server.url}/mcp/sandbox`, server.agentKey);
  const stage = new Stage(server, agent, print);
  try {
    for (const scene of [...SCENES, ending]) await scene(stage);
  } finally {
    await agent.close();
  }
}
