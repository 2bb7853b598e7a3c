name: optest
on: [push, pull_request]

jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Set the repository variable OPTEST_SOURCE to where you get optest: a git URL or a wheel.
      - run: pip install "${OPTEST_SOURCE:?set the repository variable OPTEST_SOURCE}"
        env:
          OPTEST_SOURCE: ${{ vars.OPTEST_SOURCE }}
      - run: optest run --out reports
      - run: cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"
        if: always()
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: optest-report
          path: reports
