import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { LocalState } from "../local/local-state.ts";
import { type LocalServer, withLocalServer } from "./local-server.ts";

/** A server with secrets and data of its own, in a new folder that is removed afterwards. */
export async function withScratchServer(
  options: { port: number; variables: Record<string, string> },
  use: (server: LocalServer, folder: string) => Promise<void>,
): Promise<void> {
  const folder = await mkdtemp(path.join(tmpdir(), "randgate-scratch-"));
  try {
    await withLocalServer({ ...options, state: new LocalState(folder) }, (server) => use(server, folder));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
