name: pansa
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Judge
        id: pansa
        run: |
          @INSTALL@
          chmod +x .pansa/pansa
          status=0
          .pansa/pansa check @SOLUTION@ -p @PROBLEM@ --feedback student --color always \
            --report github="$GITHUB_STEP_SUMMARY" --report classroom="$RUNNER_TEMP/classroom" || status=$?
          # For GitHub Classroom's reporter, as PANSA_RESULTS.
          echo "result=$(cat "$RUNNER_TEMP/classroom")" >>"$GITHUB_OUTPUT"
          exit "$status"
