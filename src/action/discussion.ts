// All that has been said on a pull request. The gate knows its own comments by a mark, and posts only what is missing.
import type { GitHub, PullRequest } from "./github";

export type MarkKind = "summary" | "review" | "finding" | "closed" | "reopened" | "note";

export interface Comment {
  id: string;
  /** Its id in the REST API. */
  number: number;
  body: string;
  url: string;
  /** Null unless a person wrote it. */
  login: string | null;
  writtenAt: number;
  /** Since when others could read it as it is now. */
  shownAt: number;
  isEdited: boolean;
  /** Someone other than its writer has edited it, and it keeps the writer's name. */
  isAltered: boolean;
  /** A maintainer has hidden it, or its review is not submitted yet. A person's token sees that person's drafts. */
  isHidden: boolean;
  /** Set for one of the gate's own. */
  mark: { kind: MarkKind; values: string[] } | null;
}

/** The thread of one of our findings. */
export interface Thread {
  id: string;
  isResolved: boolean;
  openedBy: string;
  first: Comment;
  replies: Comment[];
}

export interface Discussion {
  /** Whose token the gate has. */
  viewer: string;
  comments: Comment[];
  reviews: Comment[];
  threads: Thread[];
}

export function marked(kind: MarkKind, values: readonly string[], text: string): string {
  return `<!-- cross-review ${[kind, ...values].join(" ")} -->\n${text}`;
}

interface Page<T> {
  nodes: T[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

interface CommentNode {
  id: string;
  fullDatabaseId: string;
  body: string;
  url: string;
  author: { __typename: string; login: string } | null;
  editor: { login: string } | null;
  createdAt: string;
  publishedAt: string | null;
  lastEditedAt: string | null;
  isMinimized?: boolean;
  state?: string;
}

interface ThreadNode {
  id: string;
  isResolved: boolean;
  comments: Page<CommentNode>;
}

const REVIEW = `id fullDatabaseId body url author { __typename login } editor { login }
  createdAt publishedAt lastEditedAt`;
const COMMENT = `${REVIEW} isMinimized`;
const LINE_COMMENT = `${COMMENT} state`;
const page = (list: string, fields: string, after = ""): string =>
  `${list}(first: 100${after}) { nodes { ${fields} } pageInfo { hasNextPage endCursor } }`;
const THREAD = `id isResolved ${page("comments", LINE_COMMENT)}`;

function commentOf(node: CommentNode, ownNames: string[]): Comment {
  const { id, body, url, author, editor, createdAt, publishedAt, lastEditedAt } = node;
  // An app's name ends in [bot] as the viewer, and not as an author, where a person could have the same.
  const isOwn =
    author !== null && ownNames.includes(author.__typename === "Bot" ? `${author.login}[bot]` : author.login);
  // Anyone can write a mark, and a model's code can hold one. Ours opens a comment of the token's own.
  const [kind, ...values] = (isOwn && /^<!-- cross-review (.+?) -->/.exec(body)?.[1]?.split(" ")) || [];
  return {
    ...{ id, body, url, number: Number(node.fullDatabaseId), writtenAt: Date.parse(createdAt) },
    login: author?.__typename === "User" && kind === undefined ? author.login : null,
    shownAt: Math.max(...[createdAt, publishedAt, lastEditedAt].map((time) => Date.parse(time ?? createdAt))),
    isEdited: lastEditedAt !== null,
    isAltered: lastEditedAt !== null && editor?.login !== author?.login,
    isHidden: node.isMinimized === true || node.state === "PENDING",
    mark: kind === undefined ? null : { kind: kind as MarkKind, values },
  };
}

/** `formerNames` are those of the tokens that the gate has posted with. */
export async function readDiscussion(
  github: GitHub,
  { node_id: pullId }: PullRequest,
  formerNames: string[],
): Promise<Discussion> {
  const { viewer } = await github.graphql<{ viewer: { login: string } }>("{ viewer { login } }", {});
  const read = (node: CommentNode): Comment => commentOf(node, [viewer.login, ...formerNames]);
  const ask = async <T>(type: string, id: string, selection: string): Promise<T> => {
    const query = `query ($id: ID!) { node(id: $id) { ... on ${type} { ${selection} } } }`;
    return (await github.graphql<{ node: T }>(query, { id })).node;
  };
  const whole = async <T>(type: string, id: string, list: string, fields: string, first: Page<T>): Promise<T[]> => {
    const nodes = [...first.nodes];
    for (let last = first; last.pageInfo.hasNextPage; nodes.push(...last.nodes)) {
      const next = page(list, fields, `, after: ${JSON.stringify(last.pageInfo.endCursor)}`);
      last = (await ask<{ next: Page<T> }>(type, id, `next: ${next}`)).next;
    }
    return nodes;
  };

  const pull = await ask<Record<"comments" | "reviews", Page<CommentNode>> & { reviewThreads: Page<ThreadNode> }>(
    "PullRequest",
    pullId,
    [page("comments", COMMENT), page("reviews", REVIEW), page("reviewThreads", THREAD)].join(" "),
  );
  const threads: Thread[] = [];
  for (const thread of await whole("PullRequest", pullId, "reviewThreads", THREAD, pull.reviewThreads)) {
    const { id, isResolved, comments } = thread;
    const nodes = await whole("PullRequestReviewThread", id, "comments", LINE_COMMENT, comments);
    const [[first, ...replies], openedBy] = [nodes.map(read), nodes[0]?.author?.login ?? ""];
    if (first?.mark?.kind === "finding") threads.push({ id, isResolved, openedBy, first, replies });
  }
  return {
    viewer: viewer.login,
    comments: (await whole("PullRequest", pullId, "comments", COMMENT, pull.comments)).map(read),
    reviews: (await whole("PullRequest", pullId, "reviews", REVIEW, pull.reviews)).map(read),
    threads,
  };
}
