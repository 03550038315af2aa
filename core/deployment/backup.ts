import * as z from "zod";
import { ENVIRONMENTS } from "../values/environment.ts";

// A backup is a line of text for each part: gzipped JSON, encrypted with age to the owner's recovery key, in base64.

export const BACKUP_HEADING = "randgate backup 1";
/** A part ends with the row that fills it, and Cloudflare lets a row be 2 MB. */
export const MAX_PART_BYTES = 8 * 1024 * 1024;
export const OWNER_LINK_HEADER = "randgate-owner-code";

const cell = z.union([z.string(), z.number(), z.null(), z.object({ base64: z.string() })]);
export type Cell = z.infer<typeof cell>;

/** Rows of one table. One that is `gone` has only its key. */
const rows = z.object({
  table: z.string(),
  columns: z.array(z.string()).min(1),
  isGone: z.boolean(),
  values: z.array(z.array(cell)),
});
export type Rows = z.infer<typeof rows>;

export const backupPart = z.object({
  backup_id: z.string(),
  environment: z.enum(ENVIRONMENTS),
  /** Of the tables. */
  version: z.number(),
  /** The Ledger's own key, in hex. Only who can read one part can therefore add another to a restore. */
  key: z.string().regex(/^[0-9a-f]{64}$/),
  /** Each part begins where the one before it ended. The first has no `from`, and the last no `next`. */
  from: z.string().nullable(),
  next: z.string().nullable(),
  at: z.iso.datetime(),
  rails: z.array(z.string()),
  rows: z.array(rows),
});
export type BackupPart = z.infer<typeof backupPart>;

/** The `from` of the part that is wanted. Null once the restore is complete. */
export const restoreProgress = z.object({ next: z.string().nullable() });
export type RestoreProgress = z.infer<typeof restoreProgress>;
