"""Timed words to scores, tables and the report."""
