export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Undefined as soon as there are too many. */
export async function readBytes(chunks: Chunks, maxBytes: number): Promise<Uint8Array | undefined> {
  const parts: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of chunks) {
    byteCount += chunk.byteLength;
    if (byteCount > maxBytes) return undefined;
    parts.push(chunk);
  }
  return new Blob(parts).bytes();
}
