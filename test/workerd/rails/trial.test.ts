import { describe, expect, test, vi } from "vitest";
import { TRIAL_CHECKS } from "../../../core/deployment/trial.ts";
import { api, chain, PAYER, setPolicy } from "../support/actors.ts";
import { productionApi } from "../support/production.ts";
import { advance, http, restart, sandboxRail, standInForStitch, useFreshWorld } from "../support/world.ts";
import { replay } from "./replay.ts";
import { deliverWebhooks, NAMES, serve, STAND_INS } from "./stand-ins/index.ts";
import { OzowStandIn, PAYER_ACCOUNT } from "./stand-ins/ozow.ts";
import { PeachStandIn } from "./stand-ins/peach.ts";
import type { StandIn } from "./stand-ins/stand-in.ts";

useFreshWorld();

const start = (rail: string, with_payer = false) => api("POST", "/trials", { rail, with_payer });
const proceed = ({ trial_id }: any, stop = false) => api("POST", `/trials/${trial_id}`, { stop });
const linkIdIn = ({ pay_url }: any): string => pay_url.split("/").at(-1);

/** The checks that had this outcome, by their short names. */
function having(outcome: string, { checks }: any) {
  const pairs = Object.entries(TRIAL_CHECKS);
  return pairs
    .filter(([, point]) => checks.some((each: any) => each.point === point && each.outcome === outcome))
    .map(([name]) => name);
}

async function paidTrial(standIn: StandIn, deliver = deliverWebhooks) {
  const started = await start(standIn.name, true);
  expect(await proceed(started)).toMatchObject({ waits_for: "payer", pay_url: started.pay_url });
  standIn.pay(linkIdIn(started));
  await deliver(standIn);
  let progress = await proceed(started);
  standIn.finishRefunds();
  await deliver(standIn);
  for (const stop of [false, true]) if (!progress.report) progress = await proceed(started, stop);
  return progress.report;
}

/** Changes the provider's answers. */
function tamper(standIn: StandIn, change: (url: string, init: any) => Promise<Response> | undefined) {
  vi.mocked(fetch).mockImplementation((url: any, init) => change(url, init) ?? standIn.fetch(url, init));
  vi.spyOn(scheduler, "wait").mockResolvedValue();
}

describe.each(NAMES)("a trial", (name) => {
  test(`${name}: that is paid fails nothing, and leaves a transcript that is clear and replays`, async () => {
    const standIn = new STAND_INS[name]();
    await restart(serve(standIn));
    const report = await paidTrial(standIn);
    expect(having("failed", report)).toEqual([]);
    expect(having("held", report)).toEqual(
      expect.arrayContaining(["credentials", "create", "read", "repeat", "pay", "webhook"]),
    );
    expect(standIn.held().refunds).toEqual(having("held", report).includes("refund") ? [400] : []);
    expect(having("held", report).includes("refund_webhook")).toBe(having("held", report).includes("refund"));
    expect(standIn.hosts).toEqual(expect.arrayContaining(report.hosts));

    const tokens = vi.mocked(fetch).mock.calls.flatMap(([, { headers }]: any) => headers.authorization?.slice(7) ?? []);
    const hidden = [...Object.values(standIn.variables), ...tokens, PAYER_ACCOUNT, "Dlamini", "payer@"];
    expect(hidden.filter((each) => JSON.stringify(report).includes(each))).toEqual([]);
    await replay(JSON.parse(report.transcript));
  });
});

test.each([
  ["ozow", ["find", "list", "charge"]],
  ["peach", ["refund_list", "refund_repeat"]],
  ["yoco", ["find", "list", "cancel", "refund", "refund_list", "refund_repeat", "refund_webhook"]],
] as const)("%s: only what it does not offer is left untried", async (name, untried) => {
  const standIn = new STAND_INS[name]();
  await restart(serve(standIn));
  expect(having("not_tried", await paidTrial(standIn))).toEqual(untried);
});

test("stitch: a trial pays and refunds through its protocol, and its transcript replays", async () => {
  await restart({
    ...standInForStitch("SANDBOX"),
    SANDBOX_STITCH_WEBHOOK_SECRET: `whsec_${btoa("a synthetic signing key")}`,
  });
  const started = await start("stitch", true);
  expect(started.pay_url).toContain(encodeURIComponent("http://localhost/return/sandbox"));
  const { paymentId } = await sandboxRail().payPage(new URL(started.pay_url).pathname.split("/").at(-1));
  await sandboxRail().pay(paymentId, PAYER);
  await advance(10_000);
  await proceed(started);
  await advance(60_000);
  const { report } = await proceed(started);
  expect([having("failed", report), having("not_tried", report)]).toEqual([[], ["charge"]]);
  expect(report.checks[0].detail).toContain("http://localhost/return/sandbox is on");
  expect(report.transcript).not.toMatch(/Dlamini|62987654321|synthetic/);
  await replay(JSON.parse(report.transcript));
});

test("with no payer it leaves no link open, is in the chain, and says which of the manual's points held", async () => {
  const peach = new PeachStandIn();
  await restart(serve(peach));
  const { report, waits_for } = await start("peach");
  expect([waits_for, peach.links.map(({ payment }) => payment.status)]).toEqual([
    undefined,
    ["cancelled", "cancelled"],
  ]);
  expect(report.unconfirmed.map(({ outcome }: any) => outcome)).toEqual([
    "held",
    "held",
    ...Array(3).fill("not_tried"),
  ]);
  expect(await chain("sandbox_changed")).toMatchObject([{ actor: "operator:token", operation: "start_trial" }]);
});

test("a link that nobody pays is cancelled, and the trial is then over", async () => {
  const ozow = new OzowStandIn();
  await restart(serve(ozow));
  const started = await start("ozow", true);
  const { report } = await proceed(started, true);
  expect([having("failed", report), ozow.requests.map((each) => each.isCancelled)]).toEqual([[], [true, true]]);
  expect(await proceed(started)).toMatchObject({ code: "NOT_FOUND" });
});

describe("a provider that breaks a promise is found out", () => {
  test("by forgetting its idempotency keys", async () => {
    const ozow = new OzowStandIn();
    await restart(serve(ozow));
    tamper(ozow, (url, init) =>
      ozow.fetch(url, { ...init, headers: { ...init.headers, "idempotency-key": crypto.randomUUID() } }),
    );
    const report = await paidTrial(ozow);
    expect(having("failed", report)).toEqual(["repeat", "refund_repeat"]);
    expect(report.unconfirmed).toContainEqual(
      expect.objectContaining({ point: expect.stringContaining("key is replayed"), outcome: "failed" }),
    );
    await replay(JSON.parse(report.transcript));
  });

  test("by accepting a cancellation and doing nothing", async () => {
    const ozow = new OzowStandIn();
    await restart(serve(ozow));
    tamper(ozow, (url) => (url.endsWith("/cancel") ? Promise.resolve(new Response(null, { status: 201 })) : undefined));
    expect(having("failed", (await start("ozow")).report)).toEqual(["cancel"]);
  });

  test("by signing with another secret", async () => {
    const ozow = new OzowStandIn();
    await restart({ ...serve(ozow), SANDBOX_OZOW_WEBHOOK_SECRET: `whsec_${btoa("another synthetic key")}` });
    const report = await paidTrial(ozow, async () => {
      for (const sign of ozow.outbox.splice(0)) await http("/webhooks/sandbox/ozow", { method: "POST", ...sign() });
    });
    expect(having("failed", report)).toEqual(["webhook"]);
  });

  test("by refusing the link, whose reason the transcript keeps", async () => {
    await restart({ ...serve(new PeachStandIn()), SANDBOX_PEACH_EMAIL: undefined });
    const { report } = await start("peach", true);
    expect([having("held", report), having("failed", report)]).toEqual([["credentials"], ["create"]]);
    expect(report.transcript).toContain('"errors":{"options":"is not valid"}');
    await replay(JSON.parse(report.transcript));
  });
});

test("other people's payments in a list lose all that could be personal", async () => {
  const peach = new PeachStandIn();
  await restart(serve(peach));
  const planted = [
    "Thandi",
    "0821234567",
    "8001015009087",
    "62001234567",
    "thandi@mail.example",
    "sk_test_synthetic0123",
  ];
  const [name, phone, idNumber, account, email, key] = planted;
  Object.assign(peach.addLink({ amount: 5, currency: "ZAR", merchantInvoiceId: name, notes: `${name} ${account}` }), {
    customer: { id: idNumber, givenName: name, mobile: Number(phone) },
    novel: {
      [email]: 1,
      value: name,
      someId: phone,
      number: Number(account),
      list: [name],
      keyId: key,
      url: `https://a.example/?to=${email}`,
    },
  });
  const { report } = await start("peach");
  expect(report.transcript).toContain('"givenName":"removed"');
  expect([...planted, "821234567"].filter((each) => report.transcript.includes(each))).toEqual([]);
});

test("it takes only the sandbox's test credentials, and nothing leaves otherwise", async () => {
  await restart({
    ...serve(new OzowStandIn("PRODUCTION")),
    SANDBOX_YOCO_SECRET_KEY: "sk_live_synthetic",
    ...new PeachStandIn().variables,
  });
  expect(await productionApi("POST", "/trials", { rail: "ozow" })).toMatchObject({ status: "refused" });
  expect(await start("ozow")).toMatchObject({
    code: "RAIL_NOT_CONFIGURED",
    message: expect.stringContaining("no test credentials"),
  });
  expect(await start("stitch")).toMatchObject({ code: "RAIL_NOT_CONFIGURED" });
  expect(await start("yoco")).toMatchObject({ message: expect.stringContaining("must be a test key") });
  await setPolicy({ frozen: true });
  expect(await start("peach")).toMatchObject({ code: "FROZEN" });
  expect(fetch).not.toHaveBeenCalled();
});

const saved = (import.meta as any).glob("./transcripts/*.json", { eager: true, import: "default" });
test.each(Object.keys(saved))("the saved transcript %s replays", async (file) => {
  expect(saved[file]).not.toEqual([]);
  for (const transcript of saved[file]) await replay(transcript);
});
