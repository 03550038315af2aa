import { describe, expect, test } from "vitest";
import { api, newAgent, setPolicy } from "./support/actors.ts";
import { openProduction, policyForm, productionApi, savePolicy } from "./support/production.ts";
import { recordedAgent, recordedLines, recordedPerson, upgradeFromRelease } from "./support/released.ts";
import { useFreshWorld } from "./support/world.ts";

useFreshWorld();

const GUESSES = "per_key.account_guesses_per_day";
const guesses = async () => (await productionApi("GET", "/policy")).per_key.account_guesses_per_day;
const forLinks = (max_amount_zar: string, daily_budget_zar: string) => ({
  standing_approvals: [{ kind: "create_payment", max_amount_zar, daily_budget_zar }],
});

test("a new Ledger has the documented defaults", async () => {
  const shared = {
    status: "ok",
    httpStatus: 200,
    frozen: false,
    money_out: { per_payment_zar: "10000.00", daily_zar: "25000.00", monthly_zar: "100000.00" },
    money_in: { per_payment_zar: "100000.00", collections_monthly_zar: "250000.00" },
    per_key: { calls_per_minute: 300, writes_per_day: 1000, open_intents: 100, account_guesses_per_day: 300 },
    standing_approvals: [],
  };
  expect(await api("GET", "/policy")).toEqual({ ...shared, agent_access: "execute", cooling_off_hours: 0 });
  expect(await productionApi("GET", "/policy")).toEqual({ ...shared, agent_access: "read", cooling_off_hours: 24 });
});

test("the token can move each field only in the direction that is safe", async () => {
  const { owner } = await openProduction();
  await savePolicy(owner, { "create_payment.max_amount_zar": "10", "create_payment.daily_budget_zar": "10" });
  const steps: [tighter: object, looser: object][] = [
    [{ frozen: true }, { frozen: false }],
    [{ agent_access: "propose" }, { agent_access: "execute" }],
    ...["per_payment_zar", "daily_zar", "monthly_zar"].map((name): [object, object] => [
      { money_out: { [name]: "9.00" } },
      { money_out: { [name]: "9.01" } },
    ]),
    [{ money_in: { per_payment_zar: "9.00" } }, { money_in: { per_payment_zar: "9.01" } }],
    [{ two_approvers_above_zar: "9.00" }, { two_approvers_above_zar: "9.01" }],
    [{ two_approvers_above_zar: "0.00" }, { two_approvers_above_zar: null }],
    [{ cooling_off_hours: 48 }, { cooling_off_hours: 47 }],
    ...["calls_per_minute", "writes_per_day", "open_intents", "account_guesses_per_day"].map(
      (name): [object, object] => [{ per_key: { [name]: 9 } }, { per_key: { [name]: 10 } }],
    ),
    [forLinks("9.00", "10.00"), forLinks("9.01", "10.00")],
    [forLinks("9.00", "9.00"), forLinks("9.00", "9.01")],
    [{ standing_approvals: [] }, forLinks("0.01", "0.01")],
    [{}, { default_rail: "stitch" }],
  ];
  for (const [tighter, looser] of steps) {
    expect(await productionApi("PATCH", "/policy", tighter)).toMatchObject({ status: "ok", ...tighter });
    expect(await productionApi("PATCH", "/policy", looser), JSON.stringify(looser)).toMatchObject({ httpStatus: 403 });
  }
});

test("the Policy page has an input for every field, and saving it untouched changes none", async () => {
  const { owner } = await openProduction();
  await productionApi("PATCH", "/policy", { two_approvers_above_zar: "7", per_key: { account_guesses_per_day: 7 } });
  const before = await productionApi("GET", "/policy");
  const { status: _, httpStatus: __, frozen: ___, standing_approvals: ____, ...fields } = before;
  const paths = Object.entries(fields).flatMap(([name, value]: [string, any]) =>
    typeof value === "object" ? Object.keys(value).map((inner) => `${name}.${inner}`) : [name],
  );
  const form = await policyForm(owner, {});
  expect(Object.keys(form)).toEqual(expect.arrayContaining(paths));
  expect(await owner.post("/production/policy", form)).toMatchObject({ status: 303 });
  expect(await productionApi("GET", "/policy")).toEqual(before);
});

describe("a field that the first release did not have", () => {
  test.each([-1, 1.5, 1_000_001])("refuses %d, and shows an agent what it is set to", async (value) => {
    const patch = (account_guesses_per_day: number) => ({ per_key: { account_guesses_per_day } });
    expect(await api("PATCH", "/policy", patch(value))).toMatchObject({ code: "INVALID_ARGUMENT", field: GUESSES });
    await setPolicy(patch(0));
    expect((await (await newAgent()).call("whoami")).limits).toMatchObject(patch(0));
  });

  test("has its default in a Ledger of that release, where the token can still freeze and an owner can raise it", async () => {
    await upgradeFromRelease();
    expect(await guesses()).toBe(300);
    expect(await productionApi("PATCH", "/policy", { frozen: true })).toMatchObject({ frozen: true });
    const owner = recordedPerson("owner");
    const asked = await owner.post("/production/policy", await policyForm(owner, { [GUESSES]: "301" }));
    expect(asked.text).toContain("Wrong guesses at account numbers a day, each key: 301 (was 300) Your passkey");
    await savePolicy(owner, { [GUESSES]: "301" });
    expect(await guesses()).toBe(301);
  });

  test("is not added to that release's entries when they are listed", async () => {
    await upgradeFromRelease();
    const { items } = await recordedAgent("production").call("list_audit_events", { type: "policy_changed" });
    expect(items.toReversed()).toEqual(
      recordedLines("production.jsonl").filter(({ type }) => type === "policy_changed"),
    );
  });
});
