import { html } from "hono/html";
import { displayDay } from "../../core/values/calendar.ts";
import { displayRands } from "../../core/values/money.ts";
import type { Visit } from "../http/context.ts";
import { CardLink, Fact } from "./parts/elements.tsx";
import { Choice, Field, Form, Select } from "./parts/form.tsx";
import { DashboardPage, PlainPage } from "./parts/layout.tsx";
import { CurrentPage, type PageState } from "./parts/page-state.ts";

// Enough for V8 to compile the renderer further.
const ROWS = 100;

/** Draws both frames, with the parts that most pages are made of. */
export async function warmUpPages(): Promise<void> {
  const visit: Visit = { environment: "sandbox", operator: { via: "session", origin: "" } };
  const page: PageState = { address: "", fields: new Map(), hasInputs: false, waits: false };
  await html`${<PlainPage environment="sandbox" title="" />}`;
  await html`${(
    <CurrentPage.Provider value={page}>
      <DashboardPage visit={visit} title="">
        <Form action="/">
          <Field label="" name="text" />
          <Select label="" name="option" options={[]} />
          <Choice type="checkbox" label="" name="box" value="" />
        </Form>
        {Array.from({ length: ROWS }, (_, row) => (
          <CardLink href="/" title={displayDay(row)}>
            <Fact label="" value={displayRands(row)} />
          </CardLink>
        ))}
      </DashboardPage>
    </CurrentPage.Provider>
  )}`;
}
