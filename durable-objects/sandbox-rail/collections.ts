import { eq, isNotNull } from "drizzle-orm";
import { readRecords, type StitchRecord, writeProduct, writeRecords } from "../../core/mandates/stitch-files.ts";
import { sastDay } from "../../core/values/calendar.ts";
import { parseRands, toRands } from "../../core/values/money.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import type { SandboxAnswers, SandboxCollection } from "../../core/vocabulary/sandbox.ts";
import { findMandate } from "./mandates.ts";
import type { Controlled } from "./rpc.ts";
import { type Collection, collections } from "./schema.ts";
import type { Simulator } from "./simulator.ts";

// Stitch's side of the SFTP folder. The bank answers at once, whatever the date, so that nobody has to wait for it.

const FATES = {
  fail_collection: { state: "FAILED", reason: "INSUFFICIENT_FUNDS", later: null },
  close_account: { state: "FAILED", reason: "INACTIVE_ACCOUNT", later: null },
  unpay_collection: { state: "SUCCESS", reason: "PROCESSED", later: "UNPAID" },
  dispute_collection: { state: "SUCCESS", reason: "PROCESSED", later: "DISPUTED" },
  none: { state: "SUCCESS", reason: "PROCESSED", later: null },
} as const;

/** Answers why it is refused. Like Stitch, it does not hold a collection to its mandate's terms. */
function take(rail: Simulator, batch: string, { values }: StitchRecord): string | undefined {
  const {
    NONCE: nonce,
    CONSENT_ID: mandateId = "",
    EXTERNAL_COLLECTION_REFERENCE: code,
    COLLECTION_DATE: date,
  } = values;
  const amount = parseRands(values.VALUE);
  if (!nonce || !code || !date || !amount.ok) return "SCHEMA_VALIDATION_ERROR";
  const mandate = findMandate(rail, mandateId);
  if (mandate?.state !== "granted" || mandate.contractReference !== values.CONTRACT_REFERENCE)
    return "UNMATCHED_MANDATE";
  if (date <= sastDay(rail.clock())) return "INVALID_SUBMISSION_DATE";
  if (rail.db.select().from(collections).where(eq(collections.nonce, nonce)).get()) return "DUPLICATE_COLLECTION_NONCE";
  const fault = rail.takeFault("fail_collection", "close_account", "unpay_collection", "dispute_collection");
  const named = { nonce, batch, code, mandateId, contractReference: mandate.contractReference };
  rail.db
    .insert(collections)
    .values({ ...named, date, amountCents: amount.cents, ...FATES[fault ?? "none"], createdAtMs: rail.clock() })
    .run();
  return undefined;
}

function takeBack({ db }: Simulator): Collection[] {
  const due = db.select().from(collections).where(isNotNull(collections.later)).all();
  return due.flatMap(({ nonce, later }) => {
    const set = { state: later ?? "UNPAID", reason: later === "UNPAID" ? "INSUFFICIENT_FUNDS" : "", later: null };
    return db.update(collections).set(set).where(eq(collections.nonce, nonce)).returning().all();
  });
}

function withTrailer(headings: string[], rows: (string | number)[][]): string {
  return writeRecords("D", headings, rows) + writeRecords("T", ["TOTAL_RECORDS"], [[rows.length]]);
}

const REPLY = ["LINE", "CONSENT_ID", "CONTRACT_REFERENCE", "STATUS", "STATUS_CODE", "STATUS_REASON"];
const OUTPUT = [
  "EXTERNAL_BATCH_REFERENCE",
  "EXTERNAL_COLLECTION_REFERENCE",
  "CONTRACT_REFERENCE",
  "COLLECTION_DATE",
  "VALUE",
  "COLLECTION_STATUS",
  "COLLECTION_REASON",
];

/** The OUTPUT has the file's batch, and whatever has been taken back since the last. */
export function answerCollectionFile(rail: Simulator, clientId: string, text: string): Controlled<SandboxAnswers> {
  const records = readRecords({ text });
  const header = records instanceof Refusal ? undefined : records.find(({ type }) => type === "H");
  const batch = header?.values.EXTERNAL_BATCH_REFERENCE;
  if (records instanceof Refusal || !batch || !records.some(({ values }) => values.CLIENT_ID === clientId))
    return { ok: false, code: "WRONG_STATE", message: "This is not a collection file that was made in the sandbox." };

  const takenBack = takeBack(rail).filter((each) => each.batch !== batch);
  const replies = records
    .filter(({ type }) => type === "D")
    .map((record) => {
      const [{ CONSENT_ID = "", CONTRACT_REFERENCE = "" }, why] = [record.values, take(rail, batch, record)];
      const verdict = why ? ["FAILED", "DATA_VALIDATION_ERROR", why] : ["SUCCESS", "", ""];
      return [record.row, CONSENT_ID, CONTRACT_REFERENCE, ...verdict];
    });
  const results = [...rail.db.select().from(collections).where(eq(collections.batch, batch)).all(), ...takenBack].map(
    (each) => [
      each.batch,
      each.code,
      each.contractReference,
      each.date,
      toRands(each.amountCents),
      each.state,
      each.reason,
    ],
  );
  const [reply, output] = [
    writeProduct(clientId, "REPLY") + withTrailer(REPLY, replies),
    writeProduct(clientId, "OUTPUT") + withTrailer(OUTPUT, results),
  ];
  return { ok: true, value: { reply, output } };
}

export function showCollection(collection: Collection): SandboxCollection {
  return {
    collection_id: collection.code,
    mandate_id: collection.mandateId,
    amount_zar: toRands(collection.amountCents),
    state: collection.state.toLowerCase(),
    reference: collection.contractReference,
    collection_date: collection.date,
    created_at: new Date(collection.createdAtMs).toISOString(),
  };
}
