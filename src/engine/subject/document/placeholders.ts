// Text that stands in for a value that nobody has decided yet.

const UNDECIDED = String.raw`\b(?:TODO|TBD|FIXME)\b|<(?:unverified|your|insert|placeholder)[^<>\n]{0,80}>`;
const VARIABLE = String.raw`(?<![\w>])<[a-z][a-z0-9_-]{1,40}>|\$\{[A-Za-z_]\w{0,60}\}|\b__[A-Z][A-Z0-9_]{0,60}__\b`;
const PLACEHOLDER = new RegExp(`${UNDECIDED}|${VARIABLE}`, "g");

const HTML_TAG =
  /^<(abbr|article|aside|blockquote|br|button|center|code|dd|del|details|div|dl|dt|em|figure|footer|form|h[1-6]|head|header|hr|html|iframe|img|input|ins|kbd|li|main|nav|ol|pre|script|section|select|small|span|strong|style|sub|summary|sup|svg|table|tbody|td|textarea|th|thead|tr|ul|video)>$/;

/** How a model says that it has left text out. */
const ELISIONS = [
  /\[(?:\.{3}|…)\]|(?<=^[ \t]{0,40})(?:\.{3}|…)(?=[ \t]{0,40}$)/gm,
  /lorem ipsum|to be (?:determined|decided|defined|written)/gi,
  /(?:[[(]|<!--)[^[\]()\n]{0,40}\b(?:unchanged|omitted|as before|as above|goes here|placeholder)[^[\]()\n]{0,20}(?:[\])]|-->)/gi,
  /\b(?:rest|remainder) of (?:the |this )?(?:section|document|text|spec|plan|file)\b[^.\n]{0,20}\b(?:unchanged|the same)/gi,
  /(?:\.{3}|…) ?\(?(?:the )?(?:rest|remainder|remaining|existing|unchanged)(?: \w+){0,4} ?(?:\.{3}|…|unchanged|the same|as before)/gi,
];

/** An HTML tag or a type's parameter is none. */
export function placeholdersIn(text: string): string[] {
  return (text.match(PLACEHOLDER) ?? []).filter((found) => !HTML_TAG.test(found));
}

/** What an edit must not bring in. A variable, as in /users/<id>, is content unless it is all that there is. */
export function standInsIn(text: string): string[] {
  const whole = text.trim();
  const variables = placeholdersIn(text).filter((found) => found === whole && !found.match(UNDECIDED));
  return [new RegExp(UNDECIDED, "g"), ...ELISIONS].flatMap((pattern) => text.match(pattern) ?? []).concat(variables);
}
