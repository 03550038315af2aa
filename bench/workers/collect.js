// Wraps the real bundle so that its garbage can be collected on request. The inspector's own command never returns.
import randgate from "./index.js";

export * from "./index.js";

export default {
  fetch(request, bindings, context) {
    if (!request.url.endsWith("/collect")) return randgate.fetch(request, bindings, context);
    globalThis.gc();
    return new Response("");
  },
};
