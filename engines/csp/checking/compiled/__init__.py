"""The compiled search: a frontier of packed states at a time, with NumPy.

`network` splits a process into components and the rules by which they move together,
`successors` turns those into tables, `layout` packs a state into words, and `frontier` searches.
"""
