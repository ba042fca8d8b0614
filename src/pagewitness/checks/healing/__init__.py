"""Finding an element again after the page has changed."""
