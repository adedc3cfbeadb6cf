"""`sensebeam serve`: the tagger over HTTP, and a page to try it."""
