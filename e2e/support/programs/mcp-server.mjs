// A real MCP server with one tool. Given "http", it listens on loopback and prints its address.
import http from 'node:http';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

function orchard() {
  const server = new McpServer({ name: 'orchard', version: '1' });
  const tool = { description: 'Counts fruit', inputSchema: z.object({ fruit: z.string() }) };
  server.registerTool('count', tool, ({ fruit }) => ({
    content: [{ type: 'text', text: `${fruit.length} ${fruit}, counted by ${process.pid}` }],
  }));
  return server;
}

if (process.argv[2] === 'http') {
  const handler = createMcpHandler(orchard);
  const server = http.createServer(async (request, response) => {
    const { method, headers, url } = request;
    const body = method === 'POST' ? await buffer(request) : undefined;
    const answer = await handler.fetch(
      new Request(`http://127.0.0.1${url}`, { method, headers, body }),
    );
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    Readable.from(answer.body ?? []).pipe(response);
  });
  server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
} else {
  console.log('A banner that is not JSON');
  serveStdio(orchard);
}
