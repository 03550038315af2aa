import { Hono } from "hono";
import type { App } from "../../http/context.ts";
import { readForm } from "../../http/forms.ts";
import { change } from "../parts/change.tsx";
import { SECTION, showUpcoming } from "./page.tsx";
import { askToStop, showRepeatForm } from "./repeat.tsx";

export const upcomingPages = new Hono<App>()
  .get(SECTION, showUpcoming)
  .get("/intents/:intent_id/repeat", (c) => showRepeatForm(c, c.req.param("intent_id")))
  .post("/intents/:intent_id/repeat", async (c) =>
    change(c, "create_repeat", { ...(await readForm(c)), ...c.req.param() }, { done: SECTION, said: "It repeats." }),
  )
  .post("/upcoming/:repeat_id/seen", (c) => change(c, "dismiss_repeat_problem", c.req.param(), { done: SECTION }))
  .get("/upcoming/:repeat_id/stop", (c) => askToStop(c, c.req.param("repeat_id")))
  .post("/upcoming/:repeat_id/stop", (c) =>
    change(c, "stop_repeat", c.req.param(), { done: SECTION, said: "Stopped." }),
  );
