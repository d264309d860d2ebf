import { memo, useState, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { CodeBlock } from './code-block';
import { FileLink } from './file-link';
import { splitBlocks } from './markdown-blocks';
import { linkReferences, parseReference, unescaped } from './reference-syntax';

const plugins = [remarkGfm];
const htmlPlugins = [linkReferences];

/** `Link` decides what an address may do. The default would drop `file:` and `turn.ts:42`. */
const asWritten = (address: string): string => address;

/** Parsing time grows faster than length, so a block past this is shown as it is. */
const longestParsedBlock = 30_000;

/** Each block has a cost of its own, so a text with more than these is shown as it is. */
const mostParsedBlocks = 3000;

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
  table: ({ children }) => (
    <div tabIndex={0} className="overflow-x-auto">
      <table>{children}</table>
    </div>
  ),
  pre({ node }) {
    const code = node?.children[0];
    if (code?.type !== 'element') return null;
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
    const language = /language-(\S+)/.exec(String(code.properties.className))?.[1] ?? '';
    return <CodeBlock text={text.replace(/\n$/, '')} language={language} />;
  },
};

const Prose = memo(function Prose({ source }: { source: string }): ReactNode {
  if (source.length > longestParsedBlock) return <p className="whitespace-pre-wrap">{source}</p>;
  return (
    <ReactMarkdown
      remarkPlugins={plugins}
      rehypePlugins={htmlPlugins}
      urlTransform={asWritten}
      components={components}
    >
      {source}
    </ReactMarkdown>
  );
});

/** Rendered block by block, so that a streaming reply redraws only its last one. HTML stays text. */
export function Markdown({ text }: { text: string }): ReactNode {
  const [split, setSplit] = useState(() => ({ text, blocks: splitBlocks(text) }));
  if (split.text !== text) setSplit({ text, blocks: splitBlocks(text, split.blocks) });
  if (split.blocks.length > mostParsedBlocks) return <p className="whitespace-pre-wrap">{text}</p>;
  const definitions = split.blocks
    .flatMap((block) => (block.isDefinition ? `\n\n${block.source}` : []))
    .join('');

  return (
    <div className="prose">
      {split.blocks.map(({ source, code, isDefinition }, index) => {
        if (code) return <CodeBlock key={index} {...code} />;
        return (
          !isDefinition && source.trim() && <Prose key={index} source={source + definitions} />
        );
      })}
    </div>
  );
}
