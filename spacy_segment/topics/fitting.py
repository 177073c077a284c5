from .aligner import SEARCH_SIZE  # noqa: F401
from .aligner import add_statistics as add_tallies  # noqa: F401
