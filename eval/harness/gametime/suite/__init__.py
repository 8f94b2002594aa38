"""Generated prompts and scripted agents: for suites, and for the examples, benchmarks and tests."""
