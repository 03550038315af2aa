import { createHash, generateKeyPairSync } from "node:crypto";
import canonicalize from "canonicalize";
import { describe, expect, test, vi } from "vitest";
import { type Checkpoint, checkpoint as checkpointSchema, signCheckpoint } from "../../core/audit/checkpoint.ts";
import { ChainVerifier } from "../../core/audit/verifier.ts";
import { api, approved, chain, exportText, newAgent, rail, shopPayment, times } from "./support/actors.ts";
import { ledger, ORIGIN, restart, sql, useFreshWorld } from "./support/world.ts";

useFreshWorld();

const hashOf = (entry: any) =>
  createHash("sha256")
    .update(canonicalize({ ...entry, hash: undefined }) ?? "")
    .digest("hex");

function problemIn(lines: string[], checkpoint?: Checkpoint) {
  const verifier = new ChainVerifier({ checkpoint });
  return lines.map((line) => verifier.add(line)).find(Boolean) ?? verifier.finish();
}

/** What somebody who knows the format would do after an edit. */
function rehash(lines: string[]) {
  let prev = "0".repeat(64);
  return lines.map((line, index) => {
    const entry = { ...JSON.parse(line), seq: index + 1, prev };
    prev = hashOf(entry);
    return JSON.stringify({ ...entry, hash: prev });
  });
}

async function history() {
  const agent = await newAgent();
  const executed = await agent.carryOut(agent.refund(await shopPayment(), "250"));
  await agent.link("0");
  const checkpoint = checkpointSchema.parse(await api("GET", "/audit/checkpoint"));
  return { agent, executed, checkpoint, lines: (await exportText()).trimEnd().split("\n") };
}

const alter = (lines: string[]) => lines.map((line) => line.replace('"250.00"', '"25.00"'));

test("the export follows the published format, and a write's receipt is in it", async () => {
  const { executed, checkpoint, lines } = await history();
  const entries = lines.map((line) => JSON.parse(line));
  for (const [index, entry] of entries.entries()) {
    expect(entry).toMatchObject({
      seq: index + 1,
      prev: entries[index - 1]?.hash ?? "0".repeat(64),
      hash: hashOf(entry),
    });
    expect(Object.keys(entry).slice(0, 4)).toEqual(["seq", "at", "type", "actor"]);
  }
  expect(entries[executed.receipt.seq - 1]).toMatchObject({ type: "intent_executed", hash: executed.receipt.hash });
  expect(checkpoint).toMatchObject({
    seq: entries.length,
    hash: entries.at(-1).hash,
    public_key: entries[0].public_key,
  });
  expect(problemIn(lines, checkpoint)).toBeUndefined();
});

describe("the verifier", () => {
  test.each<[string, (lines: string[]) => string[], string]>([
    ["an altered amount", alter, "was altered"],
    ["an added field", (lines) => lines.with(2, lines[2].replace("{", '{"note":"x",')), "was altered"],
    ["a field named twice", (lines) => lines.with(2, lines[2].replace("{", '{"actor":"someone",')), "repeats a field"],
    ["a removed entry", (lines) => lines.toSpliced(3, 1), "entry 4 is missing"],
    ["a removed head", (lines) => lines.slice(1), "entry 1 is missing"],
    ["a repeated entry", (lines) => lines.toSpliced(3, 0, lines[2]), "out of order"],
    ["two entries swapped", (lines) => lines.toSpliced(3, 2, lines[4], lines[3]), "out of order"],
    ["one entry altered and hashed again", (lines) => lines.with(3, rehash(alter(lines))[3]), "does not follow"],
    ["a line cut short", (lines) => lines.with(-1, lines[lines.length - 1].slice(0, -9)), "not a whole JSON object"],
    ["an empty file", () => [], "no entries"],
  ])("catches %s with no checkpoint", async (_, tamper, problem) => {
    expect(problemIn(tamper((await history()).lines))).toContain(problem);
  });

  test.each<[string, (lines: string[]) => string[], string]>([
    ["a cut tail", (lines) => lines.slice(0, -1), "tail was cut"],
    ["a full rewrite", (lines) => rehash(alter(lines)), "was rewritten"],
    ["a cut tail that was filled up again", (lines) => rehash(lines.with(-1, lines[1])), "was rewritten"],
  ])("needs the checkpoint to catch %s", async (_, tamper, problem) => {
    const { lines, checkpoint } = await history();
    expect(problemIn(tamper(lines))).toBeUndefined();
    expect(problemIn(tamper(lines), checkpoint)).toContain(problem);
  });

  test("refuses a checkpoint that was edited, signed by another key or made for the other environment", async () => {
    const { lines, checkpoint } = await history();
    const cut = lines.slice(0, -1);
    const { seq, hash } = JSON.parse(cut[cut.length - 1]);
    const head = { environment: "sandbox", at: checkpoint.at, seq, hash };
    expect(problemIn(cut, { ...checkpoint, ...head })).toContain("signature is not valid");
    expect(problemIn(cut, signCheckpoint(head, generateKeyPairSync("ed25519").privateKey))).toContain("another key");
    const other = await api("GET", "/audit/checkpoint", undefined, { environment: "production" });
    expect(problemIn(lines, checkpointSchema.parse(other))).toContain("another key");
  });

  test("accepts a chain that has grown since its checkpoint", async () => {
    const { agent, checkpoint } = await history();
    await agent.link();
    expect(problemIn((await exportText()).trimEnd().split("\n"), checkpoint)).toBeUndefined();
  });
});

describe("the stored chain", () => {
  test.each([
    "update audit_entries set line = '{}' where seq = 2",
    "delete from audit_entries where seq = 2",
    "insert or replace into audit_entries select seq, at_ms, type, intent_id, hash, '{}' from audit_entries where seq = 2",
  ])("refuses: %s", async (statement) => {
    const { lines } = await history();
    await expect(sql(statement)).rejects.toThrow(/append/);
    expect(await exportText()).toBe(`${lines.join("\n")}\n`);
  });

  test("shows an edit by someone who dropped the triggers", async () => {
    const { agent } = await history();
    for (const { name } of await sql("select name from sqlite_master where type = 'trigger'"))
      await sql(`drop trigger ${name}`);
    await sql(`update audit_entries set line = replace(line, '"250.00"', '"25.00"')`);
    const result = await agent.call("verify_audit_log");
    expect(result).toMatchObject({ valid: false, problem: "entry 4 was altered: its hash does not match its content" });
    expect(result).not.toHaveProperty("checkpoint");
  });

  test("is verified and searched in steps, and exported whole, when it is long", async () => {
    const agent = await newAgent();
    const { intent_id } = await agent.link();
    const stub = ledger();
    for (let count = 1; count <= 5000; count++) {
      await stub.operate({ via: "token", origin: ORIGIN }, "patch_policy", { per_key: { open_intents: count } });
    }
    const first = await agent.call("verify_audit_log");
    expect(first).toMatchObject({ valid: true, verified_through: { seq: 5000 } });
    const last = await agent.call("verify_audit_log", { cursor: first.next_cursor });
    expect(last).toMatchObject({ valid: true, next_cursor: null, checkpoint: { seq: 5003 } });
    expect(problemIn((await exportText()).trimEnd().split("\n"), last.checkpoint)).toBeUndefined();

    const pages = [await agent.call("list_audit_events", { type: "intent_proposed" })];
    while (pages.at(-1).next_cursor)
      pages.push(await agent.call("list_audit_events", { type: "intent_proposed", cursor: pages.at(-1).next_cursor }));
    expect(pages.map(({ items }) => items)).toMatchObject([[], [], [{ intent_id }]]);
    expect(pages[0].totals.covers).toBe("this_page");

    await agent.link("7", "LATER");
    const resumed = await agent.call("verify_audit_log", { cursor: last.resume_cursor });
    expect(resumed).toMatchObject({ valid: true, next_cursor: null, verified_through: { seq: 5004 } });
  });

  test("and the change that it records are committed together or not at all", async () => {
    const agent = await newAgent();
    const intentId = await approved(agent.link());
    vi.spyOn(console, "error").mockImplementation(() => undefined);
    await sql("create trigger broken before insert on audit_entries begin select raise(abort, 'disk full'); end");
    expect(await agent.execute(intentId)).toMatchObject({ code: "INTERNAL_ERROR" });
    expect(await api("PATCH", "/policy", { frozen: true })).toMatchObject({ code: "INTERNAL_ERROR" });
    await sql("drop trigger broken");
    expect(await agent.get(intentId)).toMatchObject({ state: "approved" });
    expect(await api("GET", "/policy")).toMatchObject({ frozen: false });
    expect((await rail()).payments).toEqual([]);
    expect(await agent.execute(intentId)).toMatchObject({ state: "executed" });
    expect(await agent.call("verify_audit_log")).toMatchObject({ valid: true });
  });

  test("of a failed call is undone alone, among calls that arrive together", async () => {
    const agent = await newAgent();
    vi.spyOn(console, "error").mockImplementation(() => undefined);
    await sql(`create trigger broken before insert on intents when new.amount_cents % 200 = 0
      begin select raise(abort, 'disk full'); end`);
    const answers = await times(20, (index) => agent.link(String(index + 1)));
    await restart();
    const kept = answers.filter(({ code }) => code !== "INTERNAL_ERROR").map(({ intent_id }) => intent_id);
    expect(kept).toHaveLength(10);
    expect(new Set((await chain("intent_proposed")).map(({ intent_id }) => intent_id))).toEqual(new Set(kept));
    expect(await agent.call("list_intents")).toMatchObject({ totals: { count: 10 } });
    expect(await agent.call("verify_audit_log")).toMatchObject({ valid: true });
  });
});
