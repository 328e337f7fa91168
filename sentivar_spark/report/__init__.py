"""Tables → the summary, the terminal's lines and one HTML page."""
