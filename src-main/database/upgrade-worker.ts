// Opens the database, and so upgrades it, in a thread of its own while a window says so.
import { workerData } from 'node:worker_threads';
import { messageOf } from '#contract/reply';
import { isDamage, openDatabase } from './open';

try {
  openDatabase(workerData as string, () => undefined).close();
} catch (error) {
  // An error loses its class on the way to the main thread, but a plain one keeps its code.
  throw Object.assign(new Error(messageOf(error)), {
    code: isDamage(error) ? 'SQLITE_CORRUPT' : '',
  });
}
