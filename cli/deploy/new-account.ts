/** What stops the first deploy to a new Cloudflare account, by how wrangler tells of it. */
const OBSTACLES: [RegExp, string][] = [
  [
    /\b10034\b/,
    "The Cloudflare account's email address is not verified. Open the link in Cloudflare's email, which your profile there can send again.",
  ],
  [
    /\b10063\b|workers\.dev subdomain/,
    "The Cloudflare account has no workers.dev subdomain. Choose one under Workers & Pages at https://dash.cloudflare.com.",
  ],
];

export function obstacleIn(said: string): string | undefined {
  return OBSTACLES.find(([sign]) => sign.test(said))?.[1];
}
