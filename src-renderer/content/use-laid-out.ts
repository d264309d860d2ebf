import type { Terminal } from '@xterm/headless';
import { useEffect, useMemo, useState } from 'react';
import { createStore, useStore } from 'zustand';
import { needsEmulator, OutputScreen } from '#contract/output-screen';

const library = createStore<{ Terminal?: typeof Terminal }>(() => ({}));

/** Lays out output that usually grows at its end, and then parses only the new part. */
class GrowingOutput {
  #output = '';
  #screen: OutputScreen | undefined;

  layOut(output: string, emulator: typeof Terminal): string {
    const hasGrown = output.startsWith(this.#output);
    if (!this.#screen || !hasGrown) this.#screen = new OutputScreen(() => emulator);
    const added = output.slice(hasGrown ? this.#output.length : 0);
    this.#output = output;
    return this.#screen.write(added).text;
  }
}

/** Returns a command's output as a terminal would show it. It is empty while xterm.js is loading. */
export function useLaidOut(output: string): string {
  const emulator = useStore(library, (loaded) => loaded.Terminal);
  const [growing] = useState(() => new GrowingOutput());
  const isPlain = !needsEmulator(output);
  useEffect(() => {
    if (isPlain || emulator) return;
    void import('@xterm/headless').then(({ Terminal }) => library.setState({ Terminal }));
  }, [isPlain, emulator]);

  return useMemo(() => {
    if (isPlain) return output.replaceAll('\r\n', '\n').trimEnd();
    return emulator ? growing.layOut(output, emulator) : '';
  }, [output, isPlain, emulator, growing]);
}
