name: optest
on: [push, pull_request]

jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      # Set the repository variable OPTEST_SOURCE to where you get optest: a git URL or a wheel.
      - run: pip install "${OPTEST_SOURCE:?set the repository variable OPTEST_SOURCE}"
        env:
          OPTEST_SOURCE: ${{ vars.OPTEST_SOURCE }}
      - run: optest run --out reports
      - run: cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"
        if: always()
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: optest-report
          path: reports
