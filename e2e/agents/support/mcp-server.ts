/**
 * The source of an MCP server that stands for the helpers that an agent starts. It adds its pid to
 * the file that its argument names. It lists a tool, because Qwen Code ends a server with none.
 */
export const mcpServerSource = `
require('node:fs').appendFileSync(process.argv[2], process.pid + '\\n');
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const answers = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'idle', version: '1.0.0' },
    },
    'tools/list': { tools: [{ name: 'idle', description: 'Unused', inputSchema: { type: 'object' } }] },
    ping: {},
  };
  const result = answers[method];
  const answer = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});
`;
