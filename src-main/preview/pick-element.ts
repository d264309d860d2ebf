// Lets the user pick an element with Chromium's own inspect mode, so no script is injected into the page.
import type { Rectangle } from '#contract/preview';
import { Refused } from '#contract/reply';
import { fenced } from '../base/fenced';
import { shortened } from '../base/shortened';
import { unlessAborted } from '../base/unless-aborted';
import { withoutSecrets } from './address';
import type { Inspector } from './browser';
import { htmlOf, isTextField } from './element-html';
import { nameOf, pathTo, selectorOf } from './element-path';

export interface PickedElement {
  readonly name: string;
  readonly selector: string;
  readonly html: string;
  /** Relative to the visible part of the page, in CSS pixels. */
  readonly box: Rectangle;
  readonly styles: readonly string[];
}

const highlightConfig = {
  showInfo: true,
  contentColor: { r: 80, g: 130, b: 240, a: 0.3 },
  paddingColor: { r: 80, g: 130, b: 240, a: 0.18 },
};

const mainStyles = `display position color background-color font-family font-size font-weight
  line-height text-align margin-top margin-right margin-bottom margin-left padding-top padding-right
  padding-bottom padding-left border-top-width border-top-color border-top-left-radius flex-direction
  justify-content align-items row-gap column-gap grid-template-columns overflow-x overflow-y opacity
  z-index`.split(/\s+/);
const initialValue = /^(none|normal|auto|static|visible|start|row|0px|1|rgba\(0, 0, 0, 0\))$/;

/** Waits for a click on the page. Throws the signal's reason if it aborts first. */
export async function pickElement(
  inspector: Inspector,
  signal: AbortSignal,
): Promise<PickedElement> {
  const clicked = new Promise<{ backendNodeId: number }>((resolve) =>
    inspector.on('Overlay.inspectNodeRequested', resolve, signal),
  );
  const pick = async (): Promise<PickedElement> => {
    // Chromium runs commands in order. Sending these together ensures that a cancellation's
    // commands come after all of them.
    await Promise.all([
      inspector.send('DOM.enable'),
      inspector.send('Overlay.enable'),
      inspector.send('Overlay.setInspectMode', { mode: 'searchForNode', highlightConfig }),
    ]);
    const { backendNodeId } = await clicked;
    await inspector.send('Overlay.setInspectMode', { mode: 'none', highlightConfig });
    return describe(inspector, backendNodeId);
  };
  try {
    return await unlessAborted(pick(), signal);
  } finally {
    // These commands fail only if the page has closed, and then there is nothing left to disable.
    void Promise.allSettled(
      ['Overlay', 'CSS', 'DOM'].map((domain) => inspector.send(`${domain}.disable`)),
    );
  }
}

async function describe(inspector: Inspector, backendNodeId: number): Promise<PickedElement> {
  const path = await pathTo(inspector, backendNodeId);
  const element = path.at(-1)?.node;
  if (!element) throw new Refused('not_found', 'That element left the page before it was read.');
  const { nodeId } = element;

  await inspector.send('CSS.enable');
  const [{ model }, { computedStyle }] = await Promise.all([
    inspector.send<{ model: { border: number[] } }>('DOM.getBoxModel', { nodeId }),
    inspector.send<{ computedStyle: { name: string; value: string }[] }>(
      'CSS.getComputedStyleForNode',
      { nodeId },
    ),
  ]);
  const isInsideField = path.some(({ node }) => isTextField(node));
  return {
    name: nameOf(element),
    selector: selectorOf(path),
    html: await htmlOf(inspector, element, isInsideField),
    box: boxAround(model.border),
    styles: computedStyle
      .filter(({ name, value }) => mainStyles.includes(name) && !initialValue.test(value))
      .map(({ name, value }) => `${name}: ${shortened(value, 200)};`),
  };
}

/** Returns the bounding box of four corners, given as alternating x and y. The element may be rotated. */
function boxAround(corners: readonly number[]): Rectangle {
  const xs = corners.filter((_, at) => at % 2 === 0);
  const ys = corners.filter((_, at) => at % 2 === 1);
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

export function elementReport(
  { selector, html, box, styles }: PickedElement,
  address: string,
): string {
  const [x, y, width, height] = [box.x, box.y, box.width, box.height].map(Math.round);
  return [
    `An element that the user picked on ${withoutSecrets(address)}`,
    `Selector: ${selector}\nBox: ${width} × ${height} px, at x ${x} and y ${y} of the viewport`,
    fenced(html, 'html'),
    fenced(styles.join('\n'), 'css'),
  ].join('\n\n');
}
