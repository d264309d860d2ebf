import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from '../support/app';
import { breachesOfOnce, type Delivery } from '../support/once';
import type { Scratch } from '../support/scratch';
import type { Subject } from './subject';
import { lettersIn, shellLog } from './user';

/** An attachment whose page died while reading it holds up its message for a minute. */
const settleMs = 90_000;

const busyQueries = {
  turns: 'SELECT sessionId, id FROM turns WHERE outcome IS NULL',
  messages: `SELECT id, phase FROM operations WHERE phase IN ('queued', 'starting', 'dispatching')`,
};

const missing = (wanted: Set<string>, found: Set<string>): string[] =>
  [...wanted].filter((one) => !found.has(one));

/** Holds the app to its promises, by what it acknowledged and by what the agent logged. */
export class Judge {
  readonly acknowledgements: string;
  readonly #letters = new Set<string>();
  readonly #placed = new Set<string>();
  /** By attachment: the hash of what was pasted. */
  readonly #read = new Map<string, string>();

  constructor(private readonly scratch: Scratch) {
    this.acknowledgements = scratch.write('acknowledgements.jsonl', '');
    scratch.write(`orchard/${shellLog}`, '');
  }

  get counts() {
    return {
      acknowledgedCharacters: this.#letters.size,
      acknowledgedAttachments: this.#attachments.length,
      deliveries: this.#deliveries.length,
      briefings: this.#deliveries.filter(({ told }) => told.length > 0).length,
    };
  }

  /** Every script of the agent's is finite, so all work ends by itself. */
  async settled(subject: Subject) {
    await expect
      .poll(() => subject.query(busyQueries), {
        message: 'No session is stuck',
        timeout: settleMs,
        intervals: [50],
      })
      .toEqual({ turns: [], messages: [] });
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
    const deliveries = this.#deliveries;
    const stored = await subject.query({
      integrity: 'PRAGMA integrity_check',
      orphans: 'PRAGMA foreign_key_check',
      // A message that was accepted or dismissed counts only if its transcript shows it.
      messages: `SELECT content AS json FROM drafts UNION ALL SELECT content FROM conflict_copies
        UNION ALL SELECT snapshot FROM operations WHERE phase NOT IN ('accepted', 'dismissed')
        UNION ALL SELECT body FROM transcript WHERE body ->> 'type' = 'user'`,
      operations: `SELECT phase, snapshot ->> 'text' AS text FROM operations`,
      attachments: 'SELECT id, coalesce(fallback, content) AS content FROM attachments',
    });
    expect(stored.integrity).toEqual([{ integrity_check: 'ok' }]);
    expect(stored.orphans).toEqual([]);
    this.#checkKept(stored);
    this.#checkOnce(deliveries, stored.operations);
    return stored;
  }

  #checkKept({ messages, attachments }) {
    const kept = messages.map(({ json }) => JSON.parse(json));
    const letters = new Set(kept.flatMap(({ text }) => lettersIn(text)));
    expect(missing(this.#letters, letters), 'No character is lost').toEqual([]);

    const held = new Set(kept.flatMap((message) => message.attachments.map(({ id }) => id)));
    expect(missing(this.#placed, held), 'No attachment loses its place').toEqual([]);
    const files = new Map(attachments.map(({ id, content }) => [id, JSON.parse(content).sha256]));
    const damaged = this.#attachments.filter((id) => {
      const sha256 = this.#read.get(id);
      if (files.get(id) !== sha256) return true;
      const file = path.join(this.scratch.data, 'attachments', sha256);
      return hash('sha256', fs.readFileSync(file)) !== sha256;
    });
    expect(damaged, 'No attachment loses its content').toEqual([]);
  }

  #checkOnce(deliveries: Delivery[], operations) {
    const lettersOf = (...phases: string[]) =>
      new Set(
        operations.flatMap(({ phase, text }) => (phases.includes(phase) ? lettersIn(text) : [])),
      );
    expect(breachesOfOnce(deliveries, lettersOf('accepted')), 'Nothing is delivered twice').toEqual(
      [],
    );

    const delivered = new Set(deliveries.flatMap(({ typed }) => typed));
    const mayHaveLeft = lettersOf('dispatching', 'accepted', 'unknown', 'dismissed');
    expect(missing(delivered, mayHaveLeft), 'No delivery is denied').toEqual([]);
  }

  /** Those whose place in a draft and whose content were both acknowledged. */
  get #attachments(): string[] {
    return [...this.#placed].filter((id) => this.#read.has(id));
  }

  get #deliveries(): Delivery[] {
    const commands = fs.readFileSync(path.join(this.scratch.project, shellLog), 'utf8');
    const prompts = this.scratch.agent.prompts.map(({ sessionId, text, prompt }) => ({
      agentSessionId: sessionId,
      typed: lettersIn(text),
      told: lettersIn(
        JSON.stringify(
          prompt.toSpliced(
            prompt.findIndex((block) => block.text === text),
            1,
          ),
        ),
      ),
    }));
    return [
      ...prompts,
      ...commands
        .split('\n')
        .slice(0, -1)
        .map((line) => ({ typed: lettersIn(line), told: [] })),
    ];
  }

  #readAcknowledgements() {
    for (const line of fs.readFileSync(this.acknowledgements, 'utf8').split('\n').slice(0, -1)) {
      const { content, attachmentId, sha256 } = JSON.parse(line);
      if (!content) this.#read.set(attachmentId, sha256);
      for (const letter of lettersIn(content?.text ?? '')) this.#letters.add(letter);
      for (const { id } of content?.attachments ?? []) this.#placed.add(id);
    }
  }
}
