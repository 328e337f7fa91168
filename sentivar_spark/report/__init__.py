"""Tables → the summary, the terminal's lines, the spreadsheets and one HTML page."""
