"""The reference as counts: from a table, into a profile, and back."""
