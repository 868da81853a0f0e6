"""Outburst against its peers and against the hardware. See docs/speed.md."""
