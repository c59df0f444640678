"""The steps that every analysis and estimate shares, from its arguments to a table of codes."""
