"""Presenting a run: sentences, the terminal's lines, the spreadsheets and the HTML page."""
