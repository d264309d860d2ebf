import { memo, useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import render, { type Components, type Options } from 'react-markdown';
import remarkBreaks from 'remark-breaks';
import remarkCjkFriendly from 'remark-cjk-friendly';
import remarkGfm from 'remark-gfm';
import remarkMath from 'remark-math';
import { onDemand } from '../../ui/on-demand';
import { FileLink } from '../file-link';
import { FolderImage } from '../folder-image';
import { WebLink } from '../web-link';
import { CodeBlock } from './code-block';
import { remarkDialect } from './dialect';
import { withDoubleDollars } from './maths-syntax';
import { parseBudget } from './parse-budget';
import { linkReferences, parseReference, unescaped, type Reference } from './reference-syntax';

const Maths = onDemand(() => import('./maths'));

const isExternal = (href: string): boolean => /^(https?|mailto):/i.test(href);

function referenceOf(href: string): Reference {
  return parseReference(/^file:/i.test(href) ? href : unescaped(href)) ?? { file: href || '.' };
}

function Link({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  if (isExternal(href)) return <WebLink address={href}>{children}</WebLink>;
  return <FileLink {...referenceOf(href)}>{children}</FileLink>;
}

function Image({ src = '', alt }: { src?: string; alt?: string }): ReactNode {
  const link = <Link href={src}>Image: {alt || src}</Link>;
  // Loading a remote image would tell its server that the reply was read, and whatever its address holds.
  if (isExternal(src)) return link;
  return <FolderImage file={referenceOf(src).file} alt={alt || src} fallback={link} />;
}

const components: Components = {
  a: Link,
  img: Image,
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

/** An LRU cache of the pieces that have left the page, so that a reply returns at its final height. */
const parsed = new Map<string, ReactNode>();
const keptPieces = 400;

function keep(source: string, nodes: ReactNode): void {
  parsed.delete(source);
  parsed.set(source, nodes);
  if (parsed.size > keptPieces) parsed.delete(parsed.keys().next().value ?? '');
}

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
}

/** Shows plain text until there is time to parse the piece. Raw HTML other than `<br>` is shown as text. */
export const Prose = memo(function Prose({ text, source }: ProseProps): ReactNode {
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
  const keepShown = useEffectEvent(() => isDue || keep(shown.source, shown.nodes));
  useEffect(() => () => void keepShown(), []);

  return shown.nodes ?? <p className="whitespace-pre-wrap">{text.trim()}</p>;
});
