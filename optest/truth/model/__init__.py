"""The error model: a formula as a graph of primitives, and what a correct kernel may lose in each.

A library's table sorts its primitives into the rules. The graph is then evaluated twice over: for a worst-case bound,
which is sharp for one step and caps every budget, and by sampling, which is how errors compose over many.
"""
