# Copy to .github/workflows/, name the action's repository and commit below, and require the status "cross-review".
# If you take pull requests from forks, copy pull-request-forks.yml too.
name: Cross Review

on:
  # These two run this file as the pull request has it. For a fork or Dependabot they get no secrets.
  pull_request:
    types: [opened, reopened, synchronize, edited, ready_for_review]
  pull_request_review_comment:
    types: [created]
  # This runs it as it is on your default branch.
  issue_comment:
    types: [created]
  merge_group:
    types: [checks_requested]

permissions:
  contents: write # keeps the review in refs/cross-review/, and resolves threads
  statuses: write
  pull-requests: write # with "read", findings are annotations and nothing is posted
  security-events: write # only for the SARIF upload
  actions: read # only for that upload, in a private repository

jobs:
  review:
    # A job without secrets must not start: it would take the place of a waiting one that has them.
    if: >-
      !startsWith(github.event.comment.body, '<!-- cross-review') && (github.event.merge_group ||
      (github.event.issue.pull_request && contains(github.event.comment.body, '/cross-review')) ||
      (github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]' &&
      (!github.event.comment || github.event.comment.in_reply_to_id)))
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # GitHub cancels a waiting job for a newer one, which then does the work of both.
    concurrency: cross-review-${{ github.event.pull_request.number || github.event.issue.number || github.sha }}
    steps:
      # Never check out the pull request in this job: it holds the keys.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
      - id: review
        continue-on-error: true # the status is the gate, and a failed job would stay red after a dismissal
        uses: OWNER/cross-review@COMMIT
        with:
          max-cost: 5
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
      # Optional: the findings in code scanning too.
      - if: ${{ !cancelled() && steps.review.outputs.sarif }}
        continue-on-error: true # code scanning may be off
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.review.outputs.sarif }}
          ref: refs/pull/${{ steps.review.outputs.pull-request }}/head
          sha: ${{ steps.review.outputs.commit }}
          checkout_path: ${{ runner.temp }} # in a repository, the upload takes its HEAD and not "sha"
