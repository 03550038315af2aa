# Checks that can only pass on a server built for the conformance suite. One that starts to pass fails the run.
server:
  # Calls the suite's own tool test_missing_capability.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  # Calls the suite's own tool test_missing_capability.
  - server-stateless:sep-2575-missing-capability-http-400
  # Calls the suite's own tool test_streaming_elicitation.
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  # Calls the suite's own tool test_logging_tool.
  - server-stateless:sep-2575-server-no-log-without-loglevel
  # Lists resources, and Randgate has none.
  - caching:sep-2549-resources-list-caching-hints
  # Lists resource templates, and Randgate has none.
  - caching:sep-2549-resources-templates-list-caching-hints
