/** Runs in each page, and so can use nothing outside itself. Its times are wall times. */
export function pageTools() {
  const patienceMs = 30_000;
  const now = () => performance.timeOrigin + performance.now();
  const find = (selector: string) => document.querySelector<HTMLElement>(selector);

  /** Call it in an animation frame: the message is handled once that frame has been painted. */
  const painted = () =>
    new Promise<number>((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(now());
      port2.postMessage(null);
    });

  /** The end of the first frame that shows something. */
  async function frameWhen(isShown: () => unknown): Promise<number> {
    for (const deadline = now() + patienceMs; now() < deadline;) {
      await new Promise(requestAnimationFrame);
      if (isShown()) return painted();
    }
    throw new Error(`The page never showed ${isShown}. It says: ${document.body.innerText}`);
  }

  /**
   * Like `frameWhen`, for an element that is drawn in animation frames, as a terminal's rows are. Polling
   * could look just before the drawing, and would then count one frame too many.
   */
  const drawnWhen = (selector: string, isShown: () => unknown) =>
    new Promise<number>((resolve) => {
      const changes = new MutationObserver(() => {
        if (!isShown()) return;
        changes.disconnect();
        resolve(painted());
      });
      changes.observe(find(selector), { subtree: true, childList: true, characterData: true });
    });

  /** When the system saw the next such input, which is before a busy page hears of it. */
  const next = (type: string) =>
    new Promise<number>((resolve) => {
      const note = (event: Event) => resolve(performance.timeOrigin + event.timeStamp);
      addEventListener(type, note, { capture: true, once: true });
    });

  function isEditable(selector: string) {
    const field = find(selector);
    return field?.matches(':read-write') && field.checkVisibility();
  }

  const textOf = (selector: string): string =>
    (find(selector) as HTMLTextAreaElement)?.value ?? find(selector)?.textContent ?? '';

  return { now, find, frameWhen, drawnWhen, next, isEditable, textOf };
}

export type PageTools = ReturnType<typeof pageTools>;
