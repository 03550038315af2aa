// One line for each rail that core/vocabulary/rails.ts names.
export { stitch } from "./stitch/index.ts";
export { ozow } from "./ozow/index.ts";
export { peach } from "./peach/index.ts";
export { yoco } from "./yoco/index.ts";
export { paystack } from "./paystack/index.ts";
