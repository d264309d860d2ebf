import { restoringWords } from '#contract/changes';
import type { ItemBody, ToolCall } from '#contract/transcript';
import { fenced } from '../../base/fenced';
import { plainOutput } from '../../base/laid-out';

export function markdownOf(body: ItemBody): string | null {
  switch (body.type) {
    case 'user': {
      const attached = body.attachments.map(({ name }) => `- Attached: ${name}`).join('\n');
      return ['## You', body.text, attached].filter(Boolean).join('\n\n');
    }
    case 'opening':
      return `## ${body.origin === 'agent' ? 'The agent woke up' : 'Worktree set-up'}\n\n${body.text}`;
    case 'assistant':
      return `## Agent\n\n${body.text}`;
    case 'thought':
      return quotation(`Thought: ${body.text}`);
    case 'image':
      return quotation(`An image (${body.mimeType})`);
    case 'tool':
    case 'shell':
      return toolMarkdown(body);
    case 'task':
      return quotation(`${body.title || body.kind} (${body.status})\n\n${body.text}`);
    case 'plan':
      return body.steps
        .map(({ content, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${content}`)
        .join('\n');
    case 'notice':
      return quotation(body.text);
    case 'ending':
      return quotation(`The turn ended: ${body.outcome}. ${body.text}`);
    case 'quarantine':
      return quotation(`Output after the stop:\n\n${body.text}`);
    case 'changes': {
      const files = body.files.map(
        ({ path, kind, added, removed }) =>
          `${path} (${kind}${added === null ? '' : `, +${added} -${removed}`})`,
      );
      const uncovered = body.uncovered.map(
        ({ path, reason }) => `${path} (not covered: ${reason})`,
      );
      return `**Changed files** (${body.count}, +${body.added} -${body.removed})\n\n${fenced([...files, ...uncovered].join('\n'))}`;
    }
    case 'restored':
      return `**${restoringWords[body.kind]}** (${body.count})\n\n${fenced(body.paths.join('\n'))}`;
    case 'rewind':
    case 'withdrawn':
      return null;
  }
}

function toolMarkdown({ title, status, input, output, diffs }: ToolCall): string {
  const signed = (sign: string, text: string | null): string[] =>
    text ? text.split('\n').map((line) => sign + line) : [];
  const changes = diffs.map(({ path, oldText, newText }) =>
    fenced([path, ...signed('-', oldText), ...signed('+', newText)].join('\n'), 'diff'),
  );
  const blocks = [input, plainOutput(output)].filter(Boolean).map((text) => fenced(text));
  return [`**Tool** (${status}): ${title.split('\n', 1)[0]}`, ...blocks, ...changes].join('\n\n');
}

function quotation(text: string): string {
  return text.trim().replace(/^/gm, '> ');
}
