"""The cache: immutable HDF5 shards of arrays, named by their content."""
