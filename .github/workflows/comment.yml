# Has a write token, so it runs only the default branch's code. The report is read as text, outside the checkout.
name: Comment

on:
  workflow_run:
    workflows: [Plan, Preview]
    types: [completed]

permissions:
  actions: read
  contents: read
  pull-requests: write

# Two at once could each add a comment.
concurrency:
  group: comment-${{ github.event.workflow_run.name }}-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && !contains(fromJSON('["cancelled", "skipped"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - uses: actions/setup-node@48b55a011bda9f5d6aeb4c2d9c7362e8dae4041e # v6.4.0
        with:
          node-version: 22
      - run: npm ci --ignore-scripts
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        # Without a report, the comment says so.
        continue-on-error: true
        with:
          name: plan
          path: ${{ runner.temp }}/report
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - id: comment
        run: npm run --silent cluster -- comment --report "$RUNNER_TEMP/report/plan.md"
        env:
          GITHUB_TOKEN: ${{ github.token }}
