import type { ActionOutput } from "../../../core/contract/operator/actions.ts";
import {
  type ExecutionResult,
  type IntentKindName,
  type IntentResult,
  isCollecting,
  type Preview,
} from "../../../core/vocabulary/intent.ts";
import type { MoneyOutcome } from "../../../core/vocabulary/outcome.ts";
import { RAIL_LABELS } from "../../../core/vocabulary/rails.ts";
import { Refusal } from "../../../core/vocabulary/refusal.ts";
import type { Rail, RailWrite } from "../../../providers/rails/contract/rail.ts";
import type { RailConnection } from "../kernel/connect-rails.ts";
import type { Caller } from "../kernel/services.ts";
import type { Sighting } from "../records/sightings.ts";
import type { RecordStatus } from "../records/statuses.ts";
import type { Assessed } from "./assess.ts";
import type { Intent } from "./schema.ts";
import type { Lifecycle } from "./services.ts";

export interface ProposalInput {
  idempotency_key: string;
  reference?: string;
  note?: string;
  not_duplicate_of?: string;
  /** Set where the proposer's own rules have already judged whether it repeats anything. */
  isRepeatJudged?: true;
  /** A person has found that it was not done in the time that a restore lost. No tool takes this. */
  isRestoreChecked?: true;
  /** The earlier turns of the same repeat, which it is meant to be like. */
  followsIds?: string[];
  /** Set where it is made for an invoice. */
  invoice?: Preview["invoice"];
}

export interface Draft<Terms> {
  amountCents: number;
  /** Proposals of one kind with the same key are suspected duplicates. */
  duplicateKey: string;
  /** A second way to match, with a window of its own: what it is stored under, and what it looks for. */
  otherDuplicate?: {
    storedKey: string;
    keys: string[];
    /** Under these only a failed send matches, which warns and refuses nothing. */
    failedKeys?: string[];
    windowMs: number;
  };
  /** What the keys cannot say. */
  repeatRules?: {
    /** Earlier intents that it repeats too. */
    others: Intent[];
    /** Whether one with its `duplicateKey` is something else all the same. */
    isApart(earlier: Intent): boolean;
    /** What a refusal for repeating that one adds. */
    explain(earlier: Intent): string | undefined;
  };
  /** Where it is not the one that the arguments name. */
  subjectId?: string;
  /** Stored encrypted, until the intent ends. */
  personal?: object;
  preview: Preview;
  /** Stored as JSON, and so without personal data, except in `referenceTerms`. */
  terms: Terms;
  /** The terms that carry the reference to the bank, as it was given. They are sealed if they may not be shown. */
  referenceTerms?: string[];
  /** Set where a warning must be read, so that no standing approval applies. */
  needsPerson?: boolean;
}

/** All that a send is built from. It is the same on every send of one intent. */
export interface Attempt<Terms> {
  terms: Terms;
  nonce: string;
  firstSentAtMs: number;
  sealed: string | null;
}

/**
 * What a send or a lookup showed. `failed` is proved by a record at the rail. `refused` and `contested` speak of one
 * send only, as in `Sent`. `absent` is a lookup that found nothing, which allows a resend and proves nothing.
 * `unsearchable` allows a resend too, but nothing was looked for. `unasked` is a lookup that the rail did not answer.
 */
export type Outcome =
  | { outcome: "executed"; result: ExecutionResult; created?: Sighting; note?: string }
  | {
      outcome: "failed" | "refused" | "contested" | "unknown" | "absent" | "unsearchable" | "unasked";
      message: string;
    };

/** The business's own account, which has no provider to ask. */
export interface OwnBank {
  rail?: undefined;
  account: string;
  destination?: undefined;
}
export type Route = RailConnection | OwnBank;

interface OnRail<Input> {
  /** Asked once, for the proposal. The intent is bound to that rail from then on. */
  chooseRail(context: Lifecycle, input: Input): Route | Refusal | Promise<Route | Refusal>;
}

/** What every kind says of itself. */
interface Kind<Input, Facts> {
  /** The existing thing that it acts on. Work on one of them takes turns. */
  subjectId?(input: Input): string;
  /** Why the rail cannot do this at all or, given a proposal, cannot do that one. */
  whyUnsupported?(rail: Rail, input?: Input): string | undefined;
  /** Reads what its checks need from the rail. It runs again before every send. */
  readFacts?(
    context: Lifecycle,
    rail: Rail,
    subjectId: string | null,
    purpose: "proposal" | "send",
  ): Promise<Facts | Refusal>;
  /** When it lapses at the latest, whatever time is left to approve or to send it. */
  lapsesByMs?(preview: Preview): number;
  /** What it adds to how every intent is shown, or changes in it. */
  show?(context: Lifecycle, intent: Intent, origin?: string): Partial<IntentResult>;
}

/** One act, by itself or as a line of a group. */
interface Act<Input, Terms, Facts> extends Kind<Input, Facts> {
  /** For how long after execution an equal proposal is suspect. */
  duplicateWindowMs: number;
  /** `sendingIntentId` is absent for a proposal. */
  check?(context: Lifecycle, terms: Terms, facts: Facts, sendingIntentId?: string): Refusal | undefined;
  /** It shares the proposal's transaction. It can run again after a restore, with nothing sealed. */
  onProposed?(context: Lifecycle, intent: Intent): void;
  /** The earliest that it can be sent. An approval lasts from then. */
  notBeforeMs?(context: Lifecycle, terms: Terms): number;
  /** Where a refused background send is to go on by itself: when time has passed, or when a person has acted. */
  goesOnAfter?(context: Lifecycle, terms: Terms, refusal: Refusal): "time" | "person" | undefined;
  /** Whether what it waits for is gone, so that it can never be sent. */
  isStranded?(context: Lifecycle, terms: Terms): boolean;
}

/** Sent to a rail: commit, call, commit. */
export interface RailKind<Input = ProposalInput, Terms = unknown, Facts = unknown>
  extends Act<Input, Terms, Facts>, OnRail<Input> {
  is: "rail";
  draft(context: Lifecycle, rail: Rail, input: Input, facts: Facts): Draft<Terms> | Refusal;
  /** Only a kind that has this can choose the business's own bank. */
  draftForFile?(context: Lifecycle, input: Input, facts: Facts | undefined): Draft<Terms> | Refusal;
  railWrite: RailWrite;
  /** Where a status of its record means something other than it does for money. */
  outcomes?: Partial<Record<RecordStatus, MoneyOutcome>>;
  /** Its result holds a link, which no operator can supply. */
  handsOutLink?: boolean;
  send(context: Lifecycle, rail: Rail, attempt: Attempt<Terms>, facts: Facts): Promise<Outcome>;
  /** `recordId` is an operator's hint, to be checked. */
  find(context: Lifecycle, rail: Rail, attempt: Attempt<Terms>, recordId?: string): Promise<Outcome>;
  /** Removes what doubtful sends may have left at the rail. Answers whether that went well. */
  tidy?(context: Lifecycle, rail: Rail, intent: Intent): Promise<boolean>;
}

/** Changes only the Ledger. It chooses a rail only if it is of no use without one. */
export interface LocalKind<Input = ProposalInput, Terms = unknown, Facts = unknown>
  extends Act<Input, Terms, Facts>, Partial<OnRail<Input>> {
  is: "local";
  draft(context: Lifecycle, input: Input, facts: Facts): Draft<Terms> | Refusal;
  /** It shares a transaction with `check`, so nothing comes between. */
  carryOut(context: Lifecycle, terms: Terms, intent: Intent): ExecutionResult;
}

/** A line that leaves only in its group's file, for a rail that has no call for it. */
export interface FileKind<Input = ProposalInput, Terms = unknown, Facts = unknown>
  extends Act<Input, Terms, Facts>, OnRail<Input> {
  is: "file";
  draft(context: Lifecycle, input: Input, facts: Facts): Draft<Terms> | Refusal;
}

export interface Plan {
  /** Each from `assess`, with its `row` set, in the order in which they are carried out. */
  lines: Assessed[];
  preview: Preview;
  /** Whether it is over the limits, which an owner can allow once. */
  needsAllowance: boolean;
}

/** One approval for many lines. Each is an intent of its own, which holds its amount and is carried out by itself. */
export interface GroupKind<Input = ProposalInput, Facts = unknown> extends Kind<Input, Facts>, OnRail<Input> {
  is: "group";
  /** The lines that it is for. Any other prepares their subject, and takes them with it if it is not carried out. */
  lineKind: IntentKindName;
  words: {
    /** As in "Approve the run". */
    noun: string;
    /** Why a line was cancelled with the one that prepared for it. */
    unprepared: string;
    /** Why it failed. */
    nothingDone: string;
  };
  plan(context: Lifecycle, connection: Route, input: Input, facts: Facts | undefined): Plan | Refusal;
  /** Where its lines are of a `FileKind`: sends them, in the transaction of a download. The group has started. */
  writeFile?(context: Lifecycle, caller: Caller, group: Intent): ActionOutput<"download_file"> | Refusal;
}

export type IntentKind = RailKind | LocalKind | FileKind | GroupKind;
export type ActKind = Exclude<IntentKind, GroupKind>;

type OfKind = Pick<Intent, "kind">;

export function isGroup({ kinds }: Lifecycle, { kind }: OfKind): boolean {
  return kinds[kind].is === "group";
}

export function goesByFile({ kinds }: Lifecycle, { kind, rail }: Pick<Intent, "kind" | "rail">): boolean {
  return kinds[kind].is === "file" || (rail === "bank" && kinds[kind].is === "rail");
}

/** Whether a person takes it further, by a download: itself, its lines, or the run that it prepares. */
export function endsInFile({ kind, rail }: Pick<Intent, "kind" | "rail">): boolean {
  return rail === "bank" || isCollecting(kind);
}

/** Undefined for a group. */
export function actOf({ kinds }: Lifecycle, { kind: name }: OfKind): ActKind | undefined {
  const kind = kinds[name];
  return kind.is === "group" ? undefined : kind;
}

export function groupKindOf({ kinds }: Lifecycle, { kind: name }: OfKind): GroupKind {
  const kind = kinds[name];
  if (kind.is !== "group") throw new Error(`${name} has no lines`);
  return kind;
}

/** For an intent that has been sent. */
export function railKindOf({ kinds }: Lifecycle, { kind: name }: OfKind): RailKind {
  const kind = kinds[name];
  if (kind.is !== "rail") throw new Error(`${name} does not go to a rail`);
  return kind;
}

export function lookupFailure({ code, message }: Refusal): Outcome {
  return { outcome: code === "RAIL_UNAVAILABLE" ? "unasked" : "unknown", message };
}

export function refuseIfUnsupported(kind: IntentKind, rail: Rail, input?: ProposalInput): Refusal | undefined {
  const why = kind.whyUnsupported?.(rail, input);
  return why === undefined ? undefined : new Refusal("RAIL_UNSUPPORTED", `${RAIL_LABELS[rail.name]}: ${why}`);
}
