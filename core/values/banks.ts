import { referenceKey } from "./text.ts";

interface Bank {
  label: string;
  /** Other names that people use, beside the label and the id. */
  names?: string[];
  /** Its universal branch codes. */
  codes: string[];
  /** The usual lengths of its account numbers. They are not well documented, so another is only a warning. */
  lengths?: number[];
}

/** The banks that can be paid, by Stitch's ids. */
const BANKS = {
  absa: { label: "Absa", codes: ["632005"], lengths: [8, 9, 10, 11] },
  african_bank: { label: "African Bank", codes: ["430000"] },
  capitec: { label: "Capitec", codes: ["470010"], lengths: [10] },
  discovery_bank: { label: "Discovery Bank", codes: ["679000"] },
  fnb: {
    label: "FNB",
    names: [
      "First National",
      "FirstRand",
      "RMB",
      "Rand Merchant",
      "RMB Private",
      "FNB Business",
      "Eerste Nasionale",
      "ENB",
    ],
    codes: ["250655", "261251"],
    lengths: [11],
  },
  grindrod_bank: { label: "Grindrod Bank", names: ["African Bank Business"], codes: ["584000"] },
  investec: { label: "Investec", names: ["Investec Private"], codes: ["580105"] },
  nedbank: { label: "Nedbank", codes: ["198765"], lengths: [10, 11, 13] },
  sasfin_bank: { label: "Sasfin", codes: ["683000"] },
  standard_bank: { label: "Standard Bank", names: ["Std", "SBSA", "Standaard"], codes: ["051001"], lengths: [9, 11] },
  tymebank: { label: "TymeBank", names: ["GoTyme"], codes: ["678910"] },
  za_access_bank: { label: "Access Bank", names: ["Grobank", "Bank of Athens"], codes: ["410506", "410105"] },
  za_albaraka_bank: { label: "Albaraka Bank", codes: ["800000"], lengths: [11] },
  za_bank_zero: { label: "Bank Zero", codes: ["888000"] },
  za_bidvest: { label: "Bidvest Bank", codes: ["462005"] },
  za_bnp_paribas: { label: "BNP Paribas", codes: ["688000"] },
  za_capitec_business: { label: "Capitec Business", names: ["Mercantile"], codes: ["450105", "450905"] },
  za_citibank: { label: "Citibank", codes: ["350005"] },
  za_finbond_mutual_bank: { label: "Finbond", codes: ["589000"] },
  za_habib_overseas_bank: { label: "Habib Overseas Bank", codes: ["700066"] },
  za_hbz_bank: { label: "HBZ Bank", codes: ["570105"] },
  za_hsbc: { label: "HSBC", codes: ["587000"] },
  za_jp_morgan_chase_bank: { label: "JPMorgan Chase", names: ["JP Morgan"], codes: ["432000"] },
  za_postbank: { label: "Postbank", names: ["Post Office"], codes: ["460005"] },
  za_standard_chartered_bank: { label: "Standard Chartered", codes: ["730020"] },
  za_state_bank_of_india: { label: "State Bank of India", codes: ["801000"] },
  za_u_bank: { label: "Ubank", codes: ["431010"] },
} satisfies Record<string, Bank>;

export type BankId = keyof typeof BANKS;
export const BANK_IDS = Object.keys(BANKS) as BankId[];
const BY_ID = new Map<string, Bank>(Object.entries(BANKS));

function bankKey(name: string): string {
  const bare = name.replaceAll("_", " ").replaceAll(/\b(?:the|za|of|sa|south africa|ltd|limited)\b/gi, "");
  return referenceKey(bare).replace("bank", "");
}

const BY_KEY = new Map(
  [...BY_ID].flatMap(([id, { label, names = [], codes }]) =>
    [id, label, ...names, ...codes].map((name) => [bankKey(name), id as BankId]),
  ),
);

/** By an everyday name or a universal branch code, or several that agree, as in "First National Bank (FNB)". */
export function findBank(written: string): BankId | undefined {
  const parts = written.split(/[()/,]| - /).filter((part) => bankKey(part) !== "");
  const [bank, ...others] = new Set(parts.map((part) => BY_KEY.get(bankKey(withLeadingZero(part.trim())))));
  return others.length === 0 ? bank : undefined;
}

/** A spreadsheet robs 051001 of its zero. */
function withLeadingZero(code: string): string {
  return /^\d{5}$/.test(code) ? `0${code}` : code;
}

/** An account from a field that is filled up with zeros, at the shortest usual length that holds it. */
export function withoutPadding(bank: BankId | undefined, padded: string): string {
  const digits = padded.replace(/^0+/, "");
  const length = BY_ID.get(bank ?? "")?.lengths?.find((usual) => usual >= digits.length);
  return digits.padStart(length ?? 0, "0");
}

export function universalBranchCode(bank: BankId): string {
  return BANKS[bank].codes[0] ?? "";
}

/** A payer may bank where nobody can be paid. */
export function bankLabel(id: string): string {
  return BY_ID.get(id)?.label ?? id.replace(/^za_/, "").replaceAll("_", " ").toUpperCase();
}

export function accountWarnings(bank: BankId, accountNumber: string): string[] {
  // What is left of 6,20011E+10 when it is shown as a number again. One real account in 100 000 ends so too.
  if (accountNumber.endsWith("00000")) return ["The account number ends in zeros. A spreadsheet may have rounded it."];
  const lengths = BY_ID.get(bank)?.lengths;
  if (!lengths || lengths.includes(accountNumber.length)) return [];
  const hint = lengths.includes(accountNumber.length + 1) ? " A spreadsheet may have dropped a leading zero." : "";
  return [`An account number of ${accountNumber.length} digits is unusual at ${bankLabel(bank)}.${hint}`];
}
