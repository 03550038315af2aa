import type { Environment } from "../../../core/values/environment.ts";

export const MORE_PATH = "/more";

/** The bottom bar. Each icon is a path in a square of 24. */
export const MAIN_PLACES = [
  { path: "", label: "Home", icon: "M3 11l9-8 9 8M5 10v10h5v-6h4v6h5V10" },
  { path: "/activity", label: "Activity", icon: "M4 6h16M4 12h16M4 18h10" },
  { path: "/runs", label: "Pay", icon: "M12 16V4M7 9l5-5 5 5M4 20h16" },
  { path: "/get-paid", label: "Get paid", icon: "M12 4v12M7 11l5 5 5-5M4 20h16" },
  { path: MORE_PATH, label: "More", icon: "M4 12h2M11 12h2M18 12h2" },
];

interface Place {
  path: string;
  label: string;
  about: string;
  only?: Environment;
  /** The place in the bottom bar that it belongs to, if not More. */
  under?: string;
}

const OTHER_PLACES: Place[] = [
  { path: "/payees", label: "Payees", about: "The accounts that can be paid", under: "/runs" },
  { path: "/upcoming", label: "Upcoming", about: "What leaves when, and what repeats", under: "/runs" },
  { path: "/invoices", label: "Owed", about: "Your invoices, and who has yet to pay", under: "/get-paid" },
  { path: "/debit-orders", label: "Debit orders", about: "Your members, and what was collected", under: "/get-paid" },
  { path: "/bank", label: "Bank statements", about: "What moved in your own account, and which invoices it paid" },
  { path: "/money", label: "Money", about: "What came in and went out, and your limits" },
  { path: "/month-end", label: "Month end", about: "Files for your bookkeeper" },
  { path: "/markets", label: "Markets", about: "Share prices on the JSE" },
  { path: "/keys", label: "Agents", about: "The AI apps that are connected" },
  { path: "/business", label: "Your business", about: "Your name, your bank account, and its payment files" },
  { path: "/policy", label: "Policy", about: "Your limits, and what needs your approval" },
  { path: "/notifications", label: "Notifications", about: "A message when something needs you" },
  { path: "/operators", label: "People", about: "Who can sign in, and your passkeys", only: "production" },
  { path: "/audit", label: "Audit log", about: "Who did what, and when" },
  { path: "/backups", label: "Backups", about: "Your last backup, and today's use of Cloudflare" },
  { path: "/rail", label: "Test bank", about: "Play the customer or the bank", only: "sandbox" },
];

export function otherPlaces(environment: Environment): Place[] {
  return OTHER_PLACES.filter(({ only = environment }) => only === environment);
}

export function mainPlaceOf(section: string | undefined): string | undefined {
  const other = OTHER_PLACES.find(({ path }) => path === section);
  return other ? (other.under ?? MORE_PATH) : section;
}
