export const HELP = `Models of different vendors review a change, and approve only if all agree.

Usage
  cross-review diff [TARGET] [options]   review a change
  cross-review opinion [TARGET]          one reviewer, one look; advisory, and exits 0 whatever it finds
  cross-review spec FILE [options]       take a spec or a plan through audit, settling and verification
  cross-review refine FILE [--mode ship|circular] [--lead REVIEWER] [--write]
                                         revise a document until the panel is unanimous
  cross-review list [--limit N]          past reviews, newest first
  cross-review show ID [--evidence E1]   print a review, or a piece of its evidence
  cross-review resume ID                 make the calls that a review is missing
  cross-review answer ID ASK [TEXT]      answer a reviewer's ask, in words or with --attach
  cross-review answer ID FINDING TEXT    answer a spec's question, in words or by an option's letter
  cross-review ask ID FINDING QUESTION   leave a spec's finding for its author to decide
  cross-review reply ID FINDING TEXT     the reviewers that raised it withdraw it or answer
  cross-review dismiss ID FINDING --reason TEXT
  cross-review reopen ID FINDING         undo its dismissal, on every branch
  cross-review accept ID FINDING [--suggested | --quote TEXT --with TEXT]
  cross-review waive ID ASK|PATH         go on without what a reviewer asked for, or past an unread file
  cross-review excuse ID REVIEWER        go on without a reviewer that failed
  cross-review cancel ID                 stop a review that any process is running
  cross-review mark ID FINDING real|noise|wont-fix [--reason TEXT]
  cross-review rule ID FINDING [TEXT]    make a rule of a dismissed or real finding; without TEXT, propose one
  cross-review apply ID FINDING | --all  put its fix, or all that fit together, into the files; --dry-run only shows them
  cross-review delete ID | --all         delete a review, or all that is stored
  cross-review export ID                 print a review as a file for another store
  cross-review import FILE|-             take such a file into this repository's reviews
  cross-review eval DIR                  score the panel on cases with known defects
  cross-review eval DIR --from-history   build such cases from this repository's bug fixes
  cross-review spend                     the last 30 days, by day and reviewer
  cross-review stats                     each reviewer's track record
  cross-review ledger [--file FILE]      write the reviews into the repository's receipts file
  cross-review reviewers [--choose ...]  list the models that you can use, or choose the panel
  cross-review add-reviewer [ROUTE]      add OpenRouter, a company's cloud or a server, and check it at no cost;
                                         --set FIELD=VALUE answers a question, --unchecked skips the check
  cross-review mcp [--tools sessions]    serve coding agents over MCP, on standard input and output
  cross-review setup AGENT [--hook | --no-hook | --undo] [--write]
                                         give claude, codex, gemini, cursor or copilot the server, the skill and the hook
  cross-review hook stop [--wait SECONDS]
                                         an agent's stop hook: reviews its change, and hands findings back
  cross-review doctor                    check keys, models, prices and the network, at no cost

Target (default: all that is not yet on the default branch or a stacked branch's parent, untracked files too)
  --base REF [--head REF]   from the merge base with REF to the working tree, or to --head
  A..B, A...B               the commits that B has and A lacks
  --head REF                that branch, against its parent or the default branch
  --staged                  what is staged
  --commit REF              one commit
  --pr NUMBER|URL           a pull request on GitHub, without checking it out; GH_TOKEN for a private one
  --patch FILE|-            a patch or an e-mail that holds one

Options
  --repo DIR         the repository (default: the current folder)
  --path GLOB        only these files, or with '!GLOB' all but these; may be repeated
  --peers a,b,c      of codex, claude, gemini, deepseek, grok, perplexity, your endpoints,
                     openrouter:MAKER/MODEL, and the subscriptions codex-cli, claude-cli, gemini-cli
                     (default: all with a key, and endpoints)
  --author REVIEWER  who wrote the change; approval takes a vendor besides that one
  --task TEXT        what the change is meant to do
  --focus TEXT       what to look at hardest
  --check COMMAND    run it beside the review; if it fails, changes are requested; may be repeated
  --no-checks        leave out the checks in your settings
  --attach FILE      give the reviewers a log or another text file; may be repeated
  --spec FILE        hold the change to this spec
  --allow-empty      exit 0 if there is nothing to review
  --fresh            ask the reviewers again though nothing has changed
  --max-rounds N     the most rounds
  --max-cost USD     the ceiling for this review
  --format FORMAT    text, markdown, json, sarif, rdjsonl (for reviewdog), html, summary (for a pull request)
                     or prompt (for an agent)
  --dry-run          show what would be sent to whom, and the most it could cost
  --print-prompt     a dry run that also prints the prompts

For a spec or a plan
  --mode MODE            thorough (default) or fast
  --profile PROFILE      patch, feature or greenfield; --dry-run suggests one
  --kind KIND            spec or plan (default: by the file's name)
  --parent FILE          a plan's spec (default: found by name); --no-parent for none
  --settler REVIEWER|me  who accepts or rejects the findings
  --write                put the verified edits into the file; with resume and answer too
  --take-changes         with resume: go on with what the files hold now

Exit codes: 0 approved, 1 changes requested, 2 undecided, 3 could not start.
`;
