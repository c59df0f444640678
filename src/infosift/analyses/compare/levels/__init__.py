"""Bringing two tables to the same types, bins and labels."""
