import { previewLimits } from '#contract/preview';
import type { Inspector } from './browser';
import { attributesOf, elementNode, textNode, type DomNode } from './dom-node';

/** Frameworks copy what is typed or chosen into attributes such as these. React does so for passwords too. */
const valueAttribute = /(^|-)(value(now|text)?|model|checked|selected)$/;
const voidElement = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const attributeCharacters = 300;
const cutMark = '…';

/** True for an element whose text is what a user typed. */
export function isTextField(node: DomNode): boolean {
  const editable = attributesOf(node).get('contenteditable');
  return node.localName === 'textarea' || (editable !== undefined && editable !== 'false');
}

/**
 * Returns an element's HTML without field values, up to the size limit. It reads one level at a time and
 * stops at the limit, so that picking the body of a huge page is as quick as picking a button.
 */
export async function htmlOf(
  inspector: Inspector,
  element: DomNode,
  isInsideField: boolean,
): Promise<string> {
  const room = previewLimits.elementHtmlBytes - Buffer.byteLength(cutMark);
  let html = '';
  for await (const piece of piecesOf(inspector, element, isInsideField)) {
    html += piece;
    if (Buffer.byteLength(html) > room) {
      const { read } = new TextEncoder().encodeInto(html, new Uint8Array(room));
      return html.slice(0, read) + cutMark;
    }
  }
  return html;
}

async function* piecesOf(
  inspector: Inspector,
  node: DomNode,
  isInsideField = false,
): AsyncGenerator<string> {
  if (node.nodeType === textNode) yield escaped(node.nodeValue.replace(/\s+/g, ' '));
  if (node.nodeType !== elementNode) return;

  const attributes = [...attributesOf(node)]
    .filter(([name]) => !valueAttribute.test(name))
    .map(([name, value]) => {
      const isLong = value.length > attributeCharacters;
      return ` ${name}="${escaped(value.slice(0, attributeCharacters))}${isLong ? cutMark : ''}"`;
    });
  yield `<${node.localName}${attributes.join('')}>`;
  if (voidElement.test(node.localName)) return;

  const isCode = ['script', 'style'].includes(node.localName);
  if (node.childNodeCount && !isCode && !isInsideField && !isTextField(node)) {
    const { backendNodeId } = node;
    const described = await inspector.send<{ node: DomNode }>('DOM.describeNode', {
      backendNodeId,
      depth: 1,
    });
    for (const child of described.node.children ?? []) yield* piecesOf(inspector, child);
  }
  yield `</${node.localName}>`;
}

function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');
}
