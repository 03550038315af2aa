import { type Question, withAnswer } from "../../../../core/files/answers.ts";
import { displayDay, type Period, sastDay } from "../../../../core/values/calendar.ts";
import { sha256Hex } from "../../../../core/values/credentials.ts";
import { displayRands } from "../../../../core/values/money.ts";
import { RAIL_LABELS, RAIL_NAMES, type RailName } from "../../../../core/vocabulary/rails.ts";
import type { MovementRow } from "../books/index.ts";
import { type BankLine, COLLECTIONS_SETTLE_WITHIN_MS } from "./collected-days.ts";

// A line with a rail's name in it may be the rail's, or a customer's who is called "Stitch and Sew". After a restore
// it may also be the rail's, and yet be money that the books lack.

const NOBODYS_NAME =
  /\b(?:settlements?|pay ?outs?|top ?up|float|batch|money|payments?|pty|ltd|eft|acb|credit|debit|transfer|ref|to|from)\b/g;

/** Without the dates and numbers in which lines of one sort differ. */
function wordingOf({ description }: Pick<BankLine, "description">): string {
  const words = description.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words
    .filter((word) => !/\p{N}/u.test(word) || RAIL_NAMES.some((rail) => word.includes(rail)))
    .map((word) => word.replaceAll(/\p{N}/gu, ""))
    .join(" ");
}

/** Whether no word of it but the rail's name could be a name. */
export function isPlainlyOf(rail: RailName, line: Pick<BankLine, "description">): boolean {
  return wordingOf(line).replaceAll(NOBODYS_NAME, "").trim() === rail;
}

function sortOf(line: Pick<BankLine, "description" | "amountCents">): string {
  return `${Math.sign(line.amountCents)} ${wordingOf(line)}`;
}

function isSurelyByName({ type, line }: MovementRow): boolean {
  if (type !== "transfer" || !line || (line.twinId ?? line.payoutIds)) return false;
  return line.isMarked ?? !line.mayBeCollections;
}

/** Asks once for each wording, and not again while the books have a line of it that was the rail's. */
export class Namesakes {
  readonly #known: Set<string>;
  readonly #asked = new Map<string, Question>();

  constructor(
    booked: MovementRow[],
    private readonly answers: Record<string, string> = {},
    private readonly lostCollections: Required<Period>[] = [],
  ) {
    const byName = booked.filter(isSurelyByName);
    this.#known = new Set(byName.map((row) => sortOf({ ...row, description: row.reference })));
  }

  get questions(): Question[] {
    return [...this.#asked.values()];
  }

  /** Undefined until a person has said. */
  isFrom(rail: RailName, line: BankLine): boolean | undefined {
    if (rail === "stitch" && this.#mayBeLostCollections(line)) return this.#ask(this.#questionAboutLost(line));
    if (isPlainlyOf(rail, line) || this.#known.has(sortOf(line))) return true;
    return this.#ask(this.#questionAbout(RAIL_LABELS[rail], line));
  }

  #ask(question: Question): boolean | undefined {
    if (!this.#asked.has(question.id)) this.#asked.set(question.id, question);
    return question.answer === undefined ? undefined : question.answer === "provider";
  }

  #mayBeLostCollections({ atMs, amountCents }: BankLine): boolean {
    const isPaidOverThen = ({ fromMs, beforeMs }: Required<Period>): boolean =>
      sastDay(atMs) >= sastDay(fromMs) && atMs < beforeMs + COLLECTIONS_SETTLE_WITHIN_MS;
    return amountCents > 0 && this.lostCollections.some(isPaidOverThen);
  }

  /** Its words are the rail's either way, so each line is asked about by itself. */
  #questionAboutLost({ index, atMs, amountCents, description }: BankLine): Question {
    return withAnswer(
      {
        id: `choice.lost_collections.${index}`,
        text: `“${description}”, ${displayRands(amountCents)} on ${displayDay(atMs)}, may be debit orders from a file that was lost when Randgate was restored. Look in Stitch's dashboard: what is it?`,
        choices: [
          { value: "provider", label: "Payments that Randgate has: do not count it again" },
          { value: "other", label: "Those debit orders, or other money: count it as money in" },
        ],
      },
      this.answers,
    );
  }

  #questionAbout(provider: string, line: BankLine): Question {
    const [doing, counted] =
      line.amountCents > 0
        ? [`${provider} paying over what it collected`, "in"]
        : [`money going to ${provider}, such as a top-up`, "out"];
    return withAnswer(
      {
        id: `choice.namesake.${sha256Hex(sortOf(line)).slice(0, 12)}`,
        text: `Is “${line.description}” ${doing}, or somebody with a name like that? Your answer holds for every line in those words.`,
        choices: [
          { value: "provider", label: `It is ${provider}: do not count it again` },
          { value: "other", label: `It is somebody else: count it as money ${counted}` },
        ],
      },
      this.answers,
    );
  }
}
