import * as z from "zod";
import { addDays } from "../../core/values/days.ts";
import type { Announcement } from "../../core/market/records.ts";
import { isoTime, sastDay, SECOND_MS, startOfSastDayMs } from "../../core/values/calendar.ts";
import { isRecord } from "../../core/vocabulary/inputs.ts";
import { Refusal } from "../../core/vocabulary/refusal.ts";
import {
  bodyOf,
  ifValid,
  type MarketSource,
  outsideText,
  rowsOf,
  type Send,
  type SourceLimits,
  unreadable,
} from "./market-source.ts";

/** The portal publishes no limits, but has blocked a caller after about 350 calls in 20 minutes. */
export const JSE_PORTAL_LIMITS: SourceLimits = {
  callsPerMinute: 10,
  callsPerDay: 500,
  timeoutMs: 20 * SECOND_MS,
  blockStatus: 522,
};

const SERVICES = "/_vti_bin/JSE";
// A link is passed on only if it leads to the JSE's own documents.
const PDF_URL = /^https:\/\/senspdf\.jse\.co\.za\/documents\/SENS_(\d{4})(\d\d)(\d\d)_[\w-]{1,40}\.pdf$/i;
const WCF_DATE = /^\/Date\((\d{1,13})(?:[+-]\d{4})?\)\/$/;

const id = z.union([z.string(), z.number()]);
const issuersBody = rowsOf(
  z.object({ MasterID: id, AlphaCode: ifValid(z.string()), CustomerAlphaCode: ifValid(z.string()) }),
);

/** The service spells one field as `FlashHeadline` or as `flashHeadlineField`. */
function inOneSpelling(row: unknown): unknown {
  if (!isRecord(row)) return row;
  return Object.fromEntries(
    Object.entries(row).map(([name, value]) => [name.replace(/Field$/, "").toLowerCase(), value]),
  );
}

const announcementRow = z.preprocess(
  inOneSpelling,
  z.object({
    announcementid: id.transform(String),
    flashheadline: outsideText(300),
    acknowledgedatetime: ifValid(z.string().regex(WCF_DATE)),
    pdfpath: ifValid(z.string().regex(PDF_URL)),
  }),
);
const announcementRows = z.array(announcementRow);
const announcementsBody = z.union([
  z
    .object({ GetSensAnnouncementForDatesResult: announcementRows })
    .transform((body) => body.GetSensAnnouncementForDatesResult),
  announcementRows,
]);

/** The undocumented JSON service behind the JSE's client portal. */
export class JsePortalSource implements MarketSource {
  readonly name = "jse_portal";

  constructor(private readonly send: Send) {}

  async announcements({
    ticker,
    from,
    to,
  }: {
    ticker?: string;
    from: string;
    to: string;
  }): Promise<Announcement[] | Refusal> {
    const issuerMasterId = ticker === undefined ? undefined : await this.#issuerId(ticker);
    if (issuerMasterId instanceof Refusal) return issuerMasterId;
    // How the portal reads the ends of a window is not known, so it is asked for more and filtered.
    const window = { from: isoTime(startOfSastDayMs(from)), to: `${addDays(to, 1)}T00:00:00.000Z` };
    const reply = await this.send(`${SERVICES}/SENSService.svc/GetSensAnnouncementForDates`, {
      ...window,
      issuerMasterId,
    });
    const rows = bodyOf(reply, announcementsBody);
    if (rows instanceof Refusal) return rows;

    const announcements = rows.map(toAnnouncement);
    if (!announcements.every((each) => each !== undefined)) return unreadable();
    return announcements.filter(({ date }) => date >= from && date <= to);
  }

  async #issuerId(ticker: string): Promise<string | number | Refusal> {
    const filter = { filterLongName: "", filterType: "Equity Issuer" };
    const issuers = bodyOf(await this.send(`${SERVICES}/CustomerRoleService.svc/GetAllIssuers`, filter), issuersBody);
    if (issuers instanceof Refusal) return issuers;
    if (issuers.length === 0) return unreadable();
    const issuer =
      issuers.find(({ AlphaCode }) => AlphaCode?.trim() === ticker) ??
      issuers.find(({ CustomerAlphaCode }) => CustomerAlphaCode?.trim() === ticker);
    return issuer?.MasterID ?? new Refusal("INSTRUMENT_NOT_FOUND", `It lists no equity issuer ${ticker}.`);
  }
}

/** Undefined for a row that has no date, in its own field or in its document's name. */
function toAnnouncement(row: z.output<typeof announcementRow>): Announcement | undefined {
  const atMs = row.acknowledgedatetime ? Number(row.acknowledgedatetime.replace(WCF_DATE, "$1")) : undefined;
  const date = atMs === undefined ? row.pdfpath?.replace(PDF_URL, "$1-$2-$3") : sastDay(atMs);
  if (date === undefined) return undefined;
  return { id: row.announcementid, headline: row.flashheadline, date, atMs, pdfUrl: row.pdfpath };
}
