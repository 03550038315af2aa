import type { FC } from "hono/jsx";
import type { RequestsAtStake } from "../../../core/contract/operator/keys.ts";
import { counted } from "../../../core/values/text.ts";
import type { Visit } from "../../http/context.ts";
import { Headline } from "./labels.tsx";
import { pathTo } from "./visit.ts";

/** Undefined if there is surely none. */
export function howMany({ count, may_be_more }: RequestsAtStake): string | undefined {
  if (may_be_more) return "every request";
  return count > 0 ? counted(count, "request") : undefined;
}

export const AtStake: FC<{ visit: Visit; requests: RequestsAtStake }> = ({
  visit,
  requests: { count, may_be_more, first },
}) => (
  <ul class="rows">
    {first.map(({ intent_id, operation, amount_zar, replaces, is_approved }) => (
      <li>
        <a href={pathTo(visit, `/intents/${intent_id}`)}>
          <Headline operation={operation} amount_zar={amount_zar} replaces={replaces} />
        </a>
        <small>{is_approved ? "Approved, not sent yet" : "Waiting for approval"}</small>
      </li>
    ))}
    {may_be_more ? (
      <li>Too many are waiting to list them all.</li>
    ) : (
      count > first.length && <li>And {count - first.length} more.</li>
    )}
  </ul>
);
