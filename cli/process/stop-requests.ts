import { spawnSync } from "node:child_process";
import manifest from "../../package.json" with { type: "json" };

const PARENT_CHECK_MS = 250;

/** Calls `stop` when this process is asked to end, in place of ending it. */
export function onStopRequest(stop: () => void): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);

  // npm passes a signal only to the shell that runs its script. Some shells die without passing it on, and some
  // outlive an npm that is killed outright.
  if (process.env.npm_package_name !== manifest.name) return;
  const parent = process.ppid;
  const npm = parentOfShell(parent) ?? parent;
  setInterval(() => {
    if (process.ppid !== parent || !isRunning(npm)) stop();
  }, PARENT_CHECK_MS).unref();
}

/** Undefined if the process is no shell, or there is no `ps` to ask. */
function parentOfShell(pid: number): number | undefined {
  const { stdout } = spawnSync("ps", ["-o", "ppid=,comm=", "-p", String(pid)], { encoding: "utf8" });
  const parent = /^\s*(\d+) .*sh$/m.exec(stdout ?? "")?.[1];
  return parent === undefined ? undefined : Number(parent);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}
