"""Tables and sequences in memory, and Dask's, as batches."""
