"""One module a format. Each offers a `Reader`: a generator over an open file, which never holds the file whole."""
