"""Qonnect Four over a local network. The host alone judges moves and draws their outcomes."""
