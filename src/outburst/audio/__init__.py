"""From a file to 16 kHz samples. Nothing here knows of labels, caches or torch."""

RATE = 16_000
"""Samples a second, everywhere past the decoder."""

FRAME_RATE = 25
"""Frames a second in the bursts task. Frame `n` is centred on `n / FRAME_RATE` seconds."""
