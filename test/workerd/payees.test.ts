import { describe, expect, test } from "vitest";
import { HOUR_MS, MINUTE_MS } from "../../core/values/calendar.ts";
import { api, approve, approved, chain, exportText, fault, newAgent, rail, setPolicy } from "./support/actors.ts";
import { invite, openProduction, productionApi, sandboxOperator } from "./support/production.ts";
import { advance, sql, useFreshWorld } from "./support/world.ts";

useFreshWorld();

const ACCOUNT = "62001110001";
const SYNTHETIC_ID = "8001015009087";

describe("a new payee", () => {
  test("always needs a person, and cannot be paid before", async () => {
    const agent = await newAgent();
    for (const kind of ["add_payee", "create_payout_batch", "create_debicheck_mandate"]) {
      const standing_approvals = [{ kind, max_amount_zar: "1", daily_budget_zar: "1" }];
      expect(await api("PATCH", "/policy", { standing_approvals })).toMatchObject({ code: "INVALID_ARGUMENT" });
    }
    const { intent_id, preview } = await agent.addPayee();
    expect(await agent.execute(intent_id)).toMatchObject({ code: "APPROVAL_REQUIRED" });
    expect(await agent.payout(preview.payee.payee_id)).toMatchObject({ code: "NOT_FOUND" });
    await approve(intent_id);
    expect(await agent.execute(intent_id)).toMatchObject({ result: { payee_id: preview.payee.payee_id } });
    expect(await agent.execute(intent_id)).toMatchObject({ replayed: true });
    expect((await agent.call("list_payees")).items).toMatchObject([
      { name: "Karoo Packaging", bank: "fnb", account_number: "****0001", payee_status: "active" },
    ]);
  });

  test.each([
    ["First National Bank", "fnb"],
    ["ABSA Bank Ltd", "absa"],
    ["absa", "absa"],
    ["The Standard Bank of South Africa", "standard_bank"],
    ["Std Bank", "standard_bank"],
    ["51001", "standard_bank"],
    ["Capitec Bank", "capitec"],
    ["Capitec Business", "za_capitec_business"],
    ["Tyme Bank", "tymebank"],
    ["nedbank", "nedbank"],
    ["Bank Zero", "za_bank_zero"],
    ["za_u_bank", "za_u_bank"],
  ])("banks at %s", async (bank, id) => {
    expect((await (await newAgent()).addPayee("A", ACCOUNT, { bank })).preview.payee.bank).toBe(id);
  });

  test.each([
    [{ bank: "Bank" }, "bank's name"],
    [{ bank: "Standard Life" }, "bank's name"],
    [{ account_number: "6,20011E+10" }, "rounded by a spreadsheet"],
    [{ account_number: "1234570000000" }, "rounded by a spreadsheet"],
    [{ account_number: "****0001" }, "is masked"],
    [{ account_number: "12345" }, "7 to 15 digits"],
    [{ id_number: "8001015009088" }, "check digit"],
    [{ registration_number: "12345" }, "YYYY/NNNNNN/NN"],
    [{ replaces: "nobody" }, "no such payee"],
  ])("is refused for %j", async (more, cause) => {
    expect((await (await newAgent()).addPayee("A", ACCOUNT, more)).message).toContain(cause);
  });

  test("waits 24 hours from its approval in production", async () => {
    const { owner, agent } = await openProduction();
    const { intent_id } = await agent.addPayee();
    await advance(5 * HOUR_MS);
    await owner.approve(intent_id);
    const payableAt = new Date(Date.now() + 24 * HOUR_MS).toISOString();
    await advance(HOUR_MS);
    const { payee_id } = (await agent.execute(intent_id)).result;
    await advance(23 * HOUR_MS - 1);
    expect(await agent.payout(payee_id)).toMatchObject({ code: "PAYEE_COOLING_OFF", retry_at: payableAt });
    expect((await agent.call("list_payees", { status: "active" })).items).toEqual([]);
    expect(await productionApi("PATCH", "/policy", { cooling_off_hours: 0 })).toMatchObject({ httpStatus: 403 });
    await advance(1);
    expect(await agent.payout(payee_id)).toMatchObject({ state: "pending_approval" });
  });

  test("shows its whole account to those who can approve, and to nobody else", async () => {
    const { owner, agent } = await openProduction();
    const auditor = await invite(owner, "auditor");
    const proposed = await agent.addPayee("Thabo", "6200 111-0001", {
      id_number: SYNTHETIC_ID,
      note: `Use ${ACCOUNT}`,
    });
    for (const path of ["/production", proposed.approval_url]) {
      expect((await owner.request(path)).text).toMatch(new RegExp(`${ACCOUNT} .*${SYNTHETIC_ID} Verified`));
      expect((await auditor.request(path)).html).not.toMatch(new RegExp(`${ACCOUNT}|${SYNTHETIC_ID}`));
    }
    await owner.approve(proposed.intent_id);
    const seen = [proposed, await agent.execute(proposed.intent_id), await productionApi("GET", "/payees")];
    expect(JSON.stringify(seen) + (await exportText("production"))).not.toMatch(/62001110001|8001015009087/);
  });

  test("that is refused leaves its account out of the chain, even a short one in a note", async () => {
    const agent = await newAgent();
    await setPolicy({ frozen: true });
    expect(await agent.addPayee("A", "20260001", { note: "Account 20260001" })).toMatchObject({ code: "FROZEN" });
    const exported = await exportText();
    expect(exported).toContain("Account ****0001");
    expect(exported).not.toContain("20260001");
  });

  test("is not stored by a preview, which masks its account all the same", async () => {
    const input = { name: "A", bank: "FNB", account_number: "20260001", note: "Account 20260001" };
    const { preview } = await (await newAgent()).call("preview", { operation: "add_payee", input });
    expect([preview.note, await sql("select * from known_accounts")]).toEqual(["Account ****0001", []]);
  });

  test.each([
    ["Karoo Packaging (Pty) Ltd", "62002220002", "name is like"],
    ["Kar00 Packaglng", "62002220002", "name is like"],
    ["Kаroo Packaging", "62002220002", "another alphabet"],
    ["Somebody Else", ACCOUNT, "already belongs"],
    ["Somebody Else", `0${ACCOUNT}`, "leading zeros"],
  ])("called %s, at %s, draws a warning", async (name, account, warning) => {
    const agent = await newAgent();
    const payee_id = await agent.payee();
    const { preview } = await agent.addPayee(name, account);
    expect(preview).toMatchObject({ similar_payees: [{ payee_id }] });
    expect(preview.warnings.join()).toContain(warning);
    expect((await agent.addPayee("Cape Couriers", "62003330003")).preview.warnings).toEqual([]);
  });
});

describe("the bank's verification", () => {
  test("is not asked for without an ID or registration number", async () => {
    const { verification, approval_url } = await (await newAgent()).addPayee();
    expect(verification).toBe("not_verified");
    expect((await (await sandboxOperator()).request(approval_url)).text).toContain("Not verified");
  });

  test("can refute an account before anyone approves", async () => {
    await fault("refute_account");
    const proposed = await (await newAgent()).addPayee("A", ACCOUNT, { registration_number: "2015 123456 07" });
    expect(proposed).toMatchObject({ verification: "refuted", state: "pending_approval" });
  });

  test.each([
    [false, { state: "pending_approval", approved_by: [] }, []],
    [true, { state: "executed" }, [{ payee_status: "disabled" }]],
  ])("undoes an approval that came before a refutation (executed: %s)", async (executes, intent, payees) => {
    const agent = await newAgent();
    await fault("slow_verification", 3);
    await fault("refute_account");
    const intentId = await approved(agent.addPayee("A", ACCOUNT, { id_number: SYNTHETIC_ID }));
    if (executes) await agent.execute(intentId);
    await advance(MINUTE_MS);
    expect(await agent.get(intentId)).toMatchObject({ ...intent, verification: "refuted" });
    expect((await agent.call("list_payees")).items).toMatchObject(payees);
  });
});

describe("changed bank details", () => {
  test("show old beside new, retire the old account, cool off, and keep the history", async () => {
    const agent = await newAgent();
    const old = await agent.payee();
    await agent.carryOut(agent.payout(old, "500", "INV-1"));
    const waiting = await approved(agent.payout(old, "600", "INV-2"));
    await advance(2 * HOUR_MS);
    await setPolicy({ cooling_off_hours: 1 });
    const change = agent.addPayee("Karoo Packaging", "62009990009", { replaces: old });
    const operator = await sandboxOperator();
    expect((await operator.request((await change).approval_url)).text).toMatch(
      /commonest invoice fraud.*Until now .*62001110001 .*From now on .*62009990009 .*This stops 1 payout of R600.00/,
    );

    const { payee_id } = (await agent.carryOut(change)).result;
    expect(await agent.get((await change).intent_id)).not.toHaveProperty("would_stop");
    expect(await agent.execute(waiting)).toMatchObject({ code: "PAYEE_NOT_ACTIVE" });
    expect(await agent.payout(payee_id)).toMatchObject({ code: "PAYEE_COOLING_OFF" });
    expect(await api("POST", `/payees/${old}/enable`)).toMatchObject({ code: "PAYEE_NOT_ACTIVE" });
    await advance(HOUR_MS);
    expect(await agent.payout(payee_id, "501", "inv 1")).toMatchObject({ code: "DUPLICATE_SUSPECTED" });
    await agent.carryOut(agent.payout(payee_id, "700", "INV-3"));
    expect((await rail()).payouts).toMatchObject([{ account_number: "****0001" }, { account_number: "****0009" }]);
    expect((await operator.request(`/sandbox/payees/${payee_id}`)).text).toMatch(
      /Earlier accounts .*\*{4}0001 Replaced/,
    );
  });

  test("cannot retire one payee twice", async () => {
    const agent = await newAgent();
    const replaces = await agent.payee();
    const [first, second] = [
      await approved(agent.addPayee("K", "62008880008", { replaces })),
      await approved(agent.addPayee("K", "62009990009", { replaces })),
    ];
    await agent.execute(first);
    expect(await agent.execute(second)).toMatchObject({ code: "PAYEE_NOT_ACTIVE" });
  });

  test("cannot retire one payee twice in one run of the alarm", async () => {
    const { owner, agent } = await openProduction();
    const old = await agent.addPayee();
    await owner.approve(old.intent_id);
    const replaces = (await agent.execute(old.intent_id)).result.payee_id;
    const rivals = [
      await agent.addPayee("K", "62008880008", { replaces }),
      await agent.addPayee("K", "62009990009", { replaces }),
    ];
    await owner.approve(
      rivals.map(({ intent_id }) => intent_id),
      { execute: "true" },
    );
    await advance(MINUTE_MS);
    const { items } = await agent.call("list_payees");
    expect(items.map(({ payee_status }: any) => payee_status).toSorted()).toEqual(["cooling_off", "replaced"]);
  });

  test("are signed as a change from the old account, not as a new payee", async () => {
    const { owner, agent } = await openProduction();
    const old = await agent.addPayee();
    await owner.approve(old.intent_id);
    const replaces = (await agent.execute(old.intent_id)).result.payee_id;
    const { intent_id } = await agent.addPayee("K", "62009990009", { replaces });
    expect((await owner.post("/production/approve", { intent_ids: intent_id })).text).toMatch(
      /Change of bank details From: .*\*{4}0001 To: .*\*{4}0009/,
    );
  });
});

test("disabling stops an approved payout at once, and only a passkey undoes it", async () => {
  const { owner, agent } = await openProduction();
  const added = await agent.addPayee();
  await owner.approve(added.intent_id, { execute: "true" });
  await advance(24 * HOUR_MS);
  const { payee_id } = added.preview.payee;
  const { intent_id } = await agent.payout(payee_id);
  await owner.approve(intent_id);

  expect(await agent.call("disable_payee", { payee_id })).toMatchObject({ payee_status: "disabled" });
  expect(await agent.execute(intent_id)).toMatchObject({ code: "PAYEE_NOT_ACTIVE" });
  expect(await productionApi("POST", `/payees/${payee_id}/enable`)).toMatchObject({ httpStatus: 403 });
  expect(await productionApi("PATCH", `/payees/${payee_id}`, { recurring: true })).toMatchObject({ httpStatus: 403 });
  expect((await rail()).payouts).toEqual([]);
  await owner.submit(`/production/payees/${payee_id}/enable`);
  expect(await agent.execute(intent_id)).toMatchObject({ state: "executed" });
});

test("erasing destroys the numbers, and the chain still verifies", async () => {
  const agent = await newAgent();
  const payee_id = await agent.payee("Thabo", ACCOUNT, { id_number: SYNTHETIC_ID });
  await agent.carryOut(agent.payout(payee_id));
  await api("POST", `/intents/${(await agent.addPayee("Other", "62002220002")).intent_id}/reject`);
  expect(await api("DELETE", `/payees/${payee_id}`)).toMatchObject({ payee_status: "erased", name: "Thabo" });

  expect(
    await sql("select sealed from payees where sealed not null union select sealed from intents where sealed not null"),
  ).toEqual([]);
  expect((await (await sandboxOperator()).request(`/sandbox/payees/${payee_id}`)).html).not.toContain(ACCOUNT);
  expect(await agent.payout(payee_id, "5", "INV-2")).toMatchObject({ code: "PAYEE_NOT_ACTIVE" });
  expect(await agent.call("verify_audit_log")).toMatchObject({ valid: true });
  expect(await chain("payee_erased")).toMatchObject([{ payee_id }]);
});
