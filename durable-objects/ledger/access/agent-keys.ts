import { eq } from "drizzle-orm";
import { type Access, ACCESS_NEEDED, exceeds, type Grant, type Tier } from "../../../core/values/access.ts";
import { HOUR_MS } from "../../../core/values/calendar.ts";
import { sha256Hex } from "../../../core/values/credentials.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import { Cached } from "../kernel/cache.ts";
import { readPolicy } from "../kernel/policy.ts";
import { refuseIfOutOfRows, unlessRefused } from "../kernel/quota.ts";
import type { Basics, Caller, Kernel } from "../kernel/services.ts";
import type { AgentCredential } from "../rpc.ts";
import { type AgentKey, agentKeys } from "./schema.ts";

type Services = Pick<Kernel, "environment" | "clock" | "db" | "cache">;

export type Agent = Caller & Grant & { keyId: string; name: string };

const cachedIds = new Cached<string | undefined>();
export const cachedKeys = new Cached<AgentKey | undefined>();

export function authenticate(context: Services & Basics, credential: AgentCredential): Agent | undefined {
  const hash = sha256Hex(credential.key);
  const keyId = cachedIds.get(
    context.cache,
    () => context.db.select().from(agentKeys).where(eq(agentKeys.keyHash, hash)).get()?.id,
    hash,
  );
  const key = keyId === undefined ? undefined : findKey(context, keyId);
  if (key?.revokedAtMs !== null) return undefined;
  noteUse(context, key, context.clock());
  return {
    actor: `agent:${key.id}`,
    origin: credential.origin,
    keyId: key.id,
    name: key.name,
    access: effectiveAccess(context, key),
    toolsets: key.toolsets.filter((toolset) => credential.toolsets?.includes(toolset) ?? true),
  };
}

/** At most once an hour, since the plan allows few writes. */
function noteUse(context: Services & Basics, key: AgentKey, nowMs: number): void {
  if ((key.lastUsedAtMs !== null && nowMs - key.lastUsedAtMs < HOUR_MS) || refuseIfOutOfRows(context, "agents")) return;
  unlessRefused(() => {
    context.db.update(agentKeys).set({ lastUsedAtMs: nowMs }).where(eq(agentKeys.id, key.id)).run();
    cachedKeys.set(context.cache, { ...key, lastUsedAtMs: nowMs }, key.id);
  });
}

export function findKey({ db, cache }: Services, keyId: string): AgentKey | undefined {
  return cachedKeys.get(cache, () => db.select().from(agentKeys).where(eq(agentKeys.id, keyId)).get(), keyId);
}

export function refuseIfKeyLapsed(
  context: Services,
  keyId: string | null | undefined,
  tier: Tier,
): Refusal | undefined {
  if (typeof keyId !== "string") return undefined;
  const key = findKey(context, keyId);
  if (key?.revokedAtMs === null && !exceeds(ACCESS_NEEDED[tier], effectiveAccess(context, key))) {
    return undefined;
  }
  return new Refusal("NOT_PERMITTED", `Key ${keyId} has been revoked, or the policy no longer allows it this.`);
}

function effectiveAccess(context: Services, key: AgentKey): Access {
  const ceiling = readPolicy(context).agent_access;
  return exceeds(key.access, ceiling) ? ceiling : key.access;
}
