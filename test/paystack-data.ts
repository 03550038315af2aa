import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { readDocument } from "../gateway/library/openapi/document.ts";
import { outsideData } from "./outside-data.ts";

/** What each operation takes, from dist/paystack.yaml of PaystackOSS/openapi (MIT). */
export function readPaystackRequests() {
  const folder = outsideData("openapi");
  if (!folder) return null;
  const { endpoints } = readDocument(readFileSync(path.join(folder, "paystack.yaml"), "utf8"));
  return endpoints.map(({ method, path: template, parameters, body }) => ({ method, template, parameters, body }));
}

/** The sample replies and events of PaystackOSS/doc-code-snippets (ISC), as text, by name. */
export function readPaystackSamples() {
  const folder = outsideData("paystack");
  if (!folder) return null;
  const names = readdirSync(folder).filter((name) => name.endsWith(".json"));
  return Object.fromEntries(
    names.map((name) => [path.parse(name).name, readFileSync(path.join(folder, name), "utf8")]),
  );
}
