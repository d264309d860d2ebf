import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from '../support/app';
import { breachesOfOnce, type Delivery } from '../support/once';
import type { Scratch } from '../../testing/scratch';
import type { Agents } from './agents';
import type { CallLog } from './calls';
import { unclosedTurns, type Repository } from './repository';
import type { Features } from './features';
import type { Subject } from './subject';
import { allowAll, lettersIn } from './user';
import type { Acknowledgements } from './witness';

/** An attachment whose page died while reading it holds up its message for a minute. */
const settleMs = 90_000;

const busyQueries = {
  turns: 'SELECT sessionId, id FROM turns WHERE outcome IS NULL',
  messages: `SELECT id, phase FROM operations WHERE phase IN ('queued', 'starting', 'dispatching')`,
};

/** Files are still being written or stored while any of these has a row. */
const fileQueries = { unclosed: unclosedTurns };

const missing = (wanted: Set<string>, found: Set<string>): string[] =>
  [...wanted].filter((one) => !found.has(one));

/** Holds the app to its promises, by what it acknowledged and by what reached the agents. */
export class Judge {
  readonly #letters = new Set<string>();
  readonly #placed = new Set<string>();
  /** By attachment: the hash of what was pasted. */
  readonly #read = new Map<string, string>();
  /** By attachment: the comments that it was given. */
  readonly #comments = new Map<string, string[]>();

  constructor(
    private readonly scratch: Scratch,
    private readonly agents: Agents,
    private readonly repository: Repository,
    private readonly calls: CallLog,
    private readonly acknowledgements: Acknowledgements,
    private readonly features: Features,
  ) {}

  get counts() {
    const { deliveries } = this.agents;
    return {
      acknowledgedCharacters: this.#letters.size,
      acknowledgedAttachments: this.#attachments.length,
      acknowledgedComments: this.#placedComments.size,
      deliveries: deliveries.length,
      briefings: deliveries.filter(({ told }) => told.length > 0).length,
    };
  }

  /** Every script of the agent's is finite, so all work ends by itself once it is permitted. */
  async settled(subject: Subject) {
    const busy = async () => {
      await allowAll(subject);
      return subject.query({ ...busyQueries, ...fileQueries });
    };
    await expect
      .poll(busy, {
        message: 'No session is stuck',
        timeout: settleMs,
        intervals: [50],
      })
      .toEqual({ turns: [], messages: [], unclosed: [] });
    await expect.poll(() => subject.writesFiles()).toBe(false);
    this.calls.noteIdle();
  }

  async dispatched(subject: Subject) {
    const starting = `SELECT id FROM operations WHERE phase = 'starting'`;
    await expect
      .poll(() => subject.query({ starting }), { timeout: settleMs, intervals: [10] })
      .toEqual({ starting: [] });
  }

  async nothingRuns(subject: Subject) {
    const busy = await subject.query(busyQueries);
    expect(busy, 'A launch starts nothing').toEqual({ turns: [], messages: [] });
  }

  async check(subject: Subject) {
    this.#readAcknowledgements();
    const { deliveries } = this.agents;
    const stored = await subject.query({
      integrity: 'PRAGMA integrity_check',
      orphans: 'PRAGMA foreign_key_check',
      // A message that was accepted or dismissed counts only if its transcript shows it.
      messages: `SELECT content AS json FROM drafts UNION ALL SELECT content FROM conflict_copies
        UNION ALL SELECT snapshot FROM operations WHERE phase NOT IN ('accepted', 'dismissed')
        UNION ALL SELECT body FROM transcript WHERE body ->> 'type' = 'user'`,
      operations: `SELECT phase, snapshot ->> 'text' AS text FROM operations`,
      attachments: 'SELECT id, coalesce(fallback, content) AS content FROM attachments',
      // What was steered into a turn returns with its message.
      returned: `SELECT steered.body ->> 'text' AS text FROM journal
        JOIN transcript AS first ON first.sessionId = journal.sessionId AND first.position = entry ->> 'from'
        JOIN transcript AS steered ON steered.sessionId = first.sessionId AND steered.turnId = first.turnId
        WHERE type = 'rewind' AND steered.body ->> 'type' = 'user'`,
      worktrees: `SELECT path FROM worktrees WHERE state = 'present'`,
      cutUndos: 'SELECT id FROM unfinished_undos',
    });
    expect(stored.integrity).toEqual([{ integrity_check: 'ok' }]);
    expect(stored.orphans).toEqual([]);
    this.#checkKept(stored);
    this.#checkOnce(deliveries, stored);
    const worktrees = stored.worktrees.map((worktree) => worktree.path);
    this.repository.checkFiles(worktrees);
    this.repository.checkGit();
    const isUndoCut = stored.cutUndos.length > 0;
    for (const feature of Object.values(this.features)) await feature.check(subject, { isUndoCut });
    return stored;
  }

  #checkKept({ messages, attachments }) {
    const kept = messages.map(({ json }) => JSON.parse(json));
    const letters = new Set(kept.flatMap(({ text }) => lettersIn(text)));
    expect(missing(this.#letters, letters), 'No character is lost').toEqual([]);

    const held = new Set(kept.flatMap((message) => message.attachments.map(({ id }) => id)));
    // Comments are gathered from one attachment into another.
    const displaced = missing(this.#placed, held).filter((id) => this.#read.has(id));
    expect(displaced, 'No attachment loses its place').toEqual([]);
    const comments = attachments.flatMap(({ id, content }) =>
      held.has(id) ? (JSON.parse(content).comments ?? []) : [],
    );
    const texts = new Set(comments.map(({ text }) => text));
    expect(missing(this.#placedComments, texts), 'No comment is lost').toEqual([]);

    const files = new Map(attachments.map(({ id, content }) => [id, JSON.parse(content).sha256]));
    const damaged = this.#attachments.filter((id) => {
      const sha256 = this.#read.get(id);
      if (files.get(id) !== sha256) return true;
      const file = path.join(this.scratch.data, 'attachments', sha256);
      return hash('sha256', fs.readFileSync(file)) !== sha256;
    });
    expect(damaged, 'No attachment loses its content').toEqual([]);
  }

  #checkOnce(deliveries: Delivery[], { operations, returned }) {
    const lettersOf = (...phases: string[]) =>
      new Set(
        operations.flatMap(({ phase, text }) => (phases.includes(phase) ? lettersIn(text) : [])),
      );
    const again = returned.flatMap(({ text }) => lettersIn(text));
    const breaches = breachesOfOnce(deliveries, lettersOf('accepted'), again);
    const [first] = lettersIn(breaches.join());
    const evidence = [...deliveries, ...operations].map((one) => JSON.stringify(one));
    const story = evidence.filter((line) => first && line.includes(first)).join('\n');
    expect(breaches, `Nothing is delivered twice\n${story}`).toEqual([]);

    const delivered = new Set(deliveries.flatMap(({ typed }) => typed));
    const mayHaveLeft = lettersOf('dispatching', 'accepted', 'unknown', 'dismissed');
    expect(missing(delivered, mayHaveLeft), 'No delivery is denied').toEqual([]);
  }

  /** Those whose place in a draft and whose content were both acknowledged. */
  get #attachments(): string[] {
    return [...this.#placed].filter((id) => this.#read.has(id));
  }

  get #placedComments(): Set<string> {
    return new Set([...this.#placed].flatMap((id) => this.#comments.get(id) ?? []));
  }

  #readAcknowledgements() {
    const entries = this.acknowledgements.of(
      'saveDraft',
      'saveComments',
      'attachText',
      'attachFile',
    );
    for (const { content, attachmentId, sha256, comments = [] } of entries) {
      if (sha256) this.#read.set(attachmentId, sha256);
      const known = [
        ...(this.#comments.get(attachmentId) ?? []),
        ...comments.map(({ text }) => text),
      ];
      if (comments.length > 0) this.#comments.set(attachmentId, [...new Set(known)]);
      for (const letter of lettersIn(content?.text ?? '')) this.#letters.add(letter);
      for (const { id } of content?.attachments ?? []) this.#placed.add(id);
    }
  }
}
