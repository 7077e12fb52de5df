"""Three ways to carry JSON between the page and the core: a server, a notebook and a worker."""
