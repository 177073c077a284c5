"""Training the title model and the priors of English keywords."""
