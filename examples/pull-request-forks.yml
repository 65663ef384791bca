# Copy beside pull-request-gate.yml if your repository takes pull requests from forks. It holds no key and pays nothing.
# While a commit has no status "cross-review", a fork's own job of that name would count for it. This sets it pending.
name: Cross Review of forks

on:
  workflow_run:
    workflows: ["**"] # a fork can add any
    types: [requested]

permissions:
  statuses: write
  pull-requests: read

jobs:
  hold:
    if: >-
      startsWith(github.event.workflow_run.event, 'pull_request_review') ||
      github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 10
    # No concurrency group: a fork's job could join it, and cancel this one.
    steps:
      - uses: OWNER/cross-review@COMMIT
        with:
          max-cost: 0
