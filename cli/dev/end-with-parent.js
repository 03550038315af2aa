import process from "node:process";

// Loaded into wrangler. A parent that is killed outright can tell nobody, but its channel closes.
process.once("disconnect", () => process.kill(process.pid));
// Listening would otherwise keep the process alive.
process.channel?.unref();
