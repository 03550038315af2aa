import type { Random } from "../simulation/random.ts";

// Changes at each level of a file: a value, a table's cells and rows, a tag, and bytes.

const VALUES = [
  "0|-0|0.00|00150|0.005|1,234|1.234|1 234,56|(5.00)|5-|R-5|+5|1e3|6,2E+10|0x10|NaN|Infinity|١٢٣|１２|½|$5|5 USD|R'000",
  "9999999999.99|-9999999999.99|9999999999.999|99999999999|9007199254740993|845.1999999999989|1e308|-1|2958466|60|1e9",
  "2026-02-30|2024-02-29|0000-00-00|9999-12-31|03/04/2026|04/13/2026|31/04/26|1 Mrt 2026|'02 Nov'|20260231|2026-12-31 25:61",
  "20260231120000[0:GMT]|20261231240000[-99]|99991231235959[-12]",
  "Total|Totaal|Opening balance|Closing balance:|Balance brought forward|Pending|Paid|Hold|Draft|Credit note|Debit|CR|USD",
  "Amount|Date|Name|Account number|Balance|RECORD_TYPE|D|T|SUCCESS|#N/A|#REF!|=1+1|__proto__|constructor|toString",
  '| |-|---|"|""|a,b,1|a;b;1|\t|\n|\r|\0|\u001a|\ufeff|\u202e|\u00a0|😀|é|\ufdfa|<b>|&amp;|&#0;|&#xD800;|]]>|<!--|$&',
].flatMap((group) => group.split("|"));

const FORMATS = "0|0.0,|0%|0.00E+00|# ?/?|;;;|@|d/m/yy|[h]:mm|[$$-409]0.00|*x0|[>5]0;[<1]|B2yyyy|\\".split("|");

export function oddValue(random: Random, was = "") {
  return random.weighted<() => string>([
    [8, () => random.pick(VALUES)],
    [2, () => was.replace(/\d/g, (digit) => (random.chance(0.3) ? String(random.between(0, 9)) : digit))],
    [1, () => was + random.pick(VALUES)],
    [1, () => random.pick(VALUES) + was],
    [1, () => was.slice(0, random.between(0, was.length)).toWellFormed()],
    [
      1,
      () =>
        (was || "9")
          .repeat(random.pick([2, 40, 1001]))
          .slice(0, 3000)
          .toWellFormed(),
    ],
  ])();
}

/** Drops, repeats, moves or cuts off. */
export function rearranged<Item>(random: Random, items: Item[]) {
  if (items.length === 0) return items;
  const [at, to] = [random.between(0, items.length - 1), random.between(0, items.length)];
  const item = items[at] as Item;
  return random.pick([
    () => items.toSpliced(at, 1),
    () => items.toSpliced(to, 0, item),
    () => items.toSpliced(at, 0, item),
    () => items.toSpliced(at, 1).toSpliced(to, 0, item),
    () => items.slice(0, at + 1),
  ])();
}

export function mutatedGrid(random: Random, grid: string[][]) {
  const row = random.between(0, grid.length - 1);
  const cells = grid[row] ?? [];
  const column = random.between(0, Math.max(0, cells.length - 1));
  const value = oddValue(random, cells[column]);
  const withValue = (each: string[]) => each.toSpliced(column, 1, value);
  const order = rearranged(random, [...cells.keys()]);
  return random.weighted<() => string[][]>([
    [8, () => grid.toSpliced(row, 1, withValue(cells))],
    [2, () => grid.map((each, index) => (index >= row ? withValue(each) : each))],
    [2, () => rearranged(random, grid)],
    [1, () => grid.toSpliced(row, 1, rearranged(random, cells))],
    [1, () => grid.map((each) => order.map((index) => each[index] ?? ""))],
    [1, () => grid.toSpliced(row, 0, [value])],
    [1, () => [...grid, cells.map((_, index) => (index === column ? value : index === 0 ? "Total" : ""))]],
  ])();
}

/** Changes one match, if there is any. */
export function withOneChanged(random: Random, text: string, pattern: RegExp, change: (match: string) => string) {
  const match = random.pick([...text.matchAll(pattern)]) as RegExpExecArray | undefined;
  return match ? text.slice(0, match.index) + change(match[0]) + text.slice(match.index + match[0].length) : text;
}

/** For OFX, and for the parts of a workbook. */
export function mutatedMarkup(random: Random, text: string) {
  const escaped = (was: string) => oddValue(random, was).replaceAll("<", "&lt;").replaceAll('"', "&quot;");
  const one = (pattern: RegExp, change: (match: string) => string) => () =>
    withOneChanged(random, text, pattern, change);
  return random.weighted<() => string>([
    [6, one(/(?<=>)[^<\r\n]+/g, escaped)],
    [3, one(/(?<==")[^"]*(?=")/g, escaped)],
    [1, one(/(?<=formatCode=")[^"]*/g, () => random.pick(FORMATS))],
    [1, one(/(?<= t=")\w+/g, () => random.pick(["s", "n", "b", "d", "e", "str", "inlineStr"]))],
    [
      1,
      one(/(?<= (?:r|ref)=")[\w:]+/g, () => random.pick(["A1", "B3", "3", "ZZ9", "A12000", "A0", "A1:XFD9", "C3:A1"])),
    ],
    [1, one(/ \w+="[^"]*"/g, () => random.pick(["", ' hidden="1"', ' x=">"']))],
    [2, one(/<(\w+)[ >][^]*?<\/\1>/g, (element) => element.repeat(random.pick([0, 2])))],
    [2, one(/<(row|c|si|STMTTRN)[ >][^]*?<\/\1>/g, (element) => element.repeat(random.pick([0, 2])))],
    [2, () => rearranged(random, text.split(/(?=<)/)).join("")],
  ])();
}

export function mutatedText(random: Random, text: string) {
  const at = random.between(0, text.length);
  return random.chance(0.3)
    ? rearranged(random, text.split("\n")).join("\n")
    : (text.slice(0, at) + random.pick(VALUES) + text.slice(at + random.between(0, 6))).toWellFormed();
}

export function mutatedBytes(random: Random, content: Uint8Array) {
  const bytes = Buffer.from(content);
  const at = random.between(0, Math.max(0, bytes.length - 1));
  const instead = (removed: number, added: Uint8Array) =>
    Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]);
  return random.weighted<() => Uint8Array>([
    [6, () => instead(1, Uint8Array.of((bytes[at] ?? 0) ^ (1 << random.between(0, 7))))],
    [2, () => instead(4, Buffer.alloc(4, random.pick([0, 0x7f, 0xff])))],
    [1, () => instead(random.between(0, 8), random.bytes(random.between(0, 8)))],
    [1, () => bytes.subarray(0, at)],
  ])();
}
