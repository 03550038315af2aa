import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { buildCatalog } from "../../../gateway/library/index.ts";
import { outsideData } from "../../outside-data.ts";
import { score, TUNING } from "../../search/requests.ts";
import { gatewayOver } from "./support.ts";

// paystack.yaml is dist/paystack.yaml of PaystackOSS/openapi at 9678dea922 (MIT). It is not kept here.
const FOLDER = outsideData("openapi");
const readCatalog = () => buildCatalog(readFileSync(path.join(FOLDER ?? "", "paystack.yaml"), "utf8"));

// Model-labelled. Every other GET is a read, and every other write is destructive.
const LABELS = {
  create: `POST /bank/validate, POST /customer, POST /customer/{code}/identification, POST /dedicated_account,
    POST /page/{id}/product, POST /plan, POST /product, POST /storefront, POST /storefront/{id}/duplicate,
    POST /storefront/{id}/product`,
  update: `PUT /customer/{code}, GET /dedicated_account/requery, PUT /integration/payment_session_timeout,
    PUT /product/{id}, PUT /storefront/{id}, PUT /terminal/{terminal_id}, PUT /virtual_terminal/{code}`,
  destructive: "GET /bulkcharge/pause/{code}, GET /bulkcharge/resume/{code}",
  credentials: `POST /charge/submit_otp, POST /charge/submit_pin, POST /transfer/disable_otp,
    POST /transfer/disable_otp_finalize, POST /transfer/enable_otp, POST /transfer/resend_otp`,
  hosted_session: `POST /customer/{id}/initialize-direct-debit, POST /customer/authorization/initialize,
    GET /dispute/{id}/upload_url, POST /subscription/{code}/manage/email, GET /subscription/{code}/manage/link,
    POST /transaction/initialize`,
  outbound_destination: `POST /dedicated_account/assign, POST /dedicated_account/split,
    POST /refund/retry_with_customer_details/{id}, POST /subaccount, PUT /subaccount/{code}, POST /transferrecipient,
    PUT /transferrecipient/{code}, POST /transferrecipient/bulk, POST /virtual_terminal,
    POST /virtual_terminal/{code}/destination/assign, POST /virtual_terminal/{code}/destination/unassign`,
  bulk_export: "GET /dispute/export, GET /transaction/export, GET /transfer/export",
};

test.skipIf(!FOLDER)("every operation of Paystack's API gets its label", () => {
  const labels = new Map(
    Object.entries(LABELS).flatMap(([label, routes]) => routes.split(/,\s+/).map((route) => [route, label] as const)),
  );
  const { operations, excluded } = readCatalog();
  const all = [...operations, ...excluded];
  expect(all).toHaveLength(163);
  for (const each of all) {
    const route = `${each.method} ${each.path}`;
    const usual = each.method === "GET" ? "read" : "destructive";
    expect.soft("tier" in each ? each.tier : each.reason, route).toBe(labels.get(route) ?? usual);
  }
});

test.skipIf(!FOLDER)("Paystack's operations can be found, described and called", async () => {
  const catalog = readCatalog();
  const { call, dispatch } = await gatewayOver({ catalog });
  for (const [query, operation] of [
    ["refund a payment", "refund_create"],
    ["how much is my balance", "balance_fetch"],
    ["add a new client", "customer_create"],
    ["show chargebacks", "dispute_list"],
  ]) {
    const { items } = await call("search_operations", { query, limit: 5 });
    expect.soft(items, query).toContainEqual(expect.objectContaining({ operation }));
  }
  const { hits, total, misses } = await score(TUNING.paystack, (input) => call("search_operations", input));
  expect(hits / total, misses.join("\n")).toBeGreaterThanOrEqual(0.9);
  for (const { name: operation, tier } of catalog.operations) {
    expect(await call("describe_operation", { operation })).toMatchObject({ tier, input_schema: { type: "object" } });
    expect([undefined, "INVALID_ARGUMENT"], operation).toContain((await call(`run_${tier}`, { operation })).code);
  }
  const body = { transaction: "T1", amount: 100 };
  await call("run_destructive", { operation: "refund_create", input: { body } });
  expect(dispatch.mock.lastCall?.slice(0, 2)).toMatchObject([{ method: "POST", path: "/refund" }, { body }]);
});
