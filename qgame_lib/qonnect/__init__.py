"""Qonnect Four, a game by Praveen Jayakumar (github.com/Praveen91299/QonnectFour)."""
