- id: cross-review
  name: Cross Review
  description: Models of different vendors review what is staged. The commit goes ahead only if all approve.
  language: node
  entry: cross-review diff --staged --allow-empty
  pass_filenames: false
  # A commit that only deletes files has no file names to match.
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
