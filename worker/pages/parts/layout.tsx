import { raw } from "hono/html";
import { type FC, type PropsWithChildren, useContext } from "hono/jsx";
import type { Environment } from "../../../core/values/environment.ts";
import type { Visit } from "../../http/context.ts";
import { SCRIPT_PATH, STYLESHEET_PATH } from "./assets.ts";
import { Form } from "./form.tsx";
import { iconPath, manifestPath } from "./install.ts";
import { atLeast } from "./labels.tsx";
import { CurrentPage } from "./page-state.ts";
import { MAIN_PLACES, mainPlaceOf, otherPlaces } from "./places.ts";
import { may, pathTo, type View } from "./visit.ts";

const BANNERS: Record<Environment, string> = {
  sandbox: "Sandbox: no real money moves",
  production: "Production: real money",
};

const REFRESH_SECONDS = 5;

export interface Frame {
  title: string;
  /** The path of the place in the menu that the page belongs to. */
  section?: string;
  /** As the content of a refresh: seconds, and perhaps an address. To keep a page current, use `Waiting`. */
  refresh?: string;
  /** It comes between a form and its outcome, so Back returns to the form. */
  isStep?: boolean;
  /** For a customer or a supplier, to whom "production" means nothing. */
  isForOutsiders?: boolean;
}

const Document: FC<PropsWithChildren<Frame & { environment: Environment; isInstallable?: boolean }>> = ({
  environment,
  isInstallable,
  title,
  refresh,
  isStep,
  children,
}) => {
  const page = useContext(CurrentPage);
  // A newer page would not say why the form was refused.
  const waitsAt = page?.waits && !page.refusal ? page.address : undefined;
  return (
    <>
      {raw("<!doctype html>")}
      <html lang="en-ZA" class={environment}>
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          {refresh !== undefined && <meta http-equiv="refresh" content={refresh} />}
          {waitsAt !== undefined && !page?.hasInputs && (
            <noscript>
              <meta http-equiv="refresh" content={`${REFRESH_SECONDS};url=${waitsAt}`} />
            </noscript>
          )}
          <title>{`${title} · Randgate ${environment}`}</title>
          <link rel="icon" href="data:," />
          {isInstallable && <link rel="manifest" href={manifestPath(environment)} />}
          {isInstallable && <link rel="apple-touch-icon" href={iconPath(environment, 192)} />}
          <link rel="stylesheet" href={STYLESHEET_PATH} />
          <script type="module" src={SCRIPT_PATH} />
        </head>
        <body data-waits={waitsAt} data-again={page?.attempt && !isStep ? "" : undefined}>
          {children}
        </body>
      </html>
    </>
  );
};

const Main: FC<PropsWithChildren> = ({ children }) => (
  <main id="content" tabindex={-1}>
    <p id="unanswered" class="notice bad" role="alert" tabindex={-1} hidden>
      No answer came, so this may or may not have been done. Check your connection. What you typed is still here.
    </p>
    {children}
  </main>
);

/** For whoever has not signed in. */
export const PlainPage: FC<PropsWithChildren<Frame & { environment: Environment }>> = ({
  children,
  isForOutsiders,
  ...frame
}) => (
  <Document {...frame}>
    <header class="top">
      <span class="brand">Randgate</span>
      {!(isForOutsiders && frame.environment === "production") && <p>{BANNERS[frame.environment]}</p>}
    </header>
    <div class="plain">
      <Main>{children}</Main>
    </div>
  </Document>
);

const Navigation: FC<{ visit: Visit; section: string | undefined; overview?: View["overview"] }> = ({
  visit,
  section,
  overview,
}) => (
  <nav aria-label="Sections">
    {MAIN_PLACES.map(({ path, label, icon }) => (
      <a href={pathTo(visit, path)} aria-current={path === mainPlaceOf(section) ? "true" : undefined}>
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <path d={icon} />
        </svg>
        {label}
        {path === "" && overview && overview.needs_count > 0 && (
          <span class="count">
            {atLeast(overview.needs_count, overview.may_need_more)}
            <span class="unseen"> for you</span>
          </span>
        )}
      </a>
    ))}
    {otherPlaces(visit.environment).map(({ path, label }) => (
      <a class="wide" href={pathTo(visit, path)} aria-current={path === section ? "page" : undefined}>
        {label}
      </a>
    ))}
  </nav>
);

const FrozenNotice: FC<{ visit: Visit }> = ({ visit }) => (
  <Form action={pathTo(visit, "/unfreeze")} class="notice bad split">
    <span>
      <strong>Frozen.</strong> Nothing is proposed or sent until an owner lifts the freeze.
    </span>
    {may(visit, "own") && <button class="small">Unfreeze</button>}
  </Form>
);

const RestoredNotice: FC<{ visit: Visit }> = ({ visit }) => (
  <p class="notice bad">
    <strong>Frozen, because Randgate was restored to an earlier time.</strong>{" "}
    <a href={pathTo(visit, "/restore")}>See what it forgot</a>.
  </p>
);

const STOPPED = {
  agents: "Today's quota at Cloudflare is running low, so agents cannot ask for or send anything until 02:00.",
  routine: "Today's quota at Cloudflare is used up, so nothing is approved or sent until 02:00.",
};

/** Without an overview where the Ledger could give none; the freeze button works even then. */
export const DashboardPage: FC<
  PropsWithChildren<Frame & { visit: Visit; overview?: View["overview"]; confirmation?: string }>
> = ({ visit, overview, confirmation, children, ...frame }) => {
  const isFrozen = overview?.policy.frozen === true;
  return (
    <Document {...frame} environment={visit.environment} isInstallable>
      <header class="top">
        <a class="skip" href="#content">
          Skip to content
        </a>
        <p>{BANNERS[visit.environment]}</p>
        <Form action={pathTo(visit, "/freeze")}>
          <button class="small danger" disabled={isFrozen}>
            {isFrozen ? "Frozen" : "Freeze"}
          </button>
        </Form>
      </header>
      <div class="shell">
        <Navigation visit={visit} section={frame.section} overview={overview} />
        <Main>
          {confirmation !== undefined && (
            <p class="notice good confirmation" role="status">
              {confirmation}
            </p>
          )}
          {isFrozen && (overview.is_restored ? <RestoredNotice visit={visit} /> : <FrozenNotice visit={visit} />)}
          {overview?.quota.stopped && (
            <p class="notice warn">
              {STOPPED[overview.quota.stopped]} <a href={pathTo(visit, "/backups")}>See today's use</a>.
            </p>
          )}
          {children}
        </Main>
      </div>
    </Document>
  );
};
