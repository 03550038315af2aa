import { insist, type Json } from "../model/facts.ts";
import { checkFiled, checkNoneMissing, noteLookalikes } from "./checks.ts";
import type { Office } from "./office.ts";

/** Uploads the bank's lines for those days, and looks at what each payout by file has become. */
export async function importStatement(office: Office, from: number, to: number) {
  const { model, bank } = office;
  const { postings, content } = bank.statement(from, to);
  if (postings.length === 0) return;
  const fresh = postings.filter((posting) => !model.seen.has(posting));
  if (fresh.length < postings.length) model.count("statements overlapped");
  if (fresh.some(({ day }) => [...model.seen].some((each) => each.day > day))) model.count("statements out of order");
  noteLookalikes(model, fresh);

  let draft = await office.must("start_import", { kind: "statement", content });
  // Nobody pays through the rail here.
  if (draft.questions[0]?.id === "choice.rail_unread") {
    const answers = [{ id: "choice.rail_unread", value: "go_on" }];
    draft = await office.must("answer_import", { import_id: draft.import_id, answers });
  }
  insist("shown", draft.ready, `a statement is not ready: ${JSON.stringify([draft.questions, draft.problems])}`);
  const seqBefore = model.chain.length;
  await office.operate("confirm_import", { import_id: draft.import_id });
  const added = model.chain.slice(seqBefore).flatMap((each) => (each.type === "statement_imported" ? each.count : []));
  insist("once", added[0] === fresh.length && !added[1], `${fresh.length} new lines were added as ${added.join()}`);
  for (const posting of fresh) model.seen.add(posting);

  const inbox = await office.must("get_inbox");
  const filed = [...model.byCode.values()].slice(-100);
  const { items } = await office.must("get_intents", { intent_ids: filed.map(({ id }) => id) });
  const shown = new Map(items.map((item: Json) => [item.intent_id, item]));
  for (const payout of filed) checkFiled(model, payout, shown.get(payout.id), inbox, fresh);
  checkNoneMissing(model, inbox, office.nowMs);
}
