"""The panel: a page that shows a session live, and hands it to a person."""
