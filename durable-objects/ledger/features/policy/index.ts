import { changePolicy } from "../../kernel/policy-changes.ts";
import { readPolicy } from "../../kernel/policy.ts";
import { lasting } from "../../lifecycle/recall.ts";
import type { Feature } from "../feature.ts";
import { changePolicyAndWaits, describeChange, keepStricter } from "./change.ts";

export const policyFeature = {
  operatorHandlers: {
    get_policy: readPolicy,
    patch_policy: changePolicyAndWaits,
    freeze: (context, operator) => changePolicy(context, operator, { frozen: true }),
  },
  claims: { patch_policy: describeChange },
  lasting: { stricterPolicy: lasting("policy_changed", keepStricter) },
} satisfies Feature;
