import {
  storedFilesOf,
  type Attachment,
  type AttachmentContent,
  type AttachmentRef,
} from '#contract/attachment';
import type { Publish } from '#contract/events';
import type { Log } from '../base/log';
import type { Database } from '../database/database';

interface Row extends AttachmentRef {
  readonly revision: number;
  readonly content: string;
  readonly fallback: string | null;
  readonly sealed: number;
  readonly updatedAt: number;
}

const reading: AttachmentContent = { kind: 'reading' };

const interrupted: AttachmentContent = {
  kind: 'failed',
  message: 'Reading the file was interrupted. Attach it again.',
};

/** A read that makes no progress for this long is abandoned, because its page or disk has probably gone. */
const timeoutMs = 60_000;

/** Stores each attachment's content by id. Every read gets a result, even if no draft still wants it. */
export class AttachmentStore {
  readonly #readings = new Map<string, PromiseWithResolvers<void> & { timer: NodeJS.Timeout }>();
  /** Failed attachments that could not be written to the database, usually because the disk is full. */
  readonly #unstored = new Map<string, Attachment>();

  constructor(
    private readonly database: Database,
    private readonly publish: Publish,
    private readonly log: Log,
  ) {}

  get(id: string): Attachment | undefined {
    const row = this.#row(id);
    if (!row) return this.#unstored.get(id);
    const content = JSON.parse(row.content) as AttachmentContent;
    return this.#unstored.get(id) ?? { id, name: row.name, revision: row.revision, content };
  }

  /** Creates a row in the "reading" state for each attachment that has no row yet. */
  expect(refs: readonly AttachmentRef[]): void {
    for (const { id, name } of refs) {
      const added = this.database.run(
        `INSERT OR IGNORE INTO attachments (id, name, revision, content, fallback, updatedAt)
         VALUES (?, ?, 0, ?, ?, ?)`,
        id,
        name,
        JSON.stringify(reading),
        JSON.stringify(interrupted),
        Date.now(),
      );
      if (added) this.database.afterCommit(() => this.#watch(id));
    }
  }

  /** Restarts the read's timeout. Returns false if the read has already finished. */
  keepReading(id: string): boolean {
    this.#readings.get(id)?.timer.refresh();
    return this.fallbackOf(id) !== null;
  }

  /** Sets the content that the attachment gets if its read times out or is interrupted by a crash. */
  fallBackTo(id: string, content: AttachmentContent): void {
    const sql = 'UPDATE attachments SET fallback = ? WHERE id = ? AND fallback IS NOT NULL';
    this.database.run(sql, JSON.stringify(content), id);
  }

  fallbackOf(id: string): AttachmentContent | null {
    return JSON.parse(this.#row(id)?.fallback ?? 'null') as AttachmentContent | null;
  }

  settle(id: string, content: AttachmentContent): void {
    this.database.run(
      `UPDATE attachments SET content = ?, fallback = NULL, revision = revision + 1, updatedAt = ?
       WHERE id = ?`,
      JSON.stringify(content),
      Date.now(),
      id,
    );
    this.#unstored.delete(id);
    this.#announce(id);
  }

  fail({ id, name }: AttachmentRef, message: string): void {
    const content = { kind: 'failed', message } as const;
    try {
      this.expect([{ id, name }]);
      this.settle(id, content);
    } catch (error) {
      this.log('Could not record a failed attachment', error);
      this.#unstored.set(id, { id, name, revision: 1, content });
      this.#announce(id);
    }
  }

  /** Makes attachments read-only, because their message has been sent. */
  seal(refs: readonly AttachmentRef[]): void {
    for (const { id } of refs) {
      this.database.run('UPDATE attachments SET sealed = 1 WHERE id = ?', id);
    }
  }

  addSealed({ id, name }: AttachmentRef, content: AttachmentContent): void {
    const sql = `INSERT INTO attachments (id, name, revision, content, sealed, updatedAt)
      VALUES (?, ?, 1, ?, 1, ?)`;
    this.database.run(sql, id, name, JSON.stringify(content), Date.now());
  }

  /** Deletes unused attachments older than `cutoff`. Returns the hashes of the files that the rest need. */
  sweep(inUse: ReadonlySet<string>, cutoff: number): Set<string> {
    const files = new Set<string>();
    this.database.transaction('synced', () => {
      const sql = 'SELECT id, content, fallback, updatedAt FROM attachments';
      for (const { id, content, fallback, updatedAt } of this.database.all<Row>(sql)) {
        if (updatedAt < cutoff && !inUse.has(id)) {
          this.database.run('DELETE FROM attachments WHERE id = ?', id);
        } else {
          const kept = JSON.parse(fallback ?? content) as AttachmentContent;
          for (const { sha256 } of storedFilesOf(kept)) files.add(sha256);
        }
      }
    });
    return files;
  }

  isSealed(id: string): boolean {
    return this.#row(id)?.sealed === 1;
  }

  /** Waits until the attachments have been read. Throws if any read failed. */
  async ready(refs: readonly AttachmentRef[]): Promise<Attachment[]> {
    await Promise.all(refs.flatMap(({ id }) => this.#readings.get(id)?.promise ?? []));
    return refs.map(({ id, name }) => {
      const attachment = this.get(id) ?? { id, name, revision: 0, content: interrupted };
      if (attachment.content.kind !== 'failed') return attachment;
      throw new Error(`“${name}” could not be attached. ${attachment.content.message}`);
    });
  }

  /** Gives each attachment that the previous launch was still reading its fallback content. */
  recover(): void {
    this.database.run(
      `UPDATE attachments SET content = fallback, fallback = NULL, revision = revision + 1
       WHERE fallback IS NOT NULL`,
    );
  }

  close(): void {
    for (const { timer } of this.#readings.values()) clearTimeout(timer);
  }

  #row(id: string): Row | undefined {
    return this.database.get('SELECT * FROM attachments WHERE id = ?', id);
  }

  #watch(id: string): void {
    const giveUp = (): void => {
      const fallback = this.fallbackOf(id) ?? interrupted;
      try {
        this.settle(id, fallback);
      } catch {
        this.fail({ id, name: this.get(id)?.name ?? id }, 'It could not be stored.');
      }
    };
    const timer = setTimeout(giveUp, timeoutMs).unref();
    this.#readings.set(id, { ...Promise.withResolvers<void>(), timer });
  }

  #announce(id: string): void {
    const waiting = this.#readings.get(id);
    this.#readings.delete(id);
    clearTimeout(waiting?.timer);
    waiting?.resolve();

    const attachment = this.get(id);
    if (attachment) this.publish({ type: 'attachment', attachment });
  }
}
