import { type Call, Connection, type Reply } from "./connection.ts";

const PROTOCOL = "2026-07-28";
const META = {
  "io.modelcontextprotocol/protocolVersion": PROTOCOL,
  "io.modelcontextprotocol/clientCapabilities": {},
};

/** One kind of request to one server. A reply that lacks `expected` ends the benchmark. */
export interface Case {
  origin: string;
  next(): Call;
  expected: string[];
  /** By default, 200. */
  status?: number;
}

export function mcpCall(key: string, tool?: string, input?: object): Call {
  const method = tool ? "tools/call" : "tools/list";
  return {
    path: key.includes("_production_") ? "/mcp/production" : "/mcp/sandbox",
    headers: {
      authorization: `Bearer ${key}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": PROTOCOL,
      "mcp-method": method,
      ...(tool && { "mcp-name": tool }),
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { name: tool, arguments: input, _meta: META } }),
  };
}

let invoices = 0;

export function newPayment(): { idempotency_key: string; amount_zar: string; reference: string } {
  return { idempotency_key: crypto.randomUUID(), amount_zar: "1250.00", reference: `INV-${++invoices}` };
}

function check({ status, body }: Reply, each: Case): void {
  if (status !== (each.status ?? 200) || !each.expected.every((part) => body.includes(part))) {
    throw new Error(`A reply was not as expected: HTTP ${status} ${body.slice(0, 600)}`);
  }
}

export function demand(holds: boolean, what: string): void {
  if (!holds) throw new Error(`It is not so that ${what}`);
}

/** Far above an unhindered call, and far below a wait behind a rail or a flood. */
export const QUICK_MS = 100;

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
}

export function rounded(value: number, places = 2): number {
  return Number(value.toFixed(places));
}

/** Each connection sends its next request when the last is answered. With no duration, it sends one. */
export async function drive(
  each: Case,
  { connections, durationMs }: { connections: number; durationMs: number },
): Promise<{ perSecond: number; medianMs: number }> {
  const open = await Promise.all(Array.from({ length: connections }, () => Connection.open(each.origin)));
  const latenciesMs: number[] = [];
  const startMs = performance.now();
  try {
    await Promise.all(
      open.map(async (connection) => {
        for (let sentMs = startMs; sentMs <= startMs + durationMs; sentMs = performance.now()) {
          check(await connection.send(each.next()), each);
          latenciesMs.push(performance.now() - sentMs);
        }
      }),
    );
  } finally {
    for (const connection of open) connection.close();
  }
  return { perSecond: (latenciesMs.length * 1000) / (performance.now() - startMs), medianMs: median(latenciesMs) };
}
