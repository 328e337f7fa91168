"""The typed results, and the tables, JSON and spreadsheet columns that follow from them."""
