// Stands in for the modules that `[alias]` in wrangler.toml keeps out of the bundle.
module.exports = {};
