"""Messages between the worker pool and its caller, each a pickle after its length.

The pipes are unbuffered. A buffer has a lock, which a thread holds while it waits, and a child forked at that moment
could never close the pipe.
"""

import pickle
from typing import IO, Any

_LENGTH_BYTES = 8


def send(pipe: IO[bytes], message: object) -> None:
    body = pickle.dumps(message)
    unsent = memoryview(len(body).to_bytes(_LENGTH_BYTES) + body)
    while unsent:
        unsent = unsent[pipe.write(unsent) :]


def receive(pipe: IO[bytes]) -> Any:
    """Raises `EOFError` once the other end has gone."""
    length = int.from_bytes(_read(pipe, _LENGTH_BYTES))
    return pickle.loads(_read(pipe, length))


def _read(pipe: IO[bytes], length: int) -> bytearray:
    received = bytearray()
    while len(received) < length:
        part = pipe.read(min(length - len(received), 2**16))
        if not part:
            raise EOFError
        received += part
    return received
