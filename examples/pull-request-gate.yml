# Copy to .github/workflows/, name the action's repository and commit below, and require the status "cross-review".
name: Cross Review

# Both events run this file as it is on your default branch, so a pull request cannot change its gate.
on:
  pull_request_target:
    types: [opened, reopened, synchronize, edited]
  issue_comment:
    types: [created]

permissions:
  contents: write # keeps the review in refs/cross-review/
  statuses: write
  pull-requests: read
  security-events: write # only for the SARIF upload
  actions: read # only for that upload, in a private repository

jobs:
  review:
    if: github.event.pull_request || (github.event.issue.pull_request && startsWith(github.event.comment.body, '/cross-review'))
    runs-on: ubuntu-latest
    timeout-minutes: 45
    concurrency: cross-review-${{ github.event.pull_request.number || github.event.issue.number }}
    steps:
      # Your default branch. Never check out the pull request in this job: it holds the keys.
      - uses: actions/checkout@v5
      - id: review
        uses: OWNER/cross-review@COMMIT
        with:
          max-cost: 5
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
      - if: ${{ !cancelled() && steps.review.outputs.sarif }}
        continue-on-error: true # code scanning may be off
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.review.outputs.sarif }}
          ref: refs/pull/${{ steps.review.outputs.pull-request }}/head
          sha: ${{ steps.review.outputs.commit }}
