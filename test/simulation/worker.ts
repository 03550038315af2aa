import { DurableObject } from "cloudflare:workers";
import { runSeed } from "./run.ts";

/** Lends its SQLite database to one seed after another. */
export class Simulation extends DurableObject {
  override async fetch(request: Request) {
    const { seed, isTraced } = await request.json<{ seed: number; isTraced: boolean }>();
    await this.ctx.storage.deleteAll();
    return new Response(JSON.stringify(await runSeed(seed, this.ctx.storage, isTraced)));
  }
}

export default {
  fetch: (request: Request, env: any) => env.SIMULATION.getByName("only").fetch(request),
};
