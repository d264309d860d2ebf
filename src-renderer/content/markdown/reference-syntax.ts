import type { ElementContent, Parents, Root } from 'hast';

export interface Reference {
  readonly file: string;
  readonly line?: number;
}

const longestReference = 400;
/** `:42`, `:42:7`, `:42-50`, or as GitHub writes them, `#L42` and `#L42-L50`. */
const lineMark = /(?::(\d+)(?:[:–-]\d+)?|#L(\d+)(?:C\d+)?(?:-L?[\dC]+)?)$/;
/** Matches a word without the punctuation around it. */
const word = /([\p{L}\p{N}_./][^\s"'`“”‘’<>(){},;*]*[\p{L}\p{N}_])/u;

/** Parses text as a file path with an optional line number. Returns null if it cannot be a path. */
export function parseReference(text: string): Reference | null {
  if (text.length > longestReference) return null;
  const mark = lineMark.exec(text);
  const named = text.slice(0, mark?.index);
  const file = /^file:/i.test(named) ? pathOfUrl(named) : named;
  if (!file || file.includes('://') || !(mark ?? /\/|\.\p{L}/u.test(file))) return null;
  return { file, line: Number(mark?.[1] ?? mark?.[2]) || undefined };
}

function pathOfUrl(url: string): string | undefined {
  // A Windows file URL has a slash before the drive letter.
  return unescaped(URL.parse(url)?.pathname ?? '').replace(/^\/(?=[a-z]:)/i, '');
}

/** Decodes a link's URL. Decoding can fail, because a file name may contain a literal percent sign. */
export function unescaped(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}

/** A rehype plugin that makes a link of each word and each piece of code that may name a file. */
export function linkReferences(): (tree: Root) => void {
  return linkWithin;
}

function linkWithin(parent: Parents): void {
  parent.children = parent.children.flatMap((node): typeof parent.children => {
    if (node.type === 'text') return linkWords(node.value);
    if (node.type !== 'element' || node.tagName === 'a' || node.tagName === 'pre') return [node];
    const [code] = node.tagName === 'code' ? node.children : [];
    if (code?.type === 'text') return [parseReference(code.value) ? link(code.value, node) : node];
    linkWithin(node);
    return [node];
  });
}

function linkWords(text: string): ElementContent[] {
  const nodes: ElementContent[] = [];
  // Split at white space first, so that the `word` pattern never scans a long text.
  const parts = text
    .split(/(\s+)/)
    .flatMap((run) => (run.length > longestReference ? run : run.split(word)));
  for (const value of parts) {
    const last = nodes.at(-1);
    if (parseReference(value) && word.test(value)) nodes.push(link(value, { type: 'text', value }));
    else if (last?.type === 'text') last.value += value;
    else nodes.push({ type: 'text', value });
  }
  return nodes;
}

function link(target: string, child: ElementContent): ElementContent {
  const href = /^file:/i.test(target) ? target : target.replaceAll('%', '%25');
  return { type: 'element', tagName: 'a', properties: { href }, children: [child] };
}
