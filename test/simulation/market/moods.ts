// What a source of prices can be, besides sound.

const FAILURES = ["down", "hanging", "throttling", "refusing the key", "answering with a page"] as const;
const FALSEHOODS = ["stale", "in rands", "in dollars", "of another share", "without prices", "dated ahead"] as const;
export const MOODS = [...FAILURES, ...FALSEHOODS];
