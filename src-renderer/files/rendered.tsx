import type { ReactNode } from 'react';
import { Markdown } from '../content/markdown/markdown';
import { svgUrl } from '../content/svg-url';

export function canRender(path: string): boolean {
  return /\.(md|markdown|mdx|svg)$/i.test(path);
}

export function Rendered({ path, text }: { path: string; text: string }): ReactNode {
  if (/\.svg$/i.test(path)) {
    return <Picture path={path} url={svgUrl(text)} />;
  }
  return (
    <div
      role="document"
      aria-label={path}
      tabIndex={0}
      className="min-h-0 flex-1 overflow-y-auto px-5 py-4 outline-none"
    >
      <Markdown text={text} />
    </div>
  );
}

export function Picture({
  path,
  url,
  caption,
}: {
  path: string;
  url: string;
  caption?: string;
}): ReactNode {
  return (
    <figure className="flex min-h-0 flex-1 flex-col gap-2 bg-well p-4">
      <img alt={path} src={url} className="min-h-0 flex-1 object-scale-down" />
      {caption && <figcaption className="text-center text-xs text-soft">{caption}</figcaption>}
    </figure>
  );
}
