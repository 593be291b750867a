"""The featurizer, which training and the runtime share."""
