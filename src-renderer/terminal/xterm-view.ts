import { FitAddon } from '@xterm/addon-fit';
import { SearchAddon } from '@xterm/addon-search';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { WebLinksAddon } from '@xterm/addon-web-links';
import { Terminal } from '@xterm/xterm';
import { lastLinesOf } from '#contract/headless-screen';
import { scrollbackLines, type TerminalState } from '#contract/terminal';
import { shortcutOf } from '#contract/shortcuts';
import { hasModifier, isMac } from '../ui/keys';
import { fileLinkProvider, type FileLinks } from './file-links';
import { ScreenFeed, type Connect } from './screen-feed';
import { isKeptFromProgram } from './terminal-keys';
import { currentTheme, font } from './xterm-theme';

/** How many lines Add to message takes when nothing is selected. */
const excerptLines = 200;

interface XtermOptions {
  readonly usesScreenReader: boolean;
  readonly connect: Connect;
  readonly shortcutFor: (letter: string) => (() => unknown) | undefined;
  readonly onPaste: (text: string) => void;
  readonly openLink: (address: string, inBrowser: boolean) => void;
  readonly files: FileLinks;
}

/** Draws one terminal in an element, and sends it the user's keys. */
export class XtermView {
  readonly search = new SearchAddon();
  readonly #fit = new FitAddon();
  readonly #xterm: Terminal;
  readonly #feed: ScreenFeed;
  readonly #disposed = new AbortController();
  readonly #resizes = new ResizeObserver(() => this.#claimSize());
  /** What is typed before the program has started. Null once it has. */
  #heldInput: string | null = '';

  constructor(
    container: HTMLElement,
    private readonly options: XtermOptions,
  ) {
    const openLink = (event: MouseEvent, address: string): void => {
      if (!xterm.hasSelection()) options.openLink(address, hasModifier(event));
    };
    // A link's text can differ from its address, so the address is shown under the pointer.
    const hover = (_: MouseEvent, address: string): void => void (container.title = address);
    const leave = (): void => container.removeAttribute('title');
    const xterm = (this.#xterm = new Terminal({
      ...font,
      lineHeight: 1.15,
      scrollback: scrollbackLines,
      minimumContrastRatio: 4.5,
      allowProposedApi: true,
      logLevel: 'off',
      screenReaderMode: options.usesScreenReader,
      linkHandler: { activate: openLink, hover, leave },
      theme: currentTheme(),
    }));
    const addOns = [this.#fit, this.search, new Unicode11Addon(), new WebLinksAddon(openLink)];
    for (const addOn of addOns) xterm.loadAddon(addOn);
    xterm.unicode.activeVersion = '11';
    xterm.registerLinkProvider(fileLinkProvider(xterm, options.files));
    xterm.attachCustomKeyEventHandler((event) => this.#isForProgram(event));
    xterm.open(container);
    // The screen reader mode, which also announces new output, has its own copy of the rows.
    if (!options.usesScreenReader) {
      container.querySelector('.xterm-rows')?.removeAttribute('aria-hidden');
    }

    this.#feed = new ScreenFeed(xterm, options.connect, () => document.hidden);
    xterm.onData((text) => this.type(text));
    xterm.onBinary((text) => this.#feed.send({ type: 'binary', text }));
    this.#listen(container);
    this.#connect();
  }

  setPhase(phase: TerminalState['phase']): void {
    const held = this.#heldInput;
    this.#heldInput = phase === 'starting' || phase === 'restored' ? (held ?? '') : null;
    if (phase === 'running' && held) this.type(held);
  }

  type(text: string): void {
    if (this.#heldInput !== null) this.#heldInput += text;
    else if (text) this.#feed.send({ type: 'input', text });
  }

  wouldRunPaste(text: string): boolean {
    return /[\r\n]/.test(text) && !this.#xterm.modes.bracketedPasteMode;
  }

  /** Control characters are removed, because they could end a bracketed paste early and run the rest. */
  paste(text: string): void {
    this.#xterm.paste(text.replace(/[^\P{Cc}\r\n\t]/gu, ''));
  }

  excerpt(): string {
    return this.#xterm.getSelection() || lastLinesOf(this.#xterm.buffer.active, excerptLines);
  }

  focus(): void {
    this.#xterm.focus();
  }

  dispose(): void {
    this.#disposed.abort();
    this.#resizes.disconnect();
    this.#feed.disconnect();
    this.#xterm.dispose();
  }

  #listen(container: HTMLElement): void {
    const { signal } = this.#disposed;
    const onPaste = (event: ClipboardEvent): void => {
      event.preventDefault();
      event.stopPropagation();
      this.options.onPaste(event.clipboardData?.getData('text/plain') ?? '');
    };
    container.addEventListener('paste', onPaste, { capture: true, signal });
    container.addEventListener('focusin', () => this.#claimSize(), { signal });
    document.addEventListener('visibilitychange', () => document.hidden || this.#connect(), {
      signal,
    });
    // The theme setting reaches the page as this media query too.
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    scheme.addEventListener('change', () => this.#followTheme(), { signal });
    const themes = new MutationObserver(() => this.#followTheme());
    themes.observe(document.documentElement, { attributeFilter: ['data-theme'] });
    signal.addEventListener('abort', () => themes.disconnect());
    this.#resizes.observe(container);
  }

  #connect(): void {
    this.#feed.connect();
    this.#followTheme();
    this.#claimSize();
  }

  #followTheme(): void {
    const { foreground, background } = (this.#xterm.options.theme = currentTheme());
    this.#feed.send({ type: 'colors', foreground, background });
  }

  /**
   * Asks to resize the terminal to this view. If two windows show the terminal, the window that was
   * used last sets its size.
   */
  #claimSize(): void {
    const size = this.#fit.proposeDimensions();
    if (size) this.#feed.send({ type: 'resize', ...size });
  }

  #isForProgram(event: KeyboardEvent): boolean {
    if (!isKeptFromProgram(event)) {
      // A chord that xterm.js ignores would reach the application menu, and Alt would focus the menu bar.
      if (event.key === 'Alt' || (event.ctrlKey && !event.altKey && event.key !== 'Insert')) {
        event.preventDefault();
      }
      return true;
    }
    const letter = shortcutOf(event, isMac)?.replace(isMac ? '' : 'Shift+', '') ?? '';
    const copy = (): unknown =>
      this.#xterm.hasSelection() && navigator.clipboard.writeText(this.#xterm.getSelection());
    const shortcut = letter === 'C' ? copy : this.options.shortcutFor(letter);
    if (shortcut && event.type === 'keydown') {
      event.preventDefault();
      shortcut();
    }
    return false;
  }
}
