/** For one file, with its answers and checks. A Durable Object may take 30 s, and has 128 MB in all. */
export const CAPS = {
  /** Processor time, so that a busy machine fails nothing. */
  cpuMs: 5000,
  /** V8 holds the heap to this, with the loaded code in it. */
  heapMb: 96,
  /** How far the whole process may grow, which counts buffers outside the heap too. */
  growthMb: 128,
  /** For a reader that waits for ever, and so uses no processor. */
  waitMs: 120_000,
};
