"""Other servers' tools, as translations onto ours. Each module in NAMES has a `DIALECT`."""

NAMES = ("playwright", "devtools", "cdp", "handoff")
