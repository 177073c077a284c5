"""Arrays and numba kernels. Nothing here knows of spaCy."""
