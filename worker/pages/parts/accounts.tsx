import type { FC } from "hono/jsx";
import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import { BANK_IDS, bankLabel } from "../../../core/values/banks.ts";
import { displayAmount } from "../../../core/values/money.ts";
import { counted } from "../../../core/values/text.ts";
import type { IntentResult, Preview } from "../../../core/vocabulary/intent.ts";
import { describePayee, type PayeeView, type Verification, VERIFICATIONS } from "../../../core/vocabulary/payee.ts";
import type { RequestContext, Visit } from "../../http/context.ts";
import type { Options } from "./form.tsx";
import { may, operate, pathTo } from "./visit.ts";

export const BANK_OPTIONS: Options = [["", "Choose a bank"], ...BANK_IDS.map((id) => [id, bankLabel(id)] as const)];

/** Whole numbers and references, by the id of their intent or payee. Empty for someone who cannot approve. */
export type Revealed = Map<string, ActionOutput<"reveal_accounts">["items"][number]>;
export type Whole = ActionOutput<"reveal_accounts">["items"][number]["account"];

export async function reveal(c: RequestContext, ids: string[]): Promise<Revealed> {
  const answer = ids.length > 0 && may(c.var.visit, "act") ? await operate(c, "reveal_accounts", { ids }) : undefined;
  return new Map(answer?.status === "ok" ? answer.items.map((item) => [item.id, item]) : []);
}

type Proposal = Pick<IntentResult, "intent_id" | "operation" | "preview" | "verification" | "would_stop">;

/** What a person has to check: these proposals, and the accounts that they replace. */
export function idsToReveal(intents: Proposal[]): string[] {
  return intents.flatMap(({ intent_id, preview }) =>
    preview.replaces ? [intent_id, preview.replaces.payee_id] : [intent_id],
  );
}

/** The preview with its references as the bank gets them. */
export function asGiven({ intent_id, preview }: Proposal, revealed: Revealed): Preview {
  return { ...preview, ...revealed.get(intent_id)?.references };
}

const TONES: Partial<Record<Verification, string>> = { verified: "good", refuted: "bad" };

export const VerificationNotice: FC<{ verification: string | undefined }> = ({ verification }) => (
  <>
    {verification !== undefined && (
      <p class={`notice ${TONES[verification as Verification] ?? "warn"}`}>
        {VERIFICATIONS[verification as Verification]}.
      </p>
    )}
  </>
);

const Account: FC<{ label: string; payee: PayeeView; whole?: Whole }> = ({ label, payee, whole }) => (
  <div>
    <small>{label}</small>
    <q>{whole?.name ?? payee.name}</q>
    <span class="line">{bankLabel(payee.bank)}</span>
    <strong class="line">{whole?.account_number ?? payee.account_number}</strong>
    {whole?.holder_number !== undefined && <small>ID or registration: {whole.holder_number}</small>}
  </div>
);

/** A new payee's whole account, beside the old one where it changes. */
export const NewAccount: FC<{ visit: Visit; intent: Proposal; revealed: Revealed }> = ({ visit, intent, revealed }) => {
  const { payee, replaces, similar_payees = [] } = intent.preview;
  return (
    <>
      {payee && intent.operation === "add_payee" && (
        <>
          <div class="accounts">
            {replaces && (
              <Account label="Until now" payee={replaces} whole={revealed.get(replaces.payee_id)?.account} />
            )}
            <Account
              label={replaces ? "From now on" : "New account"}
              payee={payee}
              whole={revealed.get(intent.intent_id)?.account}
            />
          </div>
          <VerificationNotice verification={intent.verification} />
          {intent.would_stop && (
            <p class="notice warn">
              This stops {counted(intent.would_stop.count, "payout")} of {displayAmount(intent.would_stop.amount_zar)}{" "}
              waiting for the old account. You can then send {intent.would_stop.count === 1 ? "it" : "them"} to the new
              one.
            </p>
          )}
          {replaces && (
            <p>
              Repeats to the old account stop. A file that you have already downloaded still pays it, unless you cancel
              that at your bank.
            </p>
          )}
          {similar_payees.map((other) => (
            <a class="outside" href={pathTo(visit, `/payees/${other.payee_id}`)}>
              Compare: {describePayee(other)}
            </a>
          ))}
        </>
      )}
    </>
  );
};
