name: Cross Review
description: Models of different vendors review a pull request, and approve only when all agree on verified evidence.
branding:
  icon: check-circle
  color: blue

inputs:
  max-cost:
    description: The most that one review may cost, in US dollars.
    required: true
  peers:
    description: The reviewers to seat, separated by commas. By default, every one whose key is in the step's environment.
  author:
    description: The reviewer whose vendor wrote the change. Approval takes two vendors, and at least one must not be the author's.
  allow-empty:
    description: Whether a pull request with nothing to review passes.
    default: "false"
  review-forks:
    description: Whether a fork's pull request is reviewed, at your cost, before a maintainer asks for it. It takes the event pull_request_target.
    default: "false"
  author-may-override:
    description: Whether a maintainer may dismiss findings on their own pull request.
    default: "false"
  token:
    description: Reads the pull request, comments on it and sets its status.
    default: ${{ github.token }}

outputs:
  outcome:
    description: approved, changes_requested, undecided or nothing_to_review.
    value: ${{ steps.review.outputs.outcome }}
  sarif:
    description: The path of the SARIF file.
    value: ${{ steps.review.outputs.sarif }}
  commit:
    description: The commit that was reviewed.
    value: ${{ steps.review.outputs.commit }}
  pull-request:
    description: The pull request's number.
    value: ${{ steps.review.outputs.pull-request }}

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v5
      with:
        node-version: 22
        package-manager-cache: false
    # The install sees no key: only what a self-hosted runner needs to reach its registry.
    - name: Build Cross Review
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        kept=()
        for name in $(compgen -e | grep -ixE 'PATH|HOME|(https?|no)_proxy|NODE_EXTRA_CA_CERTS|npm_config_(registry|cafile)'); do
          kept+=("$name=${!name}")
        done
        env -i "${kept[@]}" sh -c 'npm ci --ignore-scripts --loglevel=error && npm run --silent build'
    - id: review
      name: Review
      shell: bash
      run: exec node "$GITHUB_ACTION_PATH/dist/action.js"
      env:
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_PEERS: ${{ inputs.peers }}
        INPUT_AUTHOR: ${{ inputs.author }}
        INPUT_ALLOW_EMPTY: ${{ inputs.allow-empty }}
        INPUT_REVIEW_FORKS: ${{ inputs.review-forks }}
        INPUT_AUTHOR_MAY_OVERRIDE: ${{ inputs.author-may-override }}
        INPUT_TOKEN: ${{ inputs.token }}
