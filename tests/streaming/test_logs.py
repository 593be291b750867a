"""No way of printing lets data through."""

import json
import subprocess
import sys

PROGRAM = """
import logging, sys, threading, warnings
from adestream.streaming import logs

logs.configure()
logs.show_kafka_client(True)
text = sys.argv[1]
client = logging.getLogger("kafka.producer")
for _ in range(3):
    client.error("Send to node %d failed: %s %r %s", 7, text, text.encode(), ValueError(text))
client.warning(f"formatted already: {text}")
client.warning(ValueError(text))
client.error("does not format: %d", text)
client.debug("Sending %r", text)
warnings.warn(text)

class Brittle:
    def __del__(self):
        raise ValueError(text)

Brittle()
thread = threading.Thread(target=int, args=(text,))
thread.start()
thread.join()
raise KeyError(text) from ValueError(text)
"""


def test_messages_and_tracebacks_of_others_are_censored():
    result = subprocess.run([sys.executable, "-c", PROGRAM, "Zq7PatientName"], capture_output=True, text=True)

    assert "Zq7" not in result.stdout + result.stderr
    lines = [json.loads(line) for line in result.stderr.splitlines()]
    assert [line["message"] for line in lines].count("Send to node 7 failed: <str> '<bytes>' <ValueError>") == 1
    assert [line["exception"] for line in lines if "exception" in line] == ["ValueError", "ValueError", "KeyError"]
    assert lines[-1]["frames"] == ["<string>:25 <module>"]
