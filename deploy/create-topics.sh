#!/bin/sh
# Creates the three topics. Arguments go to Kafka's own kafka-topics.sh, which must be on PATH:
#   PARTITIONS=12 deploy/create-topics.sh --bootstrap-server kafka:9092 --replication-factor 3
set -eu

MIB=1048576

create() {
    topic=$1 max_bytes=$2 retention_ms=$3
    shift 3
    kafka-topics.sh --create --if-not-exists --topic "$topic" --partitions "${PARTITIONS:-6}" \
        --config "max.message.bytes=$max_bytes" --config "retention.ms=$retention_ms" "$@"
}

# Kafka deletes by age, read or not. So nothing expires until its owner decides that it may.
retention_ms=${RETENTION_MS:--1}

# 1,000,000 characters take at most 12 MB as JSON, at 12 bytes for an escaped surrogate pair.
create narratives $((16 * MIB)) "$retention_ms" "$@"
# A text of nothing but drug and symptom names gives about 60 bytes a character, and `meta` passes through.
create ade-records $((80 * MIB)) "$retention_ms" "$@"
# The largest input, with room for the added headers.
create ade-dead-letters $((17 * MIB)) "$retention_ms" "$@"
