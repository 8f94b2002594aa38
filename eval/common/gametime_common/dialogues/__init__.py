"""The one generator of scripted dialogues: suites, examples, judge checks, benchmarks and test fixtures."""
