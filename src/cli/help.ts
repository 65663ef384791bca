export const HELP = `Models of different vendors review a change, and approve only if all agree.

Usage
  cross-review diff [TARGET] [options]   review a change
  cross-review list [--limit N]          past reviews, newest first
  cross-review show ID                   print a review
  cross-review resume ID                 make the calls that a review is missing
  cross-review cancel ID                 stop a review that any process is running
  cross-review doctor                    check keys, models, prices and the network, at no cost

Target (default: all that is not on the default branch yet, untracked files too)
  --base REF [--head REF]   from the merge base with REF to the working tree, or to --head
  --staged                  what is staged
  --commit REF              one commit
  --patch FILE|-            a patch or an e-mail that holds one

Options
  --repo DIR         the repository (default: the current folder)
  --path GLOB        only these files; may be repeated
  --peers a,b,c      of codex, claude, gemini, deepseek, grok, perplexity (default: all with a key)
  --author PEER      who wrote the change; that vendor does not count towards approval
  --task TEXT        what the change is meant to do
  --focus TEXT       what to look at hardest
  --max-rounds N     the most rounds
  --max-cost USD     the ceiling for this review
  --format FORMAT    text, markdown, json or sarif
  --dry-run          show what would be sent to whom, and the most it could cost
  --print-prompt     a dry run that also prints the prompts

Exit codes: 0 approved, 1 changes requested, 2 undecided, 3 could not start.
`;
