# Node needs nothing besides `program`. Runtimes of your own may still name this file.
allow: []
