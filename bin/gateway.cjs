// `randgate/gateway` for Node. A bundler takes the TypeScript source instead.
const { load } = require("./load.cjs");

const { buildCatalog, createDispatch, createHttpHandler, createServerFactory, requestPath } =
  load("gateway/library/index.ts");

// Listed, so that `import` finds the names too.
module.exports = { buildCatalog, createDispatch, createHttpHandler, createServerFactory, requestPath };
