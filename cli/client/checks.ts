import * as z from "zod";
import { type Check, deploymentStatus, type DeploymentStatus, diagnosis } from "../../core/deployment/deployment.ts";
import { type Environment, ENVIRONMENTS } from "../../core/values/environment.ts";
import { Failure } from "../process/failure.ts";
import { failureIn, jsonIn, type OperatorClient, reach, Refused } from "./operator-client.ts";
import { operatorOf, type Target } from "./target.ts";

const resourceMetadata = z.object({ resource: z.string(), authorization_servers: z.array(z.string()) });
const serverMetadata = z.object({
  issuer: z.string(),
  authorization_endpoint: z.string(),
  token_endpoint: z.string(),
  registration_endpoint: z.string(),
  code_challenge_methods_supported: z.array(z.string()),
});

/** Gives the detail of its own pass, or a list of checks. It fails by throwing a Failure. */
type Step = () => Promise<string | Check[]>;

/** What a client and an operator would find, in the order that they would find it. */
export async function checkDeployment(target: Target): Promise<Check[]> {
  const { origin } = target;
  const checks: Check[] = [];

  /** Answers whether nothing failed. */
  async function run(name: string, step: Step): Promise<boolean> {
    const added = await attempt(name, step);
    checks.push(...added);
    return added.every(({ outcome }) => outcome !== "failed");
  }

  if (!(await run("address", () => checkAddress(origin)))) return checks;
  for (const environment of ENVIRONMENTS) await run(`${environment} MCP`, () => checkChallenge(origin, environment));
  await run("OAuth", () => checkAuthorizationServer(origin));
  if (!(await run("operator token", () => checkToken(target)))) return checks;
  for (const environment of ENVIRONMENTS)
    await run(environment, () => checkEnvironment(operatorOf(target, environment)));
  await run("market data", () => relay(operatorOf(target, "production"), "/market/diagnosis", "market"));
  return checks;
}

async function attempt(name: string, step: Step): Promise<Check[]> {
  try {
    const found = await step();
    return typeof found === "string" ? [{ name, outcome: "ok", detail: found }] : found;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return [{ name, outcome: "failed", detail: error.message }];
  }
}

function demand(holds: boolean, problem: string): asserts holds {
  if (!holds) throw new Failure(problem);
}

async function checkAddress(origin: string): Promise<string> {
  const response = await reach(`${origin}/api/production/status`);
  const failure = await failureIn(response);
  if (response.status === 401 && failure instanceof Refused) return origin;
  throw failure;
}

/** A client finds its way to sign in only if each of these names the next. */
async function checkChallenge(origin: string, environment: Environment): Promise<string> {
  const mcpUrl = `${origin}/mcp/${environment}`;
  const metadataUrl = `${origin}/.well-known/oauth-protected-resource/mcp/${environment}`;
  for (const method of ["GET", "POST"]) {
    const response = await reach(mcpUrl, { method });
    await response.body?.cancel();
    demand(
      response.status === 401,
      `${method} ${mcpUrl} answered HTTP ${response.status}, not 401. Is a bot rule or Access in front of it?`,
    );
    demand(
      response.headers.get("www-authenticate")?.includes(`resource_metadata="${metadataUrl}"`) === true,
      `The 401 from ${mcpUrl} does not point to ${metadataUrl}.`,
    );
  }
  const { resource, authorization_servers } = await jsonIn(await reach(metadataUrl), resourceMetadata);
  demand(resource === mcpUrl, `Its metadata names ${resource}, not ${mcpUrl}.`);
  demand(authorization_servers[0] === origin, `Its metadata does not send clients to ${origin} to sign in.`);
  return `${mcpUrl} asks a stranger to sign in.`;
}

async function checkAuthorizationServer(origin: string): Promise<string> {
  const response = await reach(`${origin}/.well-known/oauth-authorization-server`);
  const { issuer, code_challenge_methods_supported, ...endpoints } = await jsonIn(response, serverMetadata);
  demand(issuer === origin, `The issuer is ${issuer}, not ${origin}.`);
  for (const [name, url] of Object.entries(endpoints)) demand(url.startsWith(`${origin}/`), `${name} is at ${url}.`);
  demand(code_challenge_methods_supported.includes("S256"), "PKCE with S256 is not offered.");
  return "The issuer is this address.";
}

async function checkToken(target: Target): Promise<string> {
  await operatorOf(target, "production")
    .read(deploymentStatus, "GET", "/status")
    .catch((error: unknown) => {
      // A refusal comes from behind the token's check, and is reported with its environment.
      if (!(error instanceof Refused)) throw error;
    });
  return "Accepted.";
}

async function checkEnvironment(operator: OperatorClient): Promise<Check[]> {
  const { environment } = operator;
  const status = await operator.read(deploymentStatus, "GET", "/status");
  const name = `${environment} rail`;
  const detail = "No credentials yet. Add them with: randgate deploy --set NAME";
  const rail: Check[] =
    status.rails.length === 0
      ? [{ name, outcome: "warning", detail }]
      : await attempt(name, () => relay(operator, "/diagnosis", environment));
  return [...judgeStatus(environment, status), ...rail];
}

function judgeStatus(environment: Environment, status: DeploymentStatus): Check[] {
  const checks: Check[] = [
    status.frozen
      ? { name: environment, outcome: "warning", detail: "Frozen: nothing is sent until an owner unfreezes it." }
      : { name: environment, outcome: "ok", detail: `Running. Rail: ${status.rail}.` },
    ...status.rails
      .filter(({ problem }) => problem === undefined)
      .map(({ name, operations, limitations }): Check => ({
        name: `${environment} rail: ${name}`,
        outcome: "ok",
        detail: [`Serves ${operations.join(", ")}.`, ...limitations].join(" "),
      })),
  ];
  if (status.quota?.stopped) {
    const detail = `About ${status.quota.rows_written} of the day's ${status.quota.rows_allowed} rows are written, so some work waits for midnight UTC. On the paid plan, set DAILY_ROW_WRITES.`;
    checks.push({ name: `${environment} quota`, outcome: "warning", detail });
  }
  if (environment !== "production") return checks;

  const noOwner = "Nobody has enrolled. Open the owner link, or make another with: randgate deploy --owner-link";
  checks.push(
    status.owners === 0
      ? { name: "owners", outcome: "warning", detail: noOwner }
      : { name: "owners", outcome: "ok", detail: `${status.owners} enrolled.` },
  );
  if (status.next_secret_fingerprint !== undefined) {
    const detail = "A rotation was not finished. Run: randgate deploy --rotate-secret";
    checks.push({ name: "deployment secret", outcome: "warning", detail });
  }
  return checks;
}

/** Whatever checks the deployment runs itself. */
async function relay(operator: OperatorClient, path: string, subject: string): Promise<Check[]> {
  const { checks } = await operator.read(diagnosis, "GET", path);
  return checks.map(({ rail, name, ...check }) => ({
    name: [subject, rail, name].filter(Boolean).join(" "),
    ...check,
  }));
}
