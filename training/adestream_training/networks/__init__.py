"""The PyTorch models. Nothing else in training needs PyTorch."""
