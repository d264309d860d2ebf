import { counted } from '#contract/amounts';
import { previewLimits } from '#contract/preview';
import { fenced } from '../base/fenced';
import { shortened } from '../base/shortened';
import { withoutSecrets } from './address';

export interface PageError {
  readonly kind: 'console' | 'request';
  readonly text: string;
  /** The script that logged the error, or the address of the request. */
  readonly url: string;
  readonly line?: number;
}

/**
 * The console errors and failed requests of one document. Past the limit the earliest are kept,
 * because they tend to cause the rest.
 */
export class PageErrors {
  readonly #timesSeen = new Map<string, number>();
  #dropped = 0;
  count = 0;

  /** `restore` turns a forwarded address back into the one that the folder's host uses. */
  constructor(private readonly restore: (url: string) => string) {}

  add({ kind, text, url, line }: PageError): void {
    this.count++;
    const tidy = (address: string): string => withoutSecrets(this.restore(address));
    const message = shortened(text, previewLimits.errorCharacters).replace(
      /(?:http|ws)s?:\/\/[^\s"')]+?(?=(:\d+:\d+)?([\s"')]|$))/g,
      tidy,
    );
    const place = shortened(tidy(url), previewLimits.errorCharacters) + (line ? `:${line}` : '');
    const heading = kind === 'request' ? 'Failed request' : 'Console error';
    const entry = `${heading}${place && ` at ${place}`}\n${fenced(message)}`;

    const times = this.#timesSeen.get(entry) ?? 0;
    const hasRoom = times > 0 || this.#timesSeen.size < previewLimits.keptErrors;
    if (hasRoom) this.#timesSeen.set(entry, times + 1);
    else this.#dropped++;
  }

  report(address: string): string {
    return [
      `${counted(this.count, 'error')} on ${withoutSecrets(address)}`,
      ...[...this.#timesSeen].map(([entry, times]) =>
        times > 1 ? `${entry}\n(${counted(times, 'time')})` : entry,
      ),
      ...(this.#dropped > 0 ? [`Left out: ${counted(this.#dropped, 'later error')}.`] : []),
    ].join('\n\n');
  }
}
