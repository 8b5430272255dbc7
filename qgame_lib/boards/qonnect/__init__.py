"""The board of Qonnect Four and its four views."""
