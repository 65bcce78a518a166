"""Carrying a clip's audio into its result, on the same clock as the frames."""

from __future__ import annotations

import math
from collections.abc import Iterator

import av
from av.container import InputContainer, OutputContainer

_PLAYABLE = {
    "mp4": ("aac", "mp3", "ac3", "eac3", "alac"),
    "mov": ("aac", "mp3", "ac3", "eac3", "alac", "pcm_"),
    "webm": ("opus", "vorbis"),
    "matroska": ("aac", "mp3", "ac3", "eac3", "alac", "pcm_", "opus", "vorbis", "flac", "dts"),
}
"""How the names of the codecs start that are copied into each container. Others are encoded."""
_RATE, _BITS_PER_CHANNEL = 48_000, 80_000


class Soundtracks:
    """Every audio stream of ``source``, added to ``output`` with ``origin`` as its time 0."""

    def __init__(
        self, source: InputContainer, output: OutputContainer, muxer: str, origin: float
    ) -> None:
        self._origin, self._time = origin, -math.inf
        self._streams: dict[int, av.AudioStream] = {}
        self._encoded: set[int] = set()
        # A phone's spatial track has no decoder, and comes beside a plain one.
        known = [stream for stream in source.streams.audio if stream.codec_context]
        for stream in known:
            if stream.codec_context.codec.canonical_name.startswith(_PLAYABLE[muxer]):
                made = output.add_stream_from_template(stream)
            else:
                made = _encoder(output, muxer, stream.codec_context.layout.nb_channels)
                self._encoded.add(stream.index)
            made.disposition = stream.disposition
            made.metadata.update({"language": stream.language} if stream.language else {})
            self._streams[stream.index] = made
        self._packets: Iterator[av.Packet] = source.demux(*known) if known else iter(())

    def until(self, time: float) -> Iterator[av.Packet]:
        """The packets to write, up to ``time`` in seconds; with infinity, all that are left."""
        while self._time <= time and (packet := next(self._packets, None)) is not None:
            assert packet.stream is not None
            made = self._streams[packet.stream.index]
            if packet.pts is not None:
                early = round(self._origin / packet.time_base)
                packet.pts -= early
                packet.dts = None if packet.dts is None else packet.dts - early
                self._time = packet.pts * float(packet.time_base)
            if packet.stream.index in self._encoded:
                for frame in packet.decode():
                    yield from made.encode(frame)
            elif packet.size:
                packet.stream = made
                yield packet
        for index in self._encoded if time == math.inf else ():
            yield from self._streams[index].encode()


def _encoder(output: OutputContainer, muxer: str, channels: int) -> av.AudioStream:
    layout = {1: "mono", 6: "5.1", 8: "7.1"}.get(channels, "stereo")
    stream = output.add_stream("libopus" if muxer == "webm" else "aac", _RATE, layout=layout)
    stream.codec_context.bit_rate = _BITS_PER_CHANNEL * stream.codec_context.layout.nb_channels
    return stream
