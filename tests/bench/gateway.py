"""Measures the time that the gateway adds to a reply's first byte, and its peak memory.

TROUPE_TEST_BUILD   the folder that holds libexec/ (default: build/)
"""

import argparse
import http.client
import json
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from harness.gateway import CHAT, TOKEN, Gateway, Provider, answer, drain, long_stream, upstream

CODE = 'if (name == "x") {\n  return count_of(items, name) + 1;  // One for the header.\n}\n'


def request_of(kilobytes):
    """Returns a conversation in messages of about a kilobyte, with the options that pi sends."""
    messages = [{"role": "user", "content": CODE * 11}] * kilobytes
    options = {"stream": True, "stream_options": {"include_usage": True}}
    return json.dumps({"model": "m", "messages": messages, **options}).encode()


def first_byte_ms(connection, body):
    began = time.perf_counter()
    connection.request("POST", CHAT, body, {"Authorization": f"Bearer {TOKEN}"})
    reply = connection.getresponse()
    reply.read(1)
    elapsed = time.perf_counter() - began
    reply.read()
    return elapsed * 1000


def compare(kilobytes, rounds):
    provider = Provider()
    gateway = Gateway({"upstream": upstream(provider.url)}).listen()
    direct, through = http.client.HTTPConnection(*provider.server_address), gateway.connect()
    times = {direct: [], through: []}
    body = request_of(kilobytes)
    for number in range(rounds):
        for connection in (direct, through) if number % 2 else (through, direct):
            times[connection].append(first_byte_ms(connection, body))
        gateway.lines()  # The pipe would fill if nobody read it.
        provider.requests.clear()
    gateway.end()
    without, with_gateway = map(statistics.median, times.values())
    print(
        f"request of {kilobytes:4} kB: first byte after {without:.2f} ms directly,"
        f" {with_gateway:.2f} ms through the gateway: {with_gateway - without:.2f} ms added"
    )


def measure_memory(step):
    gateway = Gateway({"upstream": upstream(Provider(step).url)}).listen()
    connection = gateway.send()
    size = drain(connection.getresponse())
    print(f"reply of {size:13,} bytes: peak memory {gateway.peak_memory() / 1e6:.1f} MB")
    if gateway.end()["usage"]["estimated"]:
        sys.exit("The gateway missed the reply's usage.")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rounds", type=int, default=1000, help="calls each way, for each size")
    rounds = parser.parse_args().rounds
    for kilobytes in [1, 100, 400, 1000]:
        compare(kilobytes, rounds)
    measure_memory(answer())
    measure_memory(answer(long_stream(1024)))


if __name__ == "__main__":
    main()
