import { describe, expect, test } from "vitest";
import { MINUTE_MS } from "../../../core/values/calendar.ts";
import { upload } from "../invoices/support.ts";
import { api, approve, approved } from "../support/actors.ts";
import { choose, confirm, send } from "../support/imports.ts";
import { advance, useFreshWorld } from "../support/world.ts";
import { download, OWN_ACCOUNT, sent, until, withPayees } from "./support.ts";

useFreshWorld();

const [MARCH, APRIL] = ["2080-03-25", "2080-04-15"];
const salaries = (reference: string, day: string, more = "") =>
  upload(
    `run&pay_on=${day}${more}`,
    `Name,Amount,Reference\nKaroo Packaging,100,${reference}\nProtea Print,100,${reference}`,
  );

async function staff(recurring: boolean) {
  const world = await withPayees();
  for (const id of [world.karoo, world.protea]) await api("PATCH", `/payees/${id}`, { recurring });
  return world;
}

async function proposed(draft: any): Promise<string> {
  expect(draft).toMatchObject({ ready: true, left_out: [], consequences: [] });
  return (await confirm(draft)).intent_id;
}

describe.each(["waits for approval", "is approved"])("while one month's run %s", (how) => {
  async function first(reference: string) {
    const id = await proposed(await salaries(reference, MARCH));
    if (how === "is approved") await approve(id);
    await advance(MINUTE_MS);
    return id;
  }
  async function paidFor(firstId: string, secondId: string) {
    if (how !== "is approved") await approve(firstId);
    await approve(secondId);
    await until("2080-03-26");
    const inMarch = (await sent()).length;
    await until("2080-04-16");
    return [inMarch, (await sent()).length];
  }

  test("the next month's, under its own reference, asks nothing, and both are paid", async () => {
    await staff(false);
    const id = await first("Salary Mar");
    expect(await paidFor(id, await proposed(await salaries("Salary Apr", APRIL)))).toEqual([2, 4]);
  });

  test("the same lines for recurring payees are one question, and a second upload of them adds nothing", async () => {
    await staff(true);
    const id = await first("Salary");
    const draft = await salaries("Salary", APRIL);
    expect(draft.questions).toHaveLength(1);
    const next = await proposed(await choose(draft, "pay"));
    expect(await salaries("Salary", APRIL)).toMatchObject({ rows: [], questions: [], consequences: [] });
    expect(await paidFor(id, next)).toEqual([2, 4]);
  });

  test("the same invoice under another date is not paid twice, and replaces nothing unasked", async () => {
    await staff(false);
    await first("INV-7");
    const draft = await salaries("INV-7", APRIL);
    expect(draft).toMatchObject({ ready: false, consequences: [] });
    const kept = how === "is approved" ? draft : await choose(draft, "keep");
    expect(kept).toMatchObject({ rows: [], left_out: [{ why: expect.stringContaining("25 Mar") }, {}] });
    expect(JSON.stringify(kept.answered)).toContain("recurring");
  });
});

test("a run's date is put right by uploading it again", async () => {
  await staff(true);
  const id = await proposed(await salaries("Salary", MARCH));
  const next = await confirm(await choose(await salaries("Salary", "2080-03-26"), "replace"));
  expect([next.preview.pay_on, (await api("GET", `/intents/${id}`)).state]).toEqual(["2080-03-26", "cancelled"]);
});

test("a month that went by file, and is on no statement yet, does not hold up the next", async () => {
  await staff(true);
  await api("PUT", "/bank-account", OWN_ACCOUNT);
  const id = await proposed(await salaries("Salary", MARCH, "&rail=bank"));
  await approve(id);
  await advance(MINUTE_MS);
  expect((await download(id)).codes).toHaveLength(2);
  await until("2080-04-10");
  expect((await choose(await salaries("Salary", APRIL, "&rail=bank"), "pay")).rows).toHaveLength(2);
});

test("a payout that cannot be sent is not cancelled by next month's", async () => {
  const { agent, karoo } = await staff(true);
  const id = await approved(agent.payout(karoo, "100", "Salary", { pay_on: MARCH }));
  await agent.payee("Karoo Packaging", "62003330003", { replaces: karoo });
  await proposed(await salaries("Salary", APRIL));
  expect((await agent.get(id)).outcome).toBe("stuck");
});

describe.each(["alone", "in a run"])("an agent's payout %s", (how) => {
  test.each([
    [false, "Apr", APRIL, "ok"],
    [false, "Apr", "2080-03-26", "ok"],
    [false, "Apr", MARCH, "refused"],
    [false, "Mar", APRIL, "refused"],
    [true, "Mar", APRIL, "ok"],
    [true, "Mar", "2080-03-28", "refused"],
  ])("recurring %s, under %s, for %s is %s", async (recurring, reference, pay_on, status) => {
    const { agent, karoo } = await staff(recurring);
    await approved(agent.payout(karoo, "100", "Mar", { pay_on: MARCH }));
    const second = await (how === "alone"
      ? agent.payout(karoo, "100", reference, { pay_on })
      : agent.run([{ payee_id: karoo, amount_zar: "100", reference, pay_on }]));
    expect([second.status, second.code]).toEqual([status, status === "ok" ? undefined : "DUPLICATE_SUSPECTED"]);
  });
});

test("one run can hold several months' rent, but not one invoice on two days", async () => {
  const { agent, karoo, protea } = await withPayees();
  await api("PATCH", `/payees/${karoo}`, { recurring: true });
  const twice = (payee_id: string) =>
    agent.run([MARCH, APRIL].map((pay_on) => ({ payee_id, amount_zar: "100", reference: "Unit 4", pay_on })));
  expect([await twice(karoo), await twice(protea)]).toMatchObject([{ status: "ok" }, { code: "DUPLICATE_SUSPECTED" }]);
});

describe("a file's due dates", () => {
  const file = [
    "Name,Amount,Reference,Due date",
    "Karoo Packaging,1,A,01/03/2080",
    "Karoo Packaging,2,B,19/03/2080",
    "Karoo Packaging,3,C,15/04/2080",
    "Karoo Packaging,4,D,",
    "Karoo Packaging,5,E,14/06/2080",
  ].join("\n");
  const days = ({ rows }: any) => rows.map(({ pay_on }: any) => pay_on);

  test("are its pay days, and one that is too far off is left out", async () => {
    await withPayees();
    const draft = await upload("run", file);
    expect(days(draft)).toEqual([undefined, "2080-03-19", APRIL, undefined]);
    expect(draft.left_out).toMatchObject([{ row: 6, why: expect.stringContaining("3 months") }]);
    await send((await confirm(draft)).intent_id);
    await until("2080-03-20");
    expect((await sent()).toSorted()).toEqual(["1.00", "2.00", "4.00"]);
  });

  test("and the form's date give the later of the two, which the review says", async () => {
    await withPayees();
    const draft = await upload(`run&pay_on=${MARCH}`, file);
    expect(days(draft)).toEqual([MARCH, MARCH, APRIL, MARCH]);
    expect(draft.consequences).toEqual([expect.stringContaining("whichever is later")]);
  });

  test("are a problem if they are no dates", async () => {
    await withPayees();
    const draft = await upload("run", "Name,Amount,Reference,Pay on\nKaroo Packaging,1,A,next Friday");
    expect(draft).toMatchObject({ ready: false, problems: [{ row: 2, field: "pay_on" }] });
  });

  test("are asked about if day and month could be either way round", async () => {
    await withPayees();
    const draft = await upload("run", "Name,Amount,Reference,Due date\nKaroo Packaging,1,A,03/05/2080");
    expect(days(await choose(draft, "day_first"))).toEqual(["2080-05-03"]);
  });
});
