import type { FC } from "hono/jsx";
import type { Statement } from "../../../core/audit/statement.ts";
import type { ActionName, ActionOutput } from "../../../core/contract/operator/actions.ts";
import type { IntentKindName } from "../../../core/vocabulary/intent.ts";
import type { RefusalResult } from "../../../core/vocabulary/refusal.ts";
import type { Ceremony } from "../../../durable-objects/ledger/rpc.ts";
import type { RequestContext } from "../../http/context.ts";
import { KEPT_PREFIX, readProof } from "../../http/forms.ts";
import { addressOf, BACK_PATH, sentForm, showAgain } from "./attempts.ts";
import { goTo } from "./confirmation.ts";
import { Carried } from "./form.tsx";
import { Headline } from "./labels.tsx";
import { PasskeyForm, postedProof } from "./passkey-form.tsx";
import { showPage } from "./render.tsx";
import { pathTo } from "./visit.ts";

export interface Next<Name extends ActionName> {
  /** A path in this environment to go on to, or the page that shows the result. */
  done: string | ((result: ActionOutput<Name>) => Promise<Response>);
  /** What the page at `done` says first, such as "Saved." It must hold nothing that was typed. */
  said?: string;
  /** Whether a refusal means that it has been done already, as after a double tap. It then goes on to a `done` path. */
  isAlreadyDone?: (refusal: RefusalResult) => boolean | Promise<boolean>;
  /** Cancel on the passkey's page posts these to the same address, in place of returning to the form. */
  cancelWith?: Record<string, string>;
  /** In place of showing the form's own page again. */
  refused?: (refusal: RefusalResult) => Promise<Response>;
}

/**
 * Makes the change that a form asks for. If the Ledger wants a passkey, the answer is a page that shows
 * what will be signed, and posts the same form again with the proof.
 */
export async function change<Name extends ActionName>(
  c: RequestContext,
  action: Name,
  input: object,
  { done, said, isAlreadyDone, cancelWith, refused }: Next<Name>,
): Promise<Response> {
  const { environment, operator } = c.var.visit;
  const proof = await readProof(c);
  const ledger = c.env.LEDGER.getByName(environment);
  const answerRefusal = async (refusal: RefusalResult): Promise<Response> => {
    if (typeof done === "string" && (await isAlreadyDone?.(refusal))) return goTo(c, done, said);
    return refused ? refused(refusal) : showAgain(c, refusal);
  };

  if (environment === "production" && proof === undefined) {
    const prepared = await ledger.prepare(operator, action, input);
    if (prepared.status !== "ok") return answerRefusal(prepared);
    if (prepared.ceremony) return askForPasskey(c, prepared.ceremony, cancelWith);
  }
  const result = await ledger.operate({ ...operator, proof: postedProof(proof) }, action, input);
  if (result.status !== "ok") return answerRefusal(result);
  return typeof done === "string" ? goTo(c, done, said) : done(result);
}

const Signed: FC<{ statement: Statement }> = ({ statement: { summary, intents = [] } }) => (
  <ul class="card rows">
    {summary.slice(1).map((line) => (
      <li>{line}</li>
    ))}
    {intents.map(({ operation, amount_zar, to, replaces }) => (
      <li>
        <Headline operation={operation as IntentKindName} amount_zar={amount_zar} replaces={replaces} />
        {replaces && <small>From: {replaces}</small>}
        <small>To: {to}</small>
      </li>
    ))}
    <li>
      <small>Your passkey signs exactly this, and the signature is kept in the audit log.</small>
    </li>
  </ul>
);

async function askForPasskey(
  c: RequestContext,
  { statement, challenge, passkey_ids }: Ceremony,
  cancelWith: Record<string, string> | undefined,
): Promise<Response> {
  const values = await sentForm(c);
  const options = { challenge, passkeyIds: passkey_ids, nonce: statement.nonce, expires_at: statement.expires_at };
  return showPage(c, { title: "Confirm", isStep: true }, (view) => (
    <>
      <h1>{statement.summary[0]}</h1>
      <Signed statement={statement} />
      <form id="back" method="post" action={cancelWith ? addressOf(c) : pathTo(view, BACK_PATH)}>
        {cancelWith ? (
          <Carried values={new URLSearchParams(cancelWith)} />
        ) : (
          <Carried values={values} prefix={KEPT_PREFIX} />
        )}
      </form>
      <PasskeyForm
        ceremony="sign"
        options={options}
        action={addressOf(c)}
        label="Confirm with passkey"
        prompt
        otherwise={
          <button form="back" data-back={cancelWith ? undefined : ""}>
            Cancel
          </button>
        }
      >
        <Carried values={values} />
      </PasskeyForm>
    </>
  ));
}
