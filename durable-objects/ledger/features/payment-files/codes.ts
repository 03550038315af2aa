import { randomInt } from "node:crypto";
import type { Lifecycle } from "../../lifecycle/services.ts";
import { filedUnder } from "./store.ts";

// Each line of a file has a reference of its own, by which a statement names it.

// No vowels, so that a code is no word on a statement.
const CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ";
const CODE_LENGTH = 6;
const CODE = new RegExp(`RG[${CODE_LETTERS}]{${CODE_LENGTH}}`, "g");

export function newCode(context: Lifecycle): string {
  const code = `RG${Array.from({ length: CODE_LENGTH }, () => CODE_LETTERS[randomInt(CODE_LETTERS.length)]).join("")}`;
  return filedUnder(context, code) ? newCode(context) : code;
}

export function codesIn(text: string): string[] {
  return text.toUpperCase().match(CODE) ?? [];
}
