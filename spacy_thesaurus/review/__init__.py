"""The queue of unknown terms, and the page and spreadsheet in which people decide on them."""
