import type { Mermaid } from 'mermaid';
import scriptUrl from 'mermaid/dist/mermaid.min.js?url';
import { useEffect, useState, type ReactNode } from 'react';
import { messageOf } from '#contract/reply';
import { unlessOutdated } from '../../base/unless-outdated';
import { parseBudget } from './parse-budget';

let loading: Promise<Mermaid> | undefined;

/** Loads Mermaid's prebuilt bundle, so that our build does not have to bundle its many modules. */
function loadMermaid(): Promise<Mermaid> {
  return (loading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement('script'), { src: scriptUrl });
    script.onload = () => resolve((window as unknown as { mermaid: Mermaid }).mermaid);
    script.onerror = () => reject(new Error('Its code did not load.'));
    document.head.append(script);
  }));
}

/** Layout blocks the main thread, so large diagrams are not drawn. */
const maxLines = 100;
const keptDrawings = 50;
const drawings = new Map<string, ReturnType<typeof draw>>();

function drawingOf(text: string): ReturnType<typeof draw> {
  if (drawings.size > keptDrawings) drawings.clear();
  const drawing = drawings.get(text) ?? draw(text);
  drawings.set(text, drawing);
  return drawing;
}

/** Renders to an image, so that a diagram cannot run scripts or fetch anything. */
async function draw(text: string): Promise<{ source: string; width: number }> {
  if (text.trimEnd().split('\n').length > maxLines) {
    throw new Error(`It has more than ${maxLines} lines.`);
  }
  const mermaid = await loadMermaid();
  await new Promise<void>((resolve) => parseBudget.defer(resolve));
  mermaid.initialize({
    startOnLoad: false,
    securityLevel: 'strict',
    suppressErrorRendering: true,
    theme: 'neutral',
    fontFamily: 'sans-serif',
    maxEdges: maxLines,
  });
  const { svg } = await mermaid.render(`diagram-${crypto.randomUUID()}`, text);
  // Mermaid 13 serializes the SVG as HTML, but an SVG image must be valid XML.
  const drawing = new DOMParser().parseFromString(svg, 'text/html').querySelector('svg');
  const xml = drawing ? new XMLSerializer().serializeToString(drawing) : svg;
  return {
    source: `data:image/svg+xml,${encodeURIComponent(xml)}`,
    width: drawing?.viewBox.baseVal.width ?? 0,
  };
}

interface DiagramProps {
  readonly text: string;
  readonly onDrawn: (isDrawn: boolean) => void;
}

export default function Diagram({ text, onDrawn }: DiagramProps): ReactNode {
  const [result, setResult] = useState<Awaited<ReturnType<typeof draw>> | string>();
  useEffect(
    () =>
      unlessOutdated(drawingOf(text).catch(messageOf), (drawn) => {
        setResult(drawn);
        onDrawn(typeof drawn === 'object');
      }),
    [text, onDrawn],
  );

  if (typeof result === 'string') {
    return (
      <p className="px-3 pb-1 text-xs text-warn">It could not be drawn. {result.split('\n', 1)}</p>
    );
  }
  return (
    result && (
      <div className="diagram px-3 pb-3">
        <img
          alt={`A diagram: ${text}`}
          src={result.source}
          width={result.width || undefined}
          className="mx-auto"
        />
      </div>
    )
  );
}
