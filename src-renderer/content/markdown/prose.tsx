import { memo, useEffect, useState, type ReactNode } from 'react';
import render, { type Components, type Options } from 'react-markdown';
import remarkBreaks from 'remark-breaks';
import remarkCjkFriendly from 'remark-cjk-friendly';
import remarkGfm from 'remark-gfm';
import remarkMath from 'remark-math';
import { onDemand } from '../../ui/on-demand';
import { FileLink } from '../file-link';
import { CodeBlock } from './code-block';
import { remarkDialect } from './dialect';
import { withDoubleDollars } from './maths-syntax';
import { parseBudget } from './parse-budget';
import { linkReferences, parseReference, unescaped } from './reference-syntax';

const Maths = onDemand(() => import('./maths'));

function Link({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!/^(https?|mailto):/i.test(href)) {
    const reference = parseReference(/^file:/i.test(href) ? href : unescaped(href));
    return <FileLink {...(reference ?? { file: href || '.' })}>{children}</FileLink>;
  }
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const components: Components = {
  a: Link,
  // Loading an image would tell its server that the reply was read, and whatever its address holds.
  img: ({ src, alt }) => <Link href={src}>Image: {alt || src}</Link>,
  input: ({ checked }) => (
    <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />
  ),
  ul: ({ className, children }) => (
    <ul dir="auto" className={className}>
      {children}
    </ul>
  ),
  ol: ({ className, start, children }) => (
    <ol dir="auto" className={className} start={start}>
      {children}
    </ol>
  ),
  table: ({ children }) => (
    <div tabIndex={0} className="overflow-x-auto">
      <table>{children}</table>
    </div>
  ),
  code: ({ className, children }) =>
    className?.includes('math-inline') && typeof children === 'string' ? (
      <Maths text={children} isDisplay={false} />
    ) : (
      <code>{children}</code>
    ),
  pre({ node }) {
    const code = node?.children[0];
    if (code?.type !== 'element') return null;
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
    const language = /language-([^\s,]+)/.exec(String(code.properties.className))?.[1] ?? '';
    if (language === 'math') return <Maths text={text} isDisplay />;
    return <CodeBlock texts={[text]} language={language} isClosed />;
  },
};

const options: Options = {
  remarkPlugins: [
    [remarkGfm, { singleTilde: false }],
    [remarkMath, { singleDollarTextMath: false }],
    remarkCjkFriendly,
    remarkDialect,
    remarkBreaks,
  ],
  rehypePlugins: [linkReferences],
  // `Link` checks URLs itself. react-markdown 10's default would drop `file:` and `turn.ts:42`.
  urlTransform: (address) => address,
  components,
};

/** An LRU cache of parsed pieces, so that a reply has its final height as soon as it scrolls into view. */
const parsed = new Map<string, ReactNode>();
const keptPieces = 400;

function parse(source: string): ReactNode {
  try {
    return parseBudget.spend(() => render({ ...options, children: withDoubleDollars(source) }));
  } catch (error) {
    // Nesting can be deeper than the parser's stack.
    if (!(error instanceof RangeError)) throw error;
    return null;
  }
}

interface ProseProps {
  readonly text: string;
  /** `text` plus the table header and link definitions that are needed to parse it. */
  readonly source: string;
  /** The last piece may still grow, so it is not cached. */
  readonly isLast: boolean;
}

/** Shows plain text until there is time to parse the piece. Raw HTML other than `<br>` is shown as text. */
export const Prose = memo(function Prose({ text, source, isLast }: ProseProps): ReactNode {
  const attempt = (): ReactNode =>
    parsed.has(source) || !parseBudget.hasTimeLeft ? parsed.get(source) : parse(source);
  const [shown, setShown] = useState(() => ({ source, nodes: attempt(), isDue: false }));
  if (shown.source !== source) {
    const nodes = attempt();
    setShown({
      source,
      nodes: nodes === undefined ? shown.nodes : nodes,
      isDue: nodes === undefined,
    });
  }

  const isDue = shown.isDue || shown.nodes === undefined;
  useEffect(() => {
    if (isDue) {
      return parseBudget.defer(() => setShown({ source, nodes: parse(source), isDue: false }));
    }
  }, [isDue, source]);
  useEffect(() => {
    if (isDue || isLast) return;
    parsed.delete(shown.source);
    parsed.set(shown.source, shown.nodes);
    if (parsed.size > keptPieces) parsed.delete(parsed.keys().next().value ?? '');
  }, [isDue, isLast, shown]);

  return shown.nodes ?? <p className="whitespace-pre-wrap">{text.trim()}</p>;
});
