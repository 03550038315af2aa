import { Hono } from "hono";
import type { App } from "../../http/context.ts";
import { CHECK_PATH, checkBooks } from "./freshness.tsx";
import { showMovements } from "./movements.tsx";
import { showMoney } from "./page.tsx";

export { Fresh } from "./freshness.tsx";
export { MovementRow } from "./movements.tsx";
export { monthName, thisMonth } from "./periods.ts";
export { Glance } from "./totals.tsx";

export const moneyPages = new Hono<App>()
  .get("/money", showMoney)
  .get("/money/movements", showMovements)
  .post(CHECK_PATH, checkBooks);
