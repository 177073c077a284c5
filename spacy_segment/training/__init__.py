"""Training the boundary model. It needs PyTorch, which running the model does not."""
