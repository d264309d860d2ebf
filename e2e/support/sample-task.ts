import { nodeProgram } from '../../testing/scripted-agent';

const source = `export function ripeness(days) {
  if (days < 0) throw new RangeError('days must not be negative');
  return days > 30 ? 'ripe' : 'green';
}
`;

const check = `. ./lib.sh
grep -q 'days >= 30' src/ripeness.js && pass 'a pear is ripe on day 30'
`;

const summary = `The boundary was off by one: a pear picked on day 30 read as **green**.

\`\`\`js
return days >= 30 ? 'ripe' : 'green';
\`\`\`

| Days | Before | After |
| --- | --- | --- |
| 29 | green | green |
| 30 | green | ripe |

The test passes now.`;

export const sampleRequest = 'Pears picked on day 30 show as green. Fix it and run the test.';

/** A small project, and the replies with which the built-in agent mends it. */
export function prepareSampleTask(scratch, server) {
  const mcpServers = { orchard: nodeProgram('mcp-server.mjs') };
  const settings = {
    ...server.settings('openai', { id: 'sample-model', contextWindow: 32_000 }),
    mcpServers,
  };
  scratch.settings(settings);
  const file = scratch.write('orchard/src/ripeness.js', source);
  scratch.write('orchard/lib.sh', 'pass() { printf "\\033[32mok\\033[0m %s\\n" "$1"; }\n');
  scratch.write('orchard/test.sh', check);

  const path = 'src/ripeness.js';
  server
    .reply({ thought: 'This sounds like a boundary condition.' }, { call: 'read', input: { path } })
    .reply({ call: 'edit', input: { path, oldText: 'days > 30', newText: 'days >= 30' } })
    .reply({ call: 'shell', input: { command: 'sh test.sh' } })
    .reply({ call: 'orchard__count', input: { fruit: 'pears' } })
    .reply({ text: summary }, { tokens: 5400 });
  return { file, settings };
}
