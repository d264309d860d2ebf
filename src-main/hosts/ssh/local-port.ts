import { once } from 'node:events';
import net from 'node:net';

/** Stand-in ports start here: above the ports that dev servers like, and below those of worktrees. */
const spare = { first: 10_000, count: 10_000, tries: 100 };

/**
 * Chooses the local port for a remote port. It is the same number if that is free, because pages and sign-in
 * providers often name their port. Otherwise it is derived from that number, because a page's storage
 * belongs to its port, and would be lost if the port changed at each launch.
 */
export async function localPortFor(remotePort: number): Promise<number> {
  const spares = Array.from(
    { length: spare.tries },
    (_, step) => spare.first + ((remotePort + step) % spare.count),
  );
  for (const port of [remotePort, ...spares]) {
    if (!(await isListenedOn(port)) && (await canListenOn(port))) return port;
  }
  throw new Error('No port is free on this machine to forward to.');
}

/** On macOS a bind to loopback succeeds beside a server that listens on every interface, so connect instead. */
async function isListenedOn(port: number): Promise<boolean> {
  const attempts = ['127.0.0.1', '::1'].map((host) => {
    const socket = net.connect({ host, port });
    return once(socket, 'connect').finally(() => socket.destroy());
  });
  return (await Promise.allSettled(attempts)).some(({ status }) => status === 'fulfilled');
}

function canListenOn(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = net.createServer().on('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
