import type { ITheme } from '@xterm/xterm';

export const font = {
  fontFamily: '"JetBrains Mono Variable", ui-monospace, monospace',
  fontSize: 12,
};

/** xterm.js measures its cells once, so the font must be there first. */
export function loadFont(): Promise<unknown> {
  return document.fonts.load(`${font.fontSize}px ${font.fontFamily}`).catch(console.warn);
}

/** Reads the app's current colours, because xterm.js takes neither CSS variables nor `light-dark()`. */
export function currentTheme(): ITheme & { foreground: string; background: string } {
  const probe = document.body.appendChild(document.createElement('span'));
  const hex = (color: string): string => {
    probe.style.color = color;
    const channels = getComputedStyle(probe).color.match(/\d+/g)?.slice(0, 3) ?? [];
    return `#${channels.map((value) => Number(value).toString(16).padStart(2, '0')).join('')}`;
  };
  const hues = ['Red', 'Green', 'Yellow', 'Blue', 'Magenta', 'Cyan'].flatMap((hue) => {
    const color = hex(`var(--hue-${hue.toLowerCase()})`);
    return [[hue.toLowerCase(), color] as const, [`bright${hue}`, color] as const];
  });
  const theme = {
    ...Object.fromEntries(hues),
    foreground: hex('var(--color-ink)'),
    background: hex('var(--color-page)'),
    cursor: hex('var(--color-ink)'),
    cursorAccent: hex('var(--color-page)'),
    selectionBackground: `${hex('var(--color-accent)')}55`,
    black: '#1b1c20',
    brightBlack: hex('var(--color-soft)'),
    white: '#c9cad1',
    brightWhite: '#ffffff',
  };
  probe.remove();
  return theme;
}
