// Turns what a page shows into files, which the Composer attaches like any others.
import type { PreviewFile, Rectangle } from '#contract/preview';
import { Refused } from '#contract/reply';
import type { BrowserView } from './browser';
import type { PageErrors } from './page-errors';
import { elementReport, pickElement } from './pick-element';

/** The picture of an element includes this much of its surroundings, in CSS pixels. */
const margin = 16;

export async function elementFiles(
  view: BrowserView,
  address: () => string,
  signal: AbortSignal,
): Promise<PreviewFile[]> {
  const element = await pickElement(view.inspector, signal);
  view.control('blur');
  const picture = await view.capture('png', withMargin(element.box));
  return [
    fileOf(`${element.name}.md`, elementReport(element, address())),
    ...(picture ? [fileOf(`${element.name}.png`, picture)] : []),
  ];
}

export async function screenshotFile(view: BrowserView): Promise<PreviewFile> {
  const picture = await view.capture('png');
  if (!picture) throw new Refused('unavailable', 'The page did not draw in time. It may be busy.');
  return fileOf('Screenshot.png', picture);
}

export function errorsFile(errors: PageErrors, address: string): PreviewFile {
  if (errors.count === 0) throw new Refused('not_found', 'The page has no errors.');
  return fileOf('Page errors.md', errors.report(address));
}

function fileOf(name: string, content: string | Buffer): PreviewFile {
  return { name, bytes: new Uint8Array(Buffer.from(content)) };
}

function withMargin({ x, y, width, height }: Rectangle): Rectangle {
  return { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
}
