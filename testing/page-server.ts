import { once } from 'node:events';
import http from 'node:http';

/** Serves pages on loopback. A page is HTML, or a function that answers the request itself. */
export async function serve(pages, { port = 0, host = '127.0.0.1' } = {}) {
  const server = http.createServer((request, response) => {
    const page = pages[request.url.split('?')[0]];
    if (typeof page === 'function') return page(request, response);
    response.writeHead(page ? 200 : 404, { 'content-type': 'text/html' }).end(page);
  });
  await once(server.listen(port, host), 'listening');
  return {
    port: server.address().port,
    [Symbol.dispose]() {
      server.close();
      server.closeAllConnections();
    },
  };
}
