import type { FC } from "hono/jsx";
import { type IntentResult, lineNounOf, type Preview } from "../../../core/vocabulary/intent.ts";
import type { RefundReason } from "../../../core/vocabulary/payment.ts";
import type { Visit } from "../../http/context.ts";
import { Fact, OutsideText, quoted } from "../parts/elements.tsx";
import { inWords, plainly, REFUND_REASON_LABELS, timeOf } from "../parts/labels.tsx";
import { pathTo } from "../parts/visit.ts";

export const Warnings: FC<{ visit: Visit; preview: Preview }> = ({ visit, preview }) => (
  <>
    {preview.warnings.length > 0 && (
      <ul class="notice warn">
        {preview.warnings.map((warning) => (
          <li>{plainly(warning)}</li>
        ))}
        {preview.possible_duplicates?.map(({ intent_id, created_at }) => (
          <li>
            <a href={pathTo(visit, `/intents/${intent_id}`)}>The request of {timeOf(created_at)}</a>
          </li>
        ))}
      </ul>
    )}
  </>
);

function authorOf({ proposed_by, operation, line }: IntentResult): string {
  if (proposed_by.key_id !== undefined) return "the agent";
  return line || lineNounOf(operation) ? "whoever made the file" : "the person who asked";
}

/** A refund's or a cancellation's reference is the payment's own, unless the agent gave another. */
export const Texts: FC<{ intent: IntentResult; preview: Preview }> = ({ intent, preview }) => {
  const isAgents =
    intent.operation !== "create_collection_run" &&
    preview.reference !== preview.payment_reference &&
    preview.reference !== preview.payee?.name;
  const statements = (
    <>
      <Fact label="On their statement" value={quoted(preview.payer_statement_reference)} />
      <Fact label="On your statement" value={quoted(preview.business_statement_reference)} />
    </>
  );
  return (
    <>
      {(isAgents || (preview.reason ?? preview.note) !== undefined) && (
        <OutsideText title={`Written by ${authorOf(intent)}`}>
          <Fact
            label="Reason"
            value={preview.reason && (REFUND_REASON_LABELS[preview.reason as RefundReason] ?? inWords(preview.reason))}
          />
          <Fact label="Note" value={quoted(preview.note)} />
          {isAgents && <Fact label="Reference" value={quoted(preview.reference)} />}
          {isAgents && statements}
        </OutsideText>
      )}
      {preview.payment_reference !== undefined && (
        <OutsideText title="From the original payment">
          <Fact label="Reference" value={quoted(preview.payment_reference)} />
          <Fact label="Created" value={preview.is_outside_payment ? "Outside Randgate" : undefined} />
          {!isAgents && statements}
        </OutsideText>
      )}
    </>
  );
};
