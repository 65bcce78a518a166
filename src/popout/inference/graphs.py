"""Looking inside an ONNX file, with just enough of Protocol Buffers to do without ``onnx``."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

# Field numbers, from onnx.proto.
_MODEL_GRAPH, _GRAPH_NODE, _GRAPH_OUTPUT, _VALUE_NAME = 7, 1, 12, 1
_NODE_INPUT, _NODE_OUTPUT, _NODE_OPERATOR = 1, 2, 4


class Node(NamedTuple):
    """One operation, and the names of its tensors."""

    operator: str
    inputs: list[str]
    outputs: list[str]


def nodes(model: bytes) -> Iterator[Node]:
    """The operations of a valid model's main graph, in order."""
    for graph in _read(model, _MODEL_GRAPH):
        for node in _read(graph, _GRAPH_NODE):
            operator, inputs, outputs = (
                [text.decode() for text in _read(node, field)]
                for field in (_NODE_OPERATOR, _NODE_INPUT, _NODE_OUTPUT)
            )
            yield Node(operator[0], inputs, outputs)


def with_outputs(model: bytes, names: Iterable[str]) -> bytes:
    """The model with these inner tensors as further outputs. Messages merge when joined."""
    outputs = (_written(_GRAPH_OUTPUT, _written(_VALUE_NAME, name.encode())) for name in names)
    return model + _written(_MODEL_GRAPH, b"".join(outputs))


def _read(message: bytes, field: int) -> Iterator[bytes]:
    """Each value of a field that holds text or a message."""
    at = 0

    def number() -> int:
        nonlocal at
        start = at
        while message[at] & 0x80:
            at += 1
        at += 1
        return sum((byte & 0x7F) << 7 * k for k, byte in enumerate(message[start:at]))

    while at < len(message):
        found, wire_type = divmod(number(), 8)
        length = {1: 8, 5: 4}.get(wire_type) or number()
        if wire_type != 0:  # Else that was no length, but the value.
            at += length
            if found == field:
                yield message[at - length : at]


def _written(field: int, value: bytes) -> bytes:
    length, digits = len(value), bytearray([field * 8 + 2])
    while length > 0x7F:
        digits.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*digits, length]) + value
