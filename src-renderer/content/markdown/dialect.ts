// Handles the syntax that models write beyond GitHub Flavored Markdown.
import type { Blockquote, Link, Nodes, Parents, Root, RootContent } from 'mdast';

/** A remark plugin. */
export function remarkDialect(): (tree: Root) => void {
  return reviseWithin;
}

function reviseWithin(parent: Parents): void {
  parent.children = parent.children.flatMap((node) => {
    if ('children' in node) reviseWithin(node);
    return revised(node, parent);
  });
}

function revised(node: RootContent, parent: Parents): RootContent | RootContent[] {
  switch (node.type) {
    case 'html': {
      if (/^<br\s*\/?>$/i.test(node.value)) return { type: 'break' };
      const text = { type: 'text', value: node.value } as const;
      const isBlock = ['root', 'blockquote', 'listItem'].includes(parent.type);
      return isBlock ? { type: 'paragraph', children: [text] } : text;
    }
    // Text such as `[WARN]: deprecated` parses as a link definition, and would otherwise vanish.
    case 'definition': {
      const value = `[${node.label}]: ${node.url} ${node.title ?? ''}`;
      return /[./#:]./.test(node.url)
        ? node
        : { type: 'paragraph', children: [{ type: 'text', value }] };
    }
    case 'link':
      return endingAtPunctuation(node);
    case 'blockquote':
      return asAlert(node);
    // Pieces are parsed separately, so footnotes keep their labels and are not moved to the end.
    case 'footnoteReference':
      return raised(node.label);
    case 'footnoteDefinition': {
      const [first] = node.children;
      if (first?.type !== 'paragraph') return node.children;
      first.children.unshift(raised(node.label), { type: 'text', value: ' ' });
      return as('div', 'footnote', { type: 'blockquote', children: node.children });
    }
    default:
      return node;
  }
}

function as<Node extends Nodes>(hName: string, className: string, node: Node): Node {
  return { ...node, data: { hName, hProperties: { className: className.split(' ') } } };
}

function raised(label: string | null | undefined) {
  return as('sup', 'text-accent', {
    type: 'emphasis',
    children: [{ type: 'text', value: label ?? '' }],
  });
}

/** Chinese and Japanese put no space between a bare address and the punctuation after it. */
function endingAtPunctuation(link: Link): RootContent[] {
  const [label] = link.children;
  const isBare = label?.type === 'text' && link.url.endsWith(label.value);
  const end = isBare ? label.value.search(/[\u3000-\u303f\uff00-\uff65]/) : -1;
  if (!isBare || end < 0) return [link];
  const [address, rest] = [label.value.slice(0, end), label.value.slice(end)];
  const url = link.url.slice(0, -rest.length);
  return [
    { ...link, url, children: [{ type: 'text', value: address }] },
    { type: 'text', value: rest },
  ];
}

function asAlert(quote: Blockquote): Blockquote {
  const [first] = quote.children;
  const lead = first?.type === 'paragraph' ? first.children[0] : undefined;
  const [mark, word] =
    (lead?.type === 'text' && /^\[!(note|tip|important|warning|caution)\]\s*/i.exec(lead.value)) ||
    [];
  if (lead?.type !== 'text' || !mark || !word) return quote;
  lead.value = lead.value.slice(mark.length);
  const kind = word.toLowerCase();
  const title = { type: 'text', value: word.charAt(0).toUpperCase() + kind.slice(1) } as const;
  return as('div', `alert alert-${kind}`, {
    ...quote,
    children: [{ type: 'paragraph', children: [title] }, ...quote.children],
  });
}
