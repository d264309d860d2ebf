import pLimit from 'p-limit';
import { createStore } from 'zustand/vanilla';
import type { Connection } from '../base/connection';
import { Lane } from '../base/lane';
import { svgUrl } from './svg-url';

const askedAtOnce = 1000;
const keptImages = 20;

/** Finds out which file names on the page exist in the current session's or project's folder. */
export class FileLocator {
  /** `paths` maps a name to its path in the folder, or null. Links ask again when `round` changes. */
  readonly state = createStore(() => ({ round: 0, paths: new Map<string, string | null>() }));
  readonly #lane = new Lane(() => (this.#waiting.length > 0 ? this.#ask() : null));
  #draftId: string | undefined;
  #asked = new Set<string>();
  #waiting: string[] = [];
  #images = new Map<string, { readonly stamp: string; readonly url: string | null }>();
  readonly #readingImages = pLimit(2);

  constructor(private readonly connection: Connection) {}

  /** Call this whenever files may have been created or deleted. */
  lookIn(draftId: string): void {
    const { round, paths } = this.state.getState();
    const isSame = draftId === this.#draftId;
    if (!isSame) this.#images = new Map();
    [this.#draftId, this.#asked, this.#waiting] = [draftId, new Set(), []];
    this.state.setState({ round: round + 1, paths: isSame ? paths : new Map() });
  }

  locate(name: string): void {
    if (this.#asked.has(name)) return;
    this.#asked.add(name);
    // Batch all the names from one render into one request.
    if (this.#waiting.push(name) === 1) queueMicrotask(() => this.#lane.wake());
  }

  /** Looks the names up afresh, for output that can name a file that was only just created. */
  async find(references: readonly string[]): Promise<readonly (string | null)[]> {
    const request = { draftId: this.#draftId ?? '', references: references.slice(0, askedAtOnce) };
    const reply = await this.connection.once('locateFiles', request);
    return reply.ok ? reply.value : [];
  }

  /** The image that was last read from this path, so that a row has its height as soon as it is drawn. */
  knownImage(path: string): string | null {
    return this.#images.get(path)?.url ?? null;
  }

  /** Returns the file as a data URL, or null if it is not an image. An unchanged file is not read again. */
  async readImage(path: string): Promise<string | null> {
    const images = this.#images;
    const known = images.get(path);
    const request = { draftId: this.#draftId ?? '', path, stamp: known?.stamp ?? '' };
    const reply = await this.#readingImages(() => this.connection.once('rereadFile', request));
    if (!reply.ok || !reply.value) return known?.url ?? null;

    const { stamp, view } = reply.value;
    const isSvg = view.kind === 'text' && /\.svg$/i.test(path);
    const url = isSvg ? svgUrl(view.text) : view.kind === 'image' ? view.url : null;
    images.delete(path);
    images.set(path, { stamp, url });
    if (images.size > keptImages) images.delete(images.keys().next().value ?? '');
    return url;
  }

  async #ask(): Promise<void> {
    const draftId = this.#draftId;
    const references = this.#waiting.splice(0, askedAtOnce);
    const reply = draftId && (await this.connection.once('locateFiles', { draftId, references }));
    if (!reply || !reply.ok || draftId !== this.#draftId) return;
    const { paths } = this.state.getState();
    const answers = references.map((name, at) => [name, reply.value[at] ?? null] as const);
    const news = answers.filter(([name, path]) => path !== (paths.get(name) ?? null));
    if (news.length > 0) this.state.setState({ paths: new Map([...paths, ...news]) });
  }
}
