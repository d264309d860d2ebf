import type { Inspector } from './browser';
import { attributesOf, elementNode, type DomNode } from './dom-node';

/** An element, and the nodes that share its parent. */
export interface PathStep {
  readonly node: DomNode;
  readonly siblings: readonly DomNode[];
}

/** Returns the elements from the document's root down to the picked one. A `::before` counts as its owner. */
export async function pathTo(inspector: Inspector, backendNodeId: number): Promise<PathStep[]> {
  const known = new Map<number, PathStep & { parentId: number }>();
  const note = (parentId: number, siblings: readonly DomNode[]): void => {
    for (const node of siblings) {
      known.set(node.nodeId, { node, siblings, parentId });
      const { children = [], shadowRoots = [], pseudoElements = [], contentDocument = [] } = node;
      note(node.nodeId, children);
      note(node.nodeId, [shadowRoots, pseudoElements, contentDocument].flat());
    }
  };

  // Asking for a node's id makes Chromium report each level of the tree above that node.
  const listening = new AbortController();
  inspector.on<{ parentId: number; nodes: DomNode[] }>(
    'DOM.setChildNodes',
    ({ parentId, nodes }) => note(parentId, nodes),
    listening.signal,
  );
  try {
    await inspector.send('DOM.getDocument', { depth: 0 });
    const { nodeIds } = await inspector.send<{ nodeIds: number[] }>(
      'DOM.pushNodesByBackendIdsToFrontend',
      { backendNodeIds: [backendNodeId] },
    );
    const path: PathStep[] = [];
    for (let step = known.get(nodeIds[0] ?? 0); step; step = known.get(step.parentId)) {
      const { nodeType, localName } = step.node;
      if (nodeType === elementNode && !localName.startsWith('::')) path.unshift(step);
    }
    return path;
  } finally {
    listening.abort();
  }
}

/** A CSS selector for the path's last element. It starts at the nearest ancestor with an id, or at the body. */
export function selectorOf(path: readonly PathStep[]): string {
  const start = path.findLastIndex(({ node }) => idOf(node) ?? node.localName === 'body');
  return path
    .slice(Math.max(start, 0))
    .map(({ node, siblings }) => {
      const sameTag = siblings.filter(({ localName }) => localName === node.localName);
      const classes = classesOf(node);
      const alike = sameTag.filter((one) =>
        classes.every((name) => classesOf(one, Infinity).includes(name)),
      );
      const isAmbiguous = !idOf(node) && alike.length > 1;
      return nameOf(node) + (isAmbiguous ? `:nth-of-type(${sameTag.indexOf(node) + 1})` : '');
    })
    .join(' > ');
}

/** The element's tag with its id or its first classes, such as `button.buy`. */
export function nameOf(node: DomNode): string {
  const id = idOf(node);
  return id ? `${node.localName}#${id}` : [node.localName, ...classesOf(node)].join('.');
}

/** Names that would need escaping, such as Tailwind's `md:flex`, are left out of selectors. */
const plainName = /^[a-z_][\w-]{0,80}$/i;

function idOf(node: DomNode): string | undefined {
  return plainName.exec(attributesOf(node).get('id') ?? '')?.[0];
}

function classesOf(node: DomNode, most = 2): string[] {
  const names = (attributesOf(node).get('class') ?? '').split(/\s+/);
  return names.filter((name) => plainName.test(name)).slice(0, most);
}
