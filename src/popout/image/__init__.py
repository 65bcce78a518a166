"""Reading, writing, resizing and colour: the only place that touches picture files."""
