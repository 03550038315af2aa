import { expect, test, vi } from "vitest";
import { RAILS } from "../../../providers/rails/accounts.ts";
import { exportText, newAgent } from "../support/actors.ts";
import { http, restart, settings, useFreshWorld } from "../support/world.ts";

useFreshWorld();

// No rule that goes by shape would hide it.
const VALUE = "correct horse battery";

/** What the Ledger and the front Worker each make of the value, when it is this setting's. */
async function shownWith(name: string) {
  await restart({ [name]: VALUE });
  const { preview } = await (await newAgent()).link("1", { rail: "stitch", note: `Use ${VALUE}` });
  const chain = await exportText();
  const log = vi.spyOn(console, "error").mockImplementation(() => undefined);
  vi.spyOn(settings.LEDGER, "getByName").mockImplementationOnce(() => {
    throw new Error(`Use ${VALUE}`);
  });
  await http("/webhooks/sandbox/stitch", { method: "POST", body: "{}" });
  delete settings[name];
  return [preview.note, chain, log.mock.lastCall?.[0]].map((text) => /Use (\[secret\]|[a-z ]+)/.exec(text)?.[1]);
}

test("a secret is masked because its rail declares it, whatever its name", async () => {
  const declared = { ...RAILS.yoco.settings, PASSPHRASE: "secret", MOTTO: "plain" } as const;
  vi.spyOn(RAILS.yoco, "settings", "get").mockReturnValue(declared);
  expect(await shownWith("SANDBOX_YOCO_PASSPHRASE")).toEqual(["[secret]", "[secret]", "[secret]"]);
});

test("a plain setting is not masked", async () => {
  expect(await shownWith("SANDBOX_OZOW_SITE_CODE")).toEqual([VALUE, VALUE, VALUE]);
});

test.each([
  "RANDGATE_NEXT_SECRET",
  "RANDGATE_SETUP_SECRET",
  "EODHD_API_TOKEN",
  "PRODUCTION_STITCH_CLIENT_SECRET",
  "PRODUCTION_STITCH_WEBHOOK_SECRET",
  "SANDBOX_OZOW_CLIENT_SECRET",
  "PRODUCTION_OZOW_WEBHOOK_SECRET",
  "SANDBOX_PEACH_CLIENT_SECRET",
  "PRODUCTION_PEACH_SECRET_TOKEN",
  "SANDBOX_PEACH_WEBHOOK_SECRET",
  "PRODUCTION_YOCO_SECRET_KEY",
  "SANDBOX_YOCO_WEBHOOK_SECRET",
  "PRODUCTION_PAYSTACK_SECRET_KEY",
  "SANDBOX_PAYSTACK_WEBHOOK_SECRET",
])("%s is masked in results, the chain and the log", async (name) => {
  expect(await shownWith(name)).toEqual(["[secret]", "[secret]", "[secret]"]);
});
