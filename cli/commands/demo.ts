import { ACCOUNT } from "../demo/bakery.ts";
import { checkTheRecord } from "../demo/books.ts";
import { playMonth } from "../demo/story.ts";
import { withScratchServer } from "../dev/scratch-server.ts";

export async function demo(): Promise<void> {
  console.log(`A month at ${ACCOUNT.name}, in a sandbox. Every name and number is invented.
A script plays you and your AI agent. The figures are the server's own.`);
  // The demo calls no outside service.
  await withScratchServer({ port: 0, variables: { MARKET_SOURCES: "none" } }, (server, folder) =>
    playMonth(server, console.log, (stage) => checkTheRecord(stage, folder)),
  );
  console.log("\nTo look around this business yourself: npm start -- --sample");
}
