format: 1
failures:
  # Says where, but not how.
  - op: exp
    checks: [values]
    dtypes: [float32]
    where: {x: [88, inf]}
    reason: The hardware unit saturates in place of overflowing.
  - {op: log, checks: [values, shapes, memory], max_ulp: 20, version: 1.2, reason: A short polynomial.}
  - {op: negative, backend: mine, checks: shapes, kind: shape, cases: 0-d, message: has shape, reason: No 0-d arrays.}
