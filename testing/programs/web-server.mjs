// A dev server. It writes its port to a file, and starts a worker when asked for /spawn.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';

const server = createServer(({ url }, response) => {
  const worker = url === '/spawn' && spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
  response.end(worker ? String(worker.pid) : 'ok');
});
server.listen(0, '127.0.0.1', () => writeFileSync('server.port', String(server.address().port)));
