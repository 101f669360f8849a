name: pansa grade
on: workflow_dispatch
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [@SHARD_LIST@]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Grade
        env:
          SHARD: ${{ matrix.shard }}
        # Exit code 3 means that some marks are empty and flagged, which the merge reports.
        run: |
          @INSTALL@
          chmod +x .pansa/pansa
          .pansa/pansa grade @CLASS@ --shard "$SHARD/@SHARDS@" --out "$RUNNER_TEMP/shard" || [ $? = 3 ]
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard
  merge:
    needs: grade
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/shards
      - name: Merge
        # With one shard, the download may have no folder of its own.
        run: |
          chmod +x .pansa/pansa
          find "$RUNNER_TEMP/shards" -name grades.csv -printf '%h\0' | xargs -0 .pansa/pansa merge --out "$RUNNER_TEMP/gradebook"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gradebook
          path: ${{ runner.temp }}/gradebook
