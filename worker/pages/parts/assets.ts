import { Hono } from "hono";
import { sha256Hex } from "../../../core/values/credentials.ts";
import base from "./style-base.css";
import blocks from "./style-blocks.css";
import controls from "./controls.browser.js";
import sending from "./forms.browser.js";
import forms from "./style-forms.css";
import money from "./style-money.css";
import pages from "./style-pages.css";
import passkeys from "./passkeys.browser.js";
import push from "./push.browser.js";
import shell from "./style-shell.css";
import waiting from "./waiting.browser.js";

const stylesheet = [base, shell, blocks, forms, pages, money].join("\n");
// Each in a block of its own, as they share no names.
const script = [passkeys, sending, waiting, controls, push].map((source) => `{\n${source}}`).join("\n");

// The address changes with the content, so a browser may keep them for good.
const version = sha256Hex(script + stylesheet).slice(0, 12);
const KEEP = "public, max-age=31536000, immutable";

export const STYLESHEET_PATH = `/assets/${version}.css`;
export const SCRIPT_PATH = `/assets/${version}.js`;

export const assetRoutes = new Hono()
  .get(STYLESHEET_PATH, (c) =>
    c.body(stylesheet, 200, { "content-type": "text/css; charset=utf-8", "cache-control": KEEP }),
  )
  .get(SCRIPT_PATH, (c) =>
    c.body(script, 200, { "content-type": "text/javascript; charset=utf-8", "cache-control": KEEP }),
  );
