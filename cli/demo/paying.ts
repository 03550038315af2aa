import { displayDate } from "../../core/values/calendar.ts";
import { displayAmount } from "../../core/values/money.ts";
import { counted } from "../../core/values/text.ts";
import { BILLS, dayFromToday, debitsFor, LANDLORD, MILL, PACKAGING, RENT, statementFile, WAGES } from "./bakery.ts";
import { eventually, expectThat } from "./expectations.ts";
import type { Stage } from "./stage.ts";

export async function paySuppliersAndStaff(stage: Stage): Promise<void> {
  stage.scene("Pay the suppliers and the staff, from your own bank");
  for (const supplier of [MILL, PACKAGING, LANDLORD])
    await stage.approveAndSend(await stage.agent.propose("add_payee", supplier));
  const suppliers = await stage.agent.call("list_payees");
  stage.say("you", `check and approve the accounts of ${counted(suppliers.items.length, "supplier")}`);

  const run = await stage.agent.propose("create_payout_batch", {
    reference: "Suppliers and wages",
    lines: [...BILLS, ...WAGES],
    rail: "bank",
  });
  const { batch, amount_zar } = run.preview;
  stage.say("agent", `asks to make ${batch?.payouts} payments, for bills and wages: ${displayAmount(amount_zar)}`);
  await stage.approve(run);
  await eventually(
    () => stage.owner("get_files", "GET", `/intents/${run.intent_id}/files`),
    ({ next }) => next?.count === batch?.payouts,
    "the whole run to be ready for its file",
  );
  const file = await stage.fileOf(run);
  const filed = await stage.agent.call("get_intent", { intent_id: run.intent_id });
  expectThat(filed.outcome === "on_its_way" && filed.paid_zar === "0.00", "a file not to count as a payment");
  stage.say("you", "approve, take the payment file to your bank, and upload a statement");

  await stage.upload("statement", statementFile(debitsFor(file)));
  const { outcome, lines_paid } = await stage.agent.call("get_intent", { intent_id: run.intent_id });
  expectThat(outcome === "paid", "the statement to show the run as paid");
  stage.say("Randgate", `only then calls it paid: ${lines_paid?.paid} of ${lines_paid?.total} are on the statement`);

  const payee_id = suppliers.items.find(({ name }) => name === LANDLORD.name)?.payee_id;
  const rent = await stage.agent.propose("create_payout", {
    ...RENT,
    payee_id,
    rail: "bank",
    pay_on: dayFromToday(10),
  });
  await stage.approve(rent);
  const [coming] = (await stage.agent.call("get_balance")).upcoming;
  expectThat(coming?.amount_zar === RENT.amount_zar, "the rent to wait for its day");
  stage.say(
    "you",
    `approve the rent of ${displayAmount(coming.amount_zar)}, to be paid on ${displayDate(coming.date)}`,
  );
}
