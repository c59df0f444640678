"""From typed rows to count tables: a survey gives the schema and the codebook, and codes are counted."""
