// Models delimit maths in four ways. The parser accepts only `$$`, so the others are rewritten.

const untouched = [
  /(?<fence>`{3,}|~{3,})[^]*?(?:\k<fence>|$)/,
  /(?<!`)(?<ticks>`+)(?!`)[^]*?(?<!`)\k<ticks>(?!`)/,
  /\]\(\S*|https?:\/\/\S*/,
];
const maths = [
  /\\\[(?<bracketed>[^]*?)\\\]/,
  /\$\$(?<doubled>[^]*?)\$\$/,
  /\\\((?<inline>.+?)\\\)/,
  // These are roughly Pandoc's rules, so that prices and shell variables are not read as maths.
  /(?<![\\\w$])\$(?![\s$(){])(?<single>[^$`\n]*[^\s$`\\/:,.=(-])\$(?![\w$({])/,
];
const pattern = new RegExp([...untouched, ...maths].map(({ source }) => source).join('|'), 'g');

/** Rewrites all maths to use `$$`. For display maths, the delimiters get their own lines. */
export function withDoubleDollars(source: string): string {
  let [written, from] = ['', 0];
  for (const match of source.matchAll(pattern)) {
    written += source.slice(from, match.index);
    from = match.index + match[0].length;
    const text = rewritten(match, source.slice(from, from + 3)) ?? match[0];
    // Four dollar signs in a row would parse as one delimiter.
    written += written.endsWith('$') && text.startsWith('$') ? ` ${text}` : text;
  }
  return written + source.slice(from);
}

function rewritten({ groups = {}, index, input }: RegExpExecArray, after: string): string | null {
  const { bracketed, doubled, inline, single } = groups;
  const lead = input.slice(input.lastIndexOf('\n', index) + 1, index);
  const isAlone = /^[ >]*$/.test(lead) && /^ *(\r|\n|$)/.test(after);
  const display = bracketed ?? doubled;
  if (display !== undefined && isAlone && (doubled ?? /[\\^=+\n]/.test(display))) {
    return ['$$', display.replace(/^[ >]*\r?\n[ >]*|\n[ >]*$/g, '').trim(), '$$'].join(`\n${lead}`);
  }
  // `\[` may be just an escaped bracket, and the words between two prices are not a formula.
  const isFormula = (text: string): boolean => /[\\^=]/.test(text);
  if (bracketed !== undefined) return isFormula(bracketed) ? `$$${bracketed}$$` : null;
  if (single !== undefined && /^\d.* [a-z]{2}/.test(single) && !isFormula(single)) return null;
  const text = inline ?? single;
  return text === undefined ? null : `$$${text}$$`;
}
