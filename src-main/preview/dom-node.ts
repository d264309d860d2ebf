export const elementNode = 1;
export const textNode = 3;

/** A node as the Chrome DevTools Protocol describes it. */
export interface DomNode {
  readonly nodeId: number;
  readonly backendNodeId: number;
  readonly nodeType: number;
  readonly localName: string;
  readonly nodeValue: string;
  /** A flat list in which names and values alternate. */
  readonly attributes?: readonly string[];
  readonly childNodeCount?: number;
  readonly children?: readonly DomNode[];
  readonly shadowRoots?: readonly DomNode[];
  readonly pseudoElements?: readonly DomNode[];
  readonly contentDocument?: DomNode;
}

export function attributesOf({ attributes = [] }: DomNode): Map<string, string> {
  return new Map(
    attributes.flatMap((name, at) => (at % 2 === 0 ? [[name, attributes[at + 1] ?? '']] : [])),
  );
}
