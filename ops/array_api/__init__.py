"""Any namespace of the array API standard."""
