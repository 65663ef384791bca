# A gate for GitLab's merge requests. The exit code of "cross-review" decides, and reviewdog posts the findings.
#
# 1. Name the repository and commit of Cross Review below.
# 2. Add masked variables: two vendors' keys, such as OPENAI_API_KEY and GEMINI_API_KEY, and REVIEWDOG_GITLAB_API_TOKEN,
#    a project access token with the role Reporter and the scope api.
# 3. Turn on "Pipelines must succeed".
#
# Whoever can edit the pipeline can pass this gate, read its keys and write its cache. To hold authors to it, keep the
# whole pipeline in another project (Settings > CI/CD > CI/CD configuration file), and let no other job use this cache key.

.merge-request:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_STRATEGY: clone
    GIT_DEPTH: "0"
    # No file of the repository is in these jobs: it could be run, or pass for the kept review.
    GIT_CHECKOUT: "false"

cross-review:
  extends: .merge-request
  image: node:22
  needs: [] # so that no other job's artifacts arrive
  resource_group: cross-review-$CI_MERGE_REQUEST_IID
  # The kept review carries open findings to the next push, and spares a re-run its cost. Clearing the cache forgets both.
  cache:
    key: cross-review-$CI_MERGE_REQUEST_IID
    paths: [.cross-review-kept.json]
    when: always
  artifacts:
    paths: [cross-review.rdjsonl, cross-review.html]
    access: developer # they quote the code
    when: always
  before_script:
    - npm install --global "git+https://github.com/OWNER/cross-review.git#COMMIT"
  script:
    - |
      target="$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
      branch="merge-request-$CI_MERGE_REQUEST_IID"
      export CROSS_REVIEW_DATA_DIR="$(mktemp -d)"
      git fetch --quiet origin "+refs/heads/$target:refs/remotes/origin/$target" \
        "+refs/heads/$CI_DEFAULT_BRANCH:refs/remotes/origin/$CI_DEFAULT_BRANCH"
      git remote set-head origin "$CI_DEFAULT_BRANCH"
      git update-ref --no-deref HEAD "refs/remotes/origin/$CI_DEFAULT_BRANCH"
      git branch --force "$branch" "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
      if [ -f .cross-review-kept.json ]; then cross-review import .cross-review-kept.json; fi

      status=0
      cross-review diff --base "refs/remotes/origin/$target" --head "refs/heads/$branch" --task="$CI_MERGE_REQUEST_TITLE" \
        --max-cost 5 --allow-empty --format json > report.json || status=$?
      if [ "$status" -gt 2 ]; then exit "$status"; fi

      id="$(node -p 'require("./report.json").id')"
      # An empty change takes no findings over, so the review that has them stays.
      if [ "$(node -p 'require("./report.json").files.length')" -gt 0 ]; then
        cross-review export "$id" > exported.json
        mv exported.json .cross-review-kept.json
      fi
      # show exits with the verdict too.
      cross-review show "$id" --format rdjsonl > cross-review.rdjsonl || true
      cross-review show "$id" --format html > cross-review.html || true
      cross-review show "$id" || true
      exit "$status"

cross-review-comments:
  extends: .merge-request
  image: golang:1
  needs: [cross-review]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
  allow_failure: true # a failure to post changes no verdict
  before_script:
    - go install github.com/reviewdog/reviewdog/cmd/reviewdog@v0.20.3
  script:
    - |
      export CI_COMMIT="${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
      reviewdog -f=rdjsonl -reporter=gitlab-mr-discussion -filter-mode=nofilter < cross-review.rdjsonl
