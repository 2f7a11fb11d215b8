"""The Triptych window. Start reading at `application`, then `panel`."""
