"""`optest sweep`: every input of an elementwise op, by the same rules as a run.

A screen clears the elements that are surely right. The rest are judged as in the `values` check.
"""
