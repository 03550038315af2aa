// The tags of a workbook's part. The workbook library forgives much, so a looser reading here would measure one thing
// while it read another. Only well-formed tags pass, and anything else throws.

const SPACE = "[ \\t\\r\\n]";
const NAME = "[\\w.:-]+";
const MOST_ATTRIBUTES = 100;
const ATTRIBUTE = new RegExp(`(${NAME})${SPACE}*=${SPACE}*(?:"([^"]*)"|'([^']*)')`, "g");
const MARKUP = new RegExp(
  `<(?:(${NAME})((?:${SPACE}+${NAME}${SPACE}*=${SPACE}*(?:"[^"]*"|'[^']*')){0,${MOST_ATTRIBUTES}})${SPACE}*(/?)>` +
    `|(/)${NAME}${SPACE}*>|\\?[^]*?\\?>|!--[^]*?-->|!\\[CDATA\\[[^]*?\\]\\]>|)`,
  "g",
);

export interface Tag {
  /** Without its prefix. */
  name: string;
  /** As they are written. */
  attributes: string;
  attributesEnd: number;
}

/** Those that open an element. */
export function* tagsOf(xml: string): Generator<Tag> {
  let depth = 0;
  for (const { 0: markup, 1: name, 2: attributes = "", 3: isEmpty, 4: isClosing, index } of xml.matchAll(MARKUP)) {
    if (markup === "<") throw new Error("A tag is malformed");
    if (isClosing) depth--;
    if (name === undefined) continue;
    if (!isEmpty) depth++;
    yield {
      name: name.slice(name.indexOf(":") + 1),
      attributes,
      attributesEnd: index + 1 + name.length + attributes.length,
    };
  }
  // The library would read the rows before the cut as if they were all.
  if (depth !== 0) throw new Error("A part is cut short");
}

/** Entities stay as they are written. */
export function attributesOf({ attributes }: Tag): Partial<Record<string, string>> {
  return Object.fromEntries(
    Array.from(attributes.matchAll(ATTRIBUTE), ([, name = "", double, single]) => [name, double ?? single]),
  );
}
