// This worker thread upgrades the database by opening it, while the main thread shows a progress window.
import { workerData } from 'node:worker_threads';
import { messageOf } from '#contract/reply';
import { isDamage, openDatabase } from './open';

try {
  openDatabase(workerData as string, () => undefined).close();
} catch (error) {
  // An error loses its class when it crosses to the main thread, but a plain Error keeps its `code`.
  throw Object.assign(new Error(messageOf(error)), {
    code: isDamage(error) ? 'SQLITE_CORRUPT' : '',
  });
}
