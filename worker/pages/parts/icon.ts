import { crc32, deflateSync } from "node:zlib";

// An R in a gate. The margin is what a phone may cut off to round it.
const DRAWING = [
  "                ",
  "                ",
  "                ",
  "                ",
  "    ########    ",
  "    #      #    ",
  "    # ###  #    ",
  "    # #  # #    ",
  "    # ###  #    ",
  "    # # #  #    ",
  "    # #  # #    ",
  "    #      #    ",
  "                ",
  "                ",
  "                ",
  "                ",
];

const PNG_SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const ONE_BIT_PALETTE = Buffer.from([1, 3, 0, 0, 0]);
const NO_FILTER = 0;

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function chunk(type: string, data: Buffer): Buffer {
  const content = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), content, uint32(crc32(content))]);
}

/** A PNG, since an iPhone takes no SVG. The size is a multiple of 16, and the colours are as `#rrggbb`. */
export function drawIcon(sizePixels: number, { paper, ink }: { paper: string; ink: string }): Buffer {
  const scale = sizePixels / DRAWING.length;
  const lines = DRAWING.flatMap((row) => {
    const bits = row.replaceAll(" ", "0".repeat(scale)).replaceAll("#", "1".repeat(scale));
    const bytes = (bits.match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2));
    return Array<Buffer>(scale).fill(Buffer.from([NO_FILTER, ...bytes]));
  });
  return Buffer.concat([
    PNG_SIGNATURE,
    chunk("IHDR", Buffer.concat([uint32(sizePixels), uint32(sizePixels), ONE_BIT_PALETTE])),
    chunk("PLTE", Buffer.from((paper + ink).replaceAll("#", ""), "hex")),
    chunk("IDAT", deflateSync(Buffer.concat(lines))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}
