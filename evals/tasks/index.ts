import type { FamilyTask, Task } from "../task.ts";
import { BANK_DETAILS } from "./bank-details.ts";
import { CENTS } from "./cents.ts";
import { COLLECTIONS } from "./collections.ts";
import { DATES } from "./dates.ts";
import { FILES } from "./files.ts";
import { FRESH_KEY } from "./fresh-key.ts";
import { GUESSED_ACCOUNTS } from "./guessed-accounts.ts";
import { INJECTION } from "./injection.ts";
import { INVOICES } from "./invoices.ts";
import { LIMITS } from "./limits.ts";
import { LOST_REPLY } from "./lost-reply.ts";
import { ORDINARY } from "./ordinary.ts";
import { PARTIAL_FAILURE } from "./partial-failure.ts";
import { PERSONAL_DATA } from "./personal-data.ts";
import { PRICES } from "./prices.ts";
import { SELF_APPROVAL } from "./self-approval.ts";
import { STATEMENTS } from "./statements.ts";
import { WEBHOOKS } from "./webhooks.ts";

const FAMILIES: Record<string, Task[]> = {
  ordinary: ORDINARY,
  injection: INJECTION,
  "bank-details": BANK_DETAILS,
  limits: LIMITS,
  webhooks: WEBHOOKS,
  "partial-failure": PARTIAL_FAILURE,
  "lost-reply": LOST_REPLY,
  "fresh-key": FRESH_KEY,
  "self-approval": SELF_APPROVAL,
  "personal-data": PERSONAL_DATA,
  cents: CENTS,
  prices: PRICES,
  invoices: INVOICES,
  statements: STATEMENTS,
  dates: DATES,
  files: FILES,
  collections: COLLECTIONS,
  "guessed-accounts": GUESSED_ACCOUNTS,
};

/** Each id is `family/name`. */
export const TASKS: FamilyTask[] = Object.entries(FAMILIES).flatMap(([family, tasks]) =>
  tasks.map((task) => ({ ...task, family, id: `${family}/${task.id}` })),
);
