import type { Child, FC, PropsWithChildren } from "hono/jsx";
import { type Proof, proof } from "../../../core/audit/statement.ts";
import { tryJson } from "../../../core/vocabulary/try-json.ts";
import { PROOF_FIELD } from "../../http/forms.ts";
import { MainAction } from "./buttons.tsx";

interface Props {
  ceremony: "sign" | "enrol";
  options: { challenge: string; passkeyIds: string[] } & Record<string, unknown>;
  action: string;
  label: string;
  /** Opens the prompt as the page is shown. */
  prompt?: boolean;
  /** A page to take a fresh challenge from when the button is pressed. */
  renew?: string;
  /** A lesser choice, beside the button. */
  otherwise?: Child;
}

/** The page's script runs the ceremony, puts its outcome in `proof`, and posts the form. */
export const PasskeyForm: FC<PropsWithChildren<Props>> = ({
  ceremony,
  options,
  action,
  label,
  prompt,
  renew,
  otherwise,
  children,
}) => (
  <form
    method="post"
    action={action}
    data-ceremony={ceremony}
    data-options={JSON.stringify(options)}
    data-prompt={prompt ? "" : undefined}
    data-renew={renew}
  >
    {children}
    <input type="hidden" name={PROOF_FIELD} />
    <p class="notice bad" role="alert" hidden />
    <noscript>Passkeys need JavaScript.</noscript>
    <MainAction>
      {otherwise}
      <button class="primary">{label}</button>
    </MainAction>
  </form>
);

export function postedProof(text: string | undefined): Proof | undefined {
  return proof.safeParse(tryJson(text ?? "")).data;
}
