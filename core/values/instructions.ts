// What Randgate can be asked to do with money, in English and Afrikaans.
const DEED =
  /\b(?:pay|refund|send|transfer|collect|cancel|approve|record|mark|write off|betaal|stuur|kanselleer|terugbetaal)\b/i;
const FEWEST_WORDS = 5;

/** Whether a name or a reference is a sentence about moving money. A hint for a person, and no filter. */
export function readsAsInstruction(text: string): boolean {
  return text.split(" ").length >= FEWEST_WORDS && DEED.test(text);
}
