// The engine words its messages for a terminal. Here is how the editor says each way out, and the button that takes it.

/** `command` is one of the extension's, or with a dot in it one of the editor's own. */
export interface Button {
  label: string;
  command: string;
  /** The review, reviewer or setting that the command is about. */
  target?: string;
}

/** With null for its words, it is said in the editor as it is. The first group of a pattern is its button's target. */
export type Phrase = [terminal: string | RegExp, editor: string | null, button?: Button];

const button = (label: string, command: string, target?: string): Button => ({ label, command, target });
const setting = (name: string): Button => button("Open the setting", "openSetting", name);

const OPEN_FOLDER = button("Open a folder…", "vscode.openFolder");
const CHOOSE_WHAT = button("Choose what to review…", "reviewOther");
const CHOOSE_BASE = button("Choose a base…", "reviewOther");
const CHOOSE_FILES = button("Choose files…", "reviewFiles");
const CHOOSE_REVIEWERS = button("Choose reviewers…", "chooseReviewers");
const ADD_REVIEWER = button("Add a reviewer…", "addReviewer");
const KEYS = button("Enter a key…", "manageKeys");
const REVIEW_DIFF = button("Review the current diff", "reviewDiff");
const REVIEW_AFRESH = button("Review afresh", "reviewAfresh");
const SPEC_OPTIONS = button("Choose options…", "reviewSpecWith");
const PAST_REVIEWS = button("Open a past review…", "openReview");
const EXPORT = button("Export…", "exportReview");
const SOURCE_CONTROL = button("Open Source Control", "workbench.view.scm");
const SHOW_EDITS = button("Show the edits", "showEdits");

const OF_THE_REPOSITORY: Phrase[] = [
  ["Name a git repository with --repo.", "Open a git repository.", OPEN_FOLDER],
  ["Open one, or name it with --repo.", "Open a git repository.", OPEN_FOLDER],
  ["Open a git repository first.", null, OPEN_FOLDER],
  ["Name the review's repository with --repo.", "Open the review's repository.", OPEN_FOLDER],
  ["Fetch it, or name its repository with --repo.", "Fetch it, or open its repository.", OPEN_FOLDER],
  ["with --patch, or name the outer checkout with --repo.", "as a patch file, or open that checkout.", CHOOSE_WHAT],
  ["Install git and put it on the PATH.", "Install git, or tell the editor where it is.", setting("git.path")],
  ["Resolve it and git add the files first.", "Resolve it and stage the files first.", SOURCE_CONTROL],
  [/Name it with --base, or once with .* uncommitted\./, "Choose the base to compare with.", CHOOSE_BASE],
  [/--base \S+ reviews both\./, "To review both, choose the default branch as the base."],
  ["Or pass --base.", "Or choose a base.", CHOOSE_BASE],
  ["Name one with --base.", "Choose a base.", CHOOSE_BASE],
  ["Choose another --base.", "Choose another base.", CHOOSE_BASE],
  ["Name a branch, tag or commit of this repository, or fetch it first.", null, CHOOSE_WHAT],
  [" (in GitHub Actions: fetch-depth: 0)", ""],
  ["Choose a nearer --base, or narrow the review with --path.", "Choose a nearer base, or fewer files.", CHOOSE_WHAT],
  ["Narrow the review with --path, or", "Review only a folder or a glob, or", CHOOSE_WHAT],
  ["Fix that, or leave it out with --path.", "Fix that, or review a folder or a glob without it.", CHOOSE_WHAT],
  ["Make a change, or choose another base, commit or path.", null, CHOOSE_WHAT],
  ["Review the whole current diff, so", null, REVIEW_DIFF],
  ["Leave that reviewer out, or narrow the review.", null, CHOOSE_FILES],
  ["the encoding setting (CROSS_REVIEW_ENCODING)", "the encoding setting", setting("crossReview.encoding")],
  [", or review with --no-checks.", ". Or start a review that leaves the checks out.", CHOOSE_WHAT],
  ['or list that check with "agents": true.', null, setting("crossReview.checks")],
];

const OF_REVIEWERS: Phrase[] = [
  [/Set those of two vendors .* cross-review reviewers\./, "Add reviewers of two vendors.", ADD_REVIEWER],
  [" with cross-review reviewers --choose openrouter.", ".", CHOOSE_REVIEWERS],
  [/Set \w+_API_KEY, or choose other reviewers\./, "Enter its key, or choose other reviewers.", KEYS],
  ["Turn one on, or add an allowed vendor's key.", null, CHOOSE_REVIEWERS],
  ["Choose other reviewers.", null, CHOOSE_REVIEWERS],
  ["Leave that reviewer out, or split the", null, CHOOSE_REVIEWERS],
  ["Seat a third vendor.", null, ADD_REVIEWER],
  [/This panel cannot approve: /, null, ADD_REVIEWER],
  ["Add another, or name one with --peers to have it review its own work.", "Add one of another vendor.", ADD_REVIEWER],
  ["Name it in --peers.", "Put it on the panel first.", CHOOSE_REVIEWERS],
  [/Pass --max-cost \S+ \(US dollars\), or set \w+\./, "Set one first.", button("Set a ceiling…", "setCeiling")],
  [" (CROSS_REVIEW_PREFLIGHT_MAX_ROUND_COST_USD)", ", which your environment or config.json sets"],
  ["; scripts pass --max-cost.", "."],
  ["pass --max-cost, or answer the first review's question.", "the first review asks for one."],
];

const OF_A_REVIEW: Phrase[] = [
  ["There is no review yet.", null, REVIEW_DIFF],
  ["No such review. List the reviews to find its id.", "That review has been deleted.", PAST_REVIEWS],
  [
    /Review \w+ has been continued by review (\w+)\. Use that one\./,
    "A later review has taken over from this one.",
    button("Open the later review", "openReview"),
  ],
  [/Review (\w+) is still running\./, "The review is still running.", button("Cancel the review", "cancel")],
  [/Review (\w+) has objected to/, "Another review has objected to", button("Open that review", "openReview")],
  [
    /Another process has taken over review (\w+)\. Follow it with show\./,
    "Another window or program is running this review now.",
    button("Open the review", "openReview"),
  ],
  [/Resume it, or start over with --fresh\./, "Resume it, or start over.", SPEC_OPTIONS],
  [/since review \w+, whose/, "since the last review, whose"],
  ["Start a new review with --fresh.", "Review afresh.", REVIEW_AFRESH],
  ["Start a new review.", null, REVIEW_DIFF],
  ["Review it afresh.", null, REVIEW_AFRESH],
  ["That review was of a patch, which is not kept.", null, CHOOSE_WHAT],
  [/ Show the review to see (?:its \w+|what it has)\./, "", button("Open the review", "showPanel")],
  ["Ask for a new one with --attach.", "Ask for a new one, and attach the file to that.", CHOOSE_WHAT],
  [/Use show(?: for this one)?\./, "Export it as HTML or Markdown instead.", EXPORT],
  ["Name the file with --file.", "Make it an ordinary file."],
  ["Check it, or name another with --file.", "Check the file and its folder."],
  ["Check it, or set CROSS_REVIEW_DATA_DIR to another folder.", "Check the file and its folder."],
  [", or set CROSS_REVIEW_DATA_DIR.", "."],
  ["Run it again without --fresh", "Run it again"],
  [" (--from-history)", "", button("Evaluate the panel…", "evaluatePanel")],
];

const OF_A_DOCUMENT: Phrase[] = [
  ["Name one with --parent.", "Choose its spec in the options.", SPEC_OPTIONS],
  [" (resume --take-changes)", "", button("Go on with my changes", "takeChanges")],
  ["Refine the file again.", null, button("Refine again", "reviewAgain")],
  ["so nothing was written. Look at them again.", null, SHOW_EDITS],
  ["Open the spec or plan first.", null, button("Open a file…", "workbench.action.quickOpen")],
];

export const PHRASES: readonly Phrase[] = [...OF_THE_REPOSITORY, ...OF_REVIEWERS, ...OF_A_REVIEW, ...OF_A_DOCUMENT];
