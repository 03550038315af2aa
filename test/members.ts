// Every name and number here is made up.

export const MEMBER_HEADINGS = ["Name", "ID number", "Bank", "Account number", "Contract number", "Instalment", "Day"];

const letters = (index: number) => String.fromCodePoint(65 + Math.floor(index / 26), 97 + (index % 26));

function idNumber(index: number) {
  const digits = `8001015${String(index).padStart(3, "0")}08`;
  const sum = digits
    .split("")
    .map((digit, at) => (at % 2 === 0 ? Number(digit) : ((Number(digit) * 2) % 10) + Number(Number(digit) > 4)))
    .reduce((a, b) => a + b);
  return digits + ((10 - (sum % 10)) % 10);
}

/** The row of GYM-1, GYM-2 and so on. */
export function memberRow(number: number, instalment: string | number = 450, day = 25) {
  const account = String(1_234_500_000 + number);
  return [`Lerato ${letters(number)}molefe`, idNumber(number), "Capitec", account, `GYM-${number}`, instalment, day];
}
