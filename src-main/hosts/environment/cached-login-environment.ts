import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import type { Command, RunResult, LoginEnvironment } from '../host';
import { changesBetween, type Environment } from './variables';

/** Reads the environment that a new terminal would have in `folder`, or by default in the home folder. */
export type ReadEnvironment = (
  folder: string | undefined,
  report: (problem: string) => void,
) => Promise<Environment>;

interface Folder {
  readonly fromProfile: Promise<Environment>;
  /** The last result. It includes the variables by which direnv skips reloading an unchanged .envrc. */
  latest?: Environment;
  problem?: string;
}

const exported = z.record(
  z.string(),
  z
    .string()
    .nullable()
    .transform((value) => value ?? undefined),
);

/** Runs the user's shell profile once at home and once per project folder, and caches the results. */
export class CachedLoginEnvironment implements LoginEnvironment {
  problem: string | undefined;
  #atHome: Promise<Environment> | undefined;
  #hasDirenv: Promise<boolean> | undefined;
  readonly #folders = new Map<string, Folder>();

  constructor(
    private readonly read: ReadEnvironment,
    private readonly isInstalled: (command: string) => Promise<boolean>,
  ) {}

  atHome(): Promise<Environment> {
    return (this.#atHome ??= this.#read(undefined, (problem) => (this.problem = problem)));
  }

  /** Runs direnv on every call, as a shell does at every prompt. Direnv loads only an allowed .envrc. */
  async changesIn(
    cwd: string,
    run: (command: Command) => Promise<RunResult>,
  ): Promise<Environment> {
    const atHome = await this.atHome();
    const folder: Folder = this.#folders.get(cwd) ?? {
      // A profile that hung in the home folder would hang here too.
      fromProfile: this.problem
        ? Promise.resolve(atHome)
        : this.#read(cwd, (problem) => (folder.problem = problem)),
    };
    this.#folders.set(cwd, folder);
    const changes = folder.latest ?? changesBetween(atHome, await folder.fromProfile);
    if (!(await (this.#hasDirenv ??= this.isInstalled('direnv')))) return changes;

    const { output, errors, code } = await run({
      command: 'direnv',
      args: ['export', 'json'],
      env: changes,
    });
    if (code === null) throw new Error('direnv was ended before it had loaded .envrc.');
    // Direnv fails only on its first run after a change, so each failure is new and worth reporting.
    if (code !== 0) folder.problem = stripVTControlCharacters(errors).trim();
    const { data } = exported.safeParse(JSON.parse(String(output) || '{}'));
    return (folder.latest = { ...changes, ...data });
  }

  takeProblem(cwd: string): string | undefined {
    const folder = this.#folders.get(cwd);
    const problem = folder?.problem;
    delete folder?.problem;
    return problem;
  }

  forget(): void {
    this.problem = this.#atHome = this.#hasDirenv = undefined;
    this.#folders.clear();
  }

  #read(...request: Parameters<ReadEnvironment>): Promise<Environment> {
    const reading = this.read(...request);
    reading.catch(() => this.forget());
    return reading;
  }
}
