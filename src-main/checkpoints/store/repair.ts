// Repairs a damaged store. A store counts as damaged only if a working git reports the damage. A repair
// removes only the bad objects, so only the checkpoints that need those objects are lost. The next capture
// stores any of those contents that the folder still has.
import { parentOf } from '../../base/relative-paths';
import { firstLineOf, git, longDeadlineMs } from '../../git/git';
import { indexesFolder } from '../capture/store-index';
import type { ObjectStore } from './object-store';

/** Only the start of the `git fsck` report is kept, so removing every bad object can take several rounds. */
const mostRounds = 100;

/** Returns whether anything was damaged. Nobody else may be using the store. */
export async function repair(objects: ObjectStore): Promise<boolean> {
  if (!(await objects.exists()) || !(await gitWorks(objects))) return false;
  const { disk } = objects.host;
  const tolerant = { accepts: () => true, deadlineMs: longDeadlineMs };
  let isDamaged = (await objects.git(['rev-parse', '--git-dir'], tolerant)).code !== 0;
  if (isDamaged) await objects.reinitialize();

  for (let round = 0; round < mostRounds; round++) {
    const { errors } = await objects.git(['fsck', '--no-dangling'], tolerant);
    if (!(await removeObjectsNamedIn(objects, errors))) break;
    isDamaged = true;
  }
  // If an index refers to a lost object, git assumes that the file is stored and never stores it again.
  for (const index of await disk.list(objects.path, [indexesFolder])) {
    if (!isDamaged && (await isIndexSound(objects, index))) continue;
    await disk.put(objects.path, index, null);
    isDamaged = true;
  }
  if (isDamaged) await disk.removeTree(`${objects.path}/refs/kept`);
  objects.merges.clear();
  return isDamaged;
}

/** Git itself can be broken. After an Xcode update, every command fails until the new licence is accepted. */
async function gitWorks({ host, path }: ObjectStore): Promise<boolean> {
  const folder = { host, cwd: parentOf(path) };
  return (await git(folder, ['version'], { accepts: () => true })).code === 0;
}

async function isIndexSound(objects: ObjectStore, index: string): Promise<boolean> {
  const env = { GIT_INDEX_FILE: `${objects.path}/${index}` };
  const written = await objects.git(['write-tree'], { env, accepts: () => true });
  return written.code === 0 && objects.isWhole(firstLineOf(written));
}

/** Skips “error in” lines, which complain about intact objects such as an odd `.gitmodules`. */
async function removeObjectsNamedIn(objects: ObjectStore, report: string): Promise<boolean> {
  const { disk } = objects.host;
  const errors = report.match(/^(error|fatal):.*/gm)?.join('\n') ?? '';
  const loose = new Set(errors.match(/objects\/[\da-f]{2}\/[\da-f]{38}\b/g));
  for (const file of loose) await disk.put(objects.path, file, null);

  const packs = new Set(errors.match(/objects\/pack\/pack-[\da-f]{40}\b/g));
  if (packs.size > 0) await replacePacks(objects, packs);
  return loose.size + packs.size > 0;
}

/** Writes what can still be read into a new pack, and only then removes the damaged packs. */
async function replacePacks(objects: ObjectStore, packs: ReadonlySet<string>): Promise<void> {
  const { host, path } = objects;
  const readable = new Set<string>();
  for (const pack of packs) {
    const input = (await host.disk.readFile(`${path}/${pack}.idx`, Number.MAX_SAFE_INTEGER)) ?? '';
    const listing = await objects.git(['show-index'], { input, accepts: () => true });
    const ids = String(listing.output).match(/\b[\da-f]{40}\b/g) ?? [];
    for (const id of await objects.readableAmong(ids)) readable.add(id);
  }
  const written = await objects.pack([...readable], { reusesData: false });
  for (const pack of packs) {
    if (written && pack.endsWith(written)) continue;
    for (const ending of ['idx', 'pack', 'rev']) {
      await host.disk.put(path, `${pack}.${ending}`, null);
    }
  }
}
