import type { FC } from "hono/jsx";
import { ACCESS_LABELS } from "../../../core/policy/fields.ts";
import { type Access, ACCESS_LEVELS, type Toolset, TOOLSETS } from "../../../core/values/access.ts";
import { Choices } from "./form.tsx";
import { pathTo, type View } from "./visit.ts";

const ACCESS_HINTS: Record<Access, string> = {
  read: "It can look things up, with personal details hidden.",
  propose: "It can also ask for payments. A person approves and sends them.",
  execute: "It can also send what a person has approved.",
};

const TOOLSET_LABELS: Record<Toolset, string> = {
  payments: "Payments and refunds",
  invoices: "Invoices, and who owes what",
  payouts: "Payees and payouts",
  mandates: "DebiCheck mandates",
  books: "Totals, and the list of money that moved",
  market: "Market data",
  audit: "The audit chain",
};

export function describeGrant(access: string, toolsets: string[]): string {
  const areas = TOOLSETS.filter((toolset) => toolsets.includes(toolset)).map((toolset) => TOOLSET_LABELS[toolset]);
  const where = areas.length === TOOLSETS.length ? "Everything" : areas.join("; ") || "Nothing";
  return `${ACCESS_LABELS[access as Access]} · ${where}`;
}

export const AccessChoices: FC<{ name: string; label: string; chosen: Access }> = ({ name, label, chosen }) => (
  <Choices
    type="radio"
    name={name}
    label={label}
    options={ACCESS_LEVELS.map((level) => [level, ACCESS_LABELS[level], ACCESS_HINTS[level]])}
    chosen={[chosen]}
  />
);

/** What a key or an OAuth grant may do. */
export const GrantFields: FC<{ view: View }> = ({ view }) => {
  const ceiling = view.overview.policy.agent_access;
  return (
    <>
      <AccessChoices name="access" label="What it may do" chosen="read" />
      {ceiling !== "execute" && (
        <p class={ceiling === "read" ? "notice warn" : undefined}>
          The policy lets no agent do more than “{ACCESS_LABELS[ceiling]}”. An owner can{" "}
          <a href={pathTo(view, "/policy")}>allow more</a> at any time.
        </p>
      )}
      <Choices
        type="checkbox"
        name="toolsets"
        label="What it may work with"
        options={TOOLSETS.map((toolset) => [toolset, TOOLSET_LABELS[toolset]])}
        chosen={TOOLSETS}
      />
    </>
  );
};

export function postedGrant(fields: URLSearchParams): { access: string | null; toolsets: string[] } {
  return { access: fields.get("access"), toolsets: fields.getAll("toolsets") };
}
