import {
  ArrowLeftRight,
  Bot,
  Brain,
  Check,
  FileText,
  FoldVertical,
  Globe,
  ListChecks,
  MessageSquare,
  Pencil,
  Search,
  Terminal,
  Trash2,
  Wrench,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import type { Task, ToolCall, ToolKind, ToolStatus } from '#contract/transcript';
import { useStoreOf } from '../base/use-store-of';
import { Disclosure } from '../content/disclosure';
import { Markdown } from '../content/markdown';
import { TerminalOutput } from '../content/terminal-output';
import { ToolRequest } from '../content/tool-request';
import { Spinner } from '../ui/status';
import { TranscriptStore } from './transcript-store';

const toolIcons: Record<ToolKind, LucideIcon> = {
  read: FileText,
  edit: Pencil,
  delete: Trash2,
  move: ArrowLeftRight,
  search: Search,
  execute: Terminal,
  think: Brain,
  fetch: Globe,
  switch_mode: ArrowLeftRight,
  other: Wrench,
};

const taskLooks: Record<Task['kind'], { icon: LucideIcon; label: string }> = {
  compaction: { icon: FoldVertical, label: 'Context compacted' },
  subagent: { icon: Bot, label: 'Subagent' },
  plan: { icon: ListChecks, label: 'Plan' },
  message: { icon: MessageSquare, label: 'Message between agents' },
};

export function ToolRow({
  id,
  tool,
  startsOpen,
}: {
  id: string;
  tool: ToolCall;
  startsOpen: boolean;
}): ReactNode {
  const tail = useStore(useStoreOf(TranscriptStore).state, ({ activity }) => activity?.tails[id]);
  const output = tail ? `${tool.output}\n[…]\n${tail}` : tool.output;
  const wasNotRun = tool.status === 'interrupted' && tool.permission === 'waiting';
  const status =
    tool.permission === 'rejected' ? (
      <span title={tool.decision ?? undefined}>
        {tool.decision?.startsWith('Rejected') ? tool.decision : 'Rejected'}
      </span>
    ) : (
      <>
        {tool.decision && <span className="max-w-40 truncate">{tool.decision} ·</span>}
        {wasNotRun ? (
          <span>not run</span>
        ) : (
          <Progress status={tool.status} exitCode={tool.exitCode} />
        )}
      </>
    );

  return (
    <Disclosure
      id={id}
      icon={toolIcons[tool.kind]}
      summary={startsOpen ? 'Shell' : tool.title}
      status={status}
      startsOpen={startsOpen}
    >
      {!startsOpen && <ToolRequest tool={tool} />}
      {output ? (
        <TerminalOutput text={output} />
      ) : (
        tool.diffs.length === 0 && !tool.plan && <p className="text-xs text-soft">No output</p>
      )}
    </Disclosure>
  );
}

export function TaskRow({ id, task }: { id: string; task: Task }): ReactNode {
  const { icon, label } = taskLooks[task.kind];
  const summary =
    task.kind === 'compaction' && task.status !== 'completed' ? 'Compacting the context' : label;
  return (
    <Disclosure
      id={id}
      icon={icon}
      summary={task.title ? `${summary}: ${task.title}` : summary}
      startsOpen={task.kind === 'plan'}
      status={<Progress status={task.status} exitCode={null} />}
    >
      <Markdown text={task.text || 'Nothing was reported.'} />
    </Disclosure>
  );
}

function Progress({
  status,
  exitCode,
}: {
  status: ToolStatus;
  exitCode: number | null;
}): ReactNode {
  if (status === 'unknown') {
    return <span className="text-warn">outcome unknown after interruption</span>;
  }
  if (status === 'unreported') return <span>outcome unknown</span>;
  if (status === 'interrupted') return <span>interrupted</span>;
  if (exitCode !== null) {
    return <span className={exitCode ? 'text-danger' : ''}>exit code {exitCode}</span>;
  }
  if (status === 'failed') return <span className="text-danger">failed</span>;
  if (status === 'completed') return <Check role="img" aria-label="done" className="size-3.5" />;
  return <Spinner />;
}
