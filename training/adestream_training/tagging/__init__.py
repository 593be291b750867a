"""Training of the tagger, the text classifier and the link classifier."""
