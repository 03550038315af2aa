// An editor passes a link in its own scheme to the extension that the link's host names.
const EDITORS = new Map([
  ["vscode:", "VS Code"],
  ["vscode-insiders:", "VS Code Insiders"],
  ["vscodium:", "VSCodium"],
  ["cursor:", "Cursor"],
  ["windsurf:", "Windsurf"],
]);

/**
 * Who gets the code, for the person who consents. An extension's id can look like a website's host, so it is never
 * shown alone. Undefined for any other scheme, where the host would mean nothing.
 */
export function recipientOf(callback: string): string | undefined {
  const { protocol, hostname } = new URL(callback);
  if (protocol === "https:" || protocol === "http:") return hostname;
  const editor = EDITORS.get(protocol);
  return editor && hostname ? `${editor} extension ${hostname}` : undefined;
}
