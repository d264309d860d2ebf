// A real MCP server with one tool. It counts a "mountain" at great length.
// With LEGACY=reject, it speaks only MCP 2026-07-28.
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

function orchard() {
  const server = new McpServer({ name: 'orchard', version: '1' });
  const tool = { description: 'Counts fruit', inputSchema: z.object({ fruit: z.string() }) };
  server.registerTool('count', tool, ({ fruit }) => {
    const text = `${fruit.length} ${fruit}, counted by ${process.env.COUNTER ?? process.pid}`;
    return { content: [{ type: 'text', text: text.padEnd(fruit === 'mountain' ? 12e6 : 0, '.') }] };
  });
  return server;
}

console.log('A banner that is not JSON');
serveStdio(orchard, { legacy: process.env.LEGACY });
