import { existsSync } from "node:fs";
import path from "node:path";

/** A folder of other people's files, which are not kept here. Its tests skip only if it does not exist. */
export function outsideData(name: "vectors" | "market" | "openapi" | "paystack" | "run-files" | "files") {
  const folder = path.join(process.env.RANDGATE_TEST_DATA ?? "../shared/data", name);
  return existsSync(folder) ? folder : undefined;
}
