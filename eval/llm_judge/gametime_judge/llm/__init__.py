"""The LLM judge, behind any OpenAI-compatible server."""
