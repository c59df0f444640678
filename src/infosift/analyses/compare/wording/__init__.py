"""From the evidence to the rows and notes of a result."""
