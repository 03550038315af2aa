import { cloudflareTest } from "@cloudflare/vitest-plugin";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { QUIET_WRANGLER } from "./cli/local/wrangler-environment.ts";
import { newOperatorToken, newSecret } from "./core/values/credentials.ts";
import { readPaystackRequests, readPaystackSamples } from "./test/paystack-data.ts";
import { readVectors } from "./test/vectors.ts";

Object.assign(process.env, QUIET_WRANGLER);

const workerd = cloudflareTest({
  remoteBindings: false,
  wrangler: { configPath: "./wrangler.toml" },
  miniflare: {
    bindings: { RANDGATE_SECRET: newSecret(), RANDGATE_OPERATOR_TOKEN: newOperatorToken() },
    // A request that a test has not mocked ends here, and never leaves the machine.
    outboundService: () => new Response("Tests have no network", { status: 503 }),
  },
});

export default defineConfig({
  test: {
    // The default leaves one core idle, which on two is half.
    maxWorkers: Math.min(availableParallelism(), 4),
    projects: [
      {
        plugins: [workerd],
        test: {
          name: "workerd",
          // Loading the Worker anew for each file would take longer than the tests.
          isolate: false,
          setupFiles: "test/workerd/support/fresh-file.ts",
          include: ["test/workerd/**/*.test.ts"],
          provide: {
            vectors: readVectors(),
            paystackRequests: readPaystackRequests(),
            paystackSamples: readPaystackSamples(),
          },
          testTimeout: 60_000,
        },
      },
      ...["node", "slow"].map((name) => ({
        test: { name, include: [`test/${name}/**/*.test.ts`], testTimeout: 120_000, hookTimeout: 120_000 },
      })),
    ],
  },
});
