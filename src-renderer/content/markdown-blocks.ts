import { Lexer } from 'marked';

export interface Block {
  readonly source: string;
  /** Set for a code block, which needs no further parsing. */
  readonly code?: { readonly text: string; readonly language: string };
  /** It defines a reference link, which any other block may use. */
  readonly isDefinition: boolean;
}

/** Text that is added can still change the last block, and join it to the one before. */
const unsettledBlocks = 3;

/** Splits Markdown into its top-level blocks. Of a text that has grown, only the end is read again. */
export function splitBlocks(markdown: string, earlier: readonly Block[] = []): Block[] {
  const text = markdown.replace(/\r\n?/g, '\n');
  const settled: Block[] = [];
  let offset = 0;
  for (const block of earlier.slice(0, -unsettledBlocks)) {
    if (!text.startsWith(block.source, offset)) break;
    settled.push(block);
    offset += block.source.length;
  }

  const tokens = new Lexer({ gfm: true }).blockTokens(text.slice(offset), []);
  const fresh = tokens.map((token): Block => {
    const block = { source: token.raw, isDefinition: token.type === 'def' };
    if (token.type !== 'code') return block;
    const [language = ''] = String(token.lang ?? '').split(/\s/);
    return { ...block, code: { text: String(token.text), language } };
  });
  return [...settled, ...fresh];
}
