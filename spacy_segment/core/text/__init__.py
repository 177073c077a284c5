"""Units as bags of terms, and their similarities."""
