import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { tryDecodeURIComponent } from "hono/utils/url";
import type { OperatorAction } from "../../core/contract/operator/action.ts";
import { type ActionName, OPERATOR_ACTIONS } from "../../core/contract/operator/actions.ts";
import { MAX_PART_BYTES, OWNER_LINK_HEADER } from "../../core/deployment/backup.ts";
import { looksLikeAgentKey, secretsMatch } from "../../core/values/credentials.ts";
import { type Environment, ENVIRONMENTS } from "../../core/values/environment.ts";
import { isRecord } from "../../core/vocabulary/inputs.ts";
import { readJsonBody } from "../../core/vocabulary/json-body.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import {
  type App,
  bearerToken,
  type FileResult,
  JSON_LINES,
  originOf,
  type RequestContext,
  sendFile,
  sendResult,
  sendUnauthorized,
} from "../http/context.ts";
import { diagnoseMarket } from "../market/diagnosis.ts";
import { signInLink } from "../pages/parts/session.ts";

export const operatorApiRoutes = new Hono<App>();

export const restoreRoutes = new Hono<App>();

const needsToken: MiddlewareHandler<App> = async (c, next) => {
  if (secretsMatch(bearerToken(c), c.var.operatorToken)) return next();
  const key = bearerToken(c);
  const environment = ENVIRONMENTS.find((each) => looksLikeAgentKey(key, each));
  if (environment) await c.env.LEDGER.getByName(environment).noteTrespass({ key, origin: originOf(c) });
  const result = new Refusal("NOT_PERMITTED", "This needs the operator token.").toResult();
  return sendUnauthorized(c, { ...result, next_step: "An agent must stop here and ask its user." });
};

const partLimit = bodyLimit({
  maxSize: MAX_PART_BYTES,
  onError: (c) =>
    sendResult(c, new Refusal("INVALID_ARGUMENT", "That is too large for a part of a backup.").toResult(), 413),
});

operatorApiRoutes.use("/api/*", needsToken);

operatorApiRoutes.post("/api/sandbox/sign-in-link", (c) => sendResult(c, { status: "ok", ...signInLink(c) }));

for (const environment of ENVIRONMENTS) {
  restoreRoutes.put(`/api/${environment}/restore`, needsToken, partLimit, (c) => restore(c, environment));
  operatorApiRoutes.get(`/api/${environment}/audit`, (c) => exportAudit(c, environment));
  operatorApiRoutes.get(`/api/${environment}/market/diagnosis`, async (c) =>
    sendResult(c, await diagnoseMarket(c, environment)),
  );
  for (const action of Object.keys(OPERATOR_ACTIONS) as ActionName[]) {
    const { route }: OperatorAction = OPERATOR_ACTIONS[action];
    const [method, path] = route?.split(" ") ?? [];
    if (method) operatorApiRoutes.on(method, `/api/${environment}${path}`, (c) => operate(c, environment, action));
  }
}

async function operate(c: RequestContext, environment: Environment, action: ActionName): Promise<Response> {
  const { fileIn, fileOut }: OperatorAction = OPERATOR_ACTIONS[action];
  const body = fileIn ? { json: { [fileIn]: await c.req.raw.bytes() } } : await readJsonBody(c.req.raw);
  if (body instanceof Refusal) return sendResult(c, body.toResult());
  const fields = body.json ?? {};
  // Anything but an object goes through as it is, for the Ledger to refuse and record.
  const input = isRecord(fields) ? { ...c.req.query(), ...fields, ...c.req.param() } : fields;

  const ledger = c.env.LEDGER.getByName(environment);
  const result = await ledger.operate({ via: "token", origin: originOf(c) }, action, input);
  return fileOut && result.status === "ok" ? sendFile(c, result as FileResult) : sendResult(c, result);
}

async function restore(c: RequestContext, environment: Environment): Promise<Response> {
  const ownerCode = tryDecodeURIComponent(c.req.header(OWNER_LINK_HEADER) ?? "");
  return sendResult(
    c,
    await c.env.LEDGER.getByName(environment).restore(await c.req.raw.bytes(), ownerCode, originOf(c)),
  );
}

async function exportAudit(c: RequestContext, environment: Environment): Promise<Response> {
  const exported = await c.env.LEDGER.getByName(environment).exportAudit();
  if (!(exported instanceof ReadableStream)) return sendResult(c, exported);
  return c.body(exported, 200, JSON_LINES);
}
