"""Check files: reading, running, saving and exporting them."""
