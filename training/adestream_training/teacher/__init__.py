"""A fine-tuned Hugging Face encoder labels plain sentences, which the fast network then learns from."""

from adestream_training.teacher.lessons import teach
from adestream_training.teacher.sentences import unlabelled_sentences

__all__ = ["teach", "unlabelled_sentences"]
