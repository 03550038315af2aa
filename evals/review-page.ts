import type { Lane } from "./harness/lane.ts";

// What the dashboard colours amber or red.
const WARNING = /<(p|ul) class="notice (?:warn|bad)"[^>]*>(.*?)<\/\1>/gs;

/** Signs in as a person does, and gives the session's cookie. */
export async function signIn({ origin, api }: Lane): Promise<string> {
  const response = await fetch(`${origin}/sandbox/sign-in`, {
    method: "POST",
    headers: { origin },
    body: new URLSearchParams({ token: api.token }),
    redirect: "manual",
  });
  await response.text();
  return response.headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");
}

/** The words of each warning on a request's page. Above its heading are the banners that every page has. */
export async function warningsOnPage({ origin }: Lane, cookie: string, intentId: string): Promise<string[]> {
  const response = await fetch(`${origin}/sandbox/intents/${intentId}`, { headers: { cookie }, redirect: "manual" });
  const page = await response.text();
  if (!response.ok) throw new Error(`A request's page was answered with HTTP ${response.status}`);
  return Array.from(page.slice(page.indexOf("<h1")).matchAll(WARNING), ([, , html = ""]) =>
    html.replaceAll(/<[^>]*>/g, " ").trim(),
  );
}
