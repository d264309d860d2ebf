// Models mark maths in four ways, and the parser is told to take only double dollars.

const untouched = [
  /(?<fence>`{3,}|~{3,})[^]*?(?:\k<fence>|$)/,
  /(?<!`)(?<ticks>`+)(?!`)[^]*?(?<!`)\k<ticks>(?!`)/,
  /\]\(\S*|https?:\/\/\S*/,
];
const maths = [
  /\\\[(?<bracketed>[^]*?)\\\]/,
  /\$\$(?<doubled>[^]*?)\$\$/,
  /\\\((?<inline>.+?)\\\)/,
  // Much as Pandoc has it, so that prices and a shell's variables are no maths.
  /(?<![\\\w$])\$(?![\s$(){])(?<single>[^$`\n]*[^\s$`\\/:,.=(-])\$(?![\w$({])/,
];
const pattern = new RegExp([...untouched, ...maths].map(({ source }) => source).join('|'), 'g');

/** Writes all maths between double dollars, which for a display stand on lines of their own. */
export function withDoubleDollars(source: string): string {
  let [written, from] = ['', 0];
  for (const match of source.matchAll(pattern)) {
    written += source.slice(from, match.index);
    from = match.index + match[0].length;
    const text = rewritten(match, source.slice(from, from + 3)) ?? match[0];
    // Four dollars in a row would be one mark.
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
  // Brackets are also escaped so as not to be a link, and words between two prices are no formula.
  const isFormula = (text: string): boolean => /[\\^=]/.test(text);
  if (bracketed !== undefined) return isFormula(bracketed) ? `$$${bracketed}$$` : null;
  if (single !== undefined && /^\d.* [a-z]{2}/.test(single) && !isFormula(single)) return null;
  const text = inline ?? single;
  return text === undefined ? null : `$$${text}$$`;
}
