"""Writing and reading clips with PyAV alone."""

from fractions import Fraction

import av
import numpy as np

TICK, RATE = Fraction(1, 1000), 16_000


def write(path, frames, times=None, *, codec="libx264", pixels="yuv420p", sound=None, **settings):
    """``times`` are in milliseconds. ``sound`` is a codec, for silence with a beep from 0.2 s."""
    times = list(times or range(0, 40 * len(frames), 40))
    options = {"movflags": "+faststart"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", options=options) as output:
        stream = output.add_stream(codec, 25, {"crf": "10", "b": "0"})
        coder = stream.codec_context
        coder.height, coder.width = frames[0].shape[:2]
        coder.pix_fmt, coder.time_base, stream.time_base = pixels, TICK, TICK
        if turn := settings.pop("turn", None):
            stream.set_display_rotation(*turn)
        if shape := settings.pop("sample_aspect_ratio", None):
            coder.sample_aspect_ratio = shape
        for name, value in settings.items():
            setattr(coder, name, value)
        audio = sound and output.add_stream(sound, RATE, layout="mono")
        for time, values in zip(times, frames, strict=True):
            format = "rgb48le" if values.itemsize == 2 else ("rgb24", "rgba")[values.shape[2] - 3]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(values), format).reformat(
                format=pixels,
                dst_colorspace=settings.get("colorspace"),
                dst_color_range=settings.get("color_range", 1),
            )
            frame.pts, frame.time_base = time, TICK
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
        if audio:
            seconds = np.arange(RATE * (times[-1] + 40) // 1000) / RATE
            wave = (0.5 * np.sin(3000 * seconds) * (seconds >= 0.2)).astype(np.float32)
            frame = av.AudioFrame.from_ndarray(wave[None], "flt", "mono")
            frame.sample_rate, frame.pts, frame.time_base = RATE, 0, Fraction(1, RATE)
            output.mux([*audio.encode(frame), *audio.encode()])
    return path


def read(path, format="rgb24"):
    """The frames, and their times in milliseconds from the first."""
    with av.open(str(path)) as container:
        frames = list(container.decode(video=0))
    times = [round(1000 * (frame.time - frames[0].time)) for frame in frames]
    return [frame.to_ndarray(format=format) for frame in frames], times


def beep(path):
    """When the sound begins and ends, in seconds from the first frame."""
    with av.open(str(path)) as container:
        start = next(container.decode(video=0)).time
    loud = []
    with av.open(str(path)) as container:
        for frame in container.decode(audio=0):
            wave = np.abs(frame.to_ndarray()[0].astype(float))
            level = 0.2 * (32768 if frame.format.name.startswith("s16") else 1)
            loud.extend(frame.time + np.flatnonzero(wave > level) / frame.sample_rate)
    return loud[0] - start, loud[-1] - start
