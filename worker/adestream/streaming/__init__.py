"""Narratives in from Kafka, records out to Kafka. `loop.py` holds the delivery guarantee."""
