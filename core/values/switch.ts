/** A setting that is on or off, and off if it is blank. Undefined if it says anything else. */
export function readSwitch(written = ""): boolean | undefined {
  if (/^(?:on|true|yes|1)$/i.test(written)) return true;
  return /^(?:off|false|no|0|)$/i.test(written) ? false : undefined;
}
