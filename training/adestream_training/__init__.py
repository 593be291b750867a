"""Offline work: corpora, training, export and evaluation."""
