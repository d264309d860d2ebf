import {
  Activity,
  ArrowLeftRight,
  Bot,
  Brain,
  FileText,
  FoldVertical,
  GitCommitHorizontal,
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
import { use, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { withoutColors } from '#contract/output-screen';
import {
  changingKinds,
  isOpen,
  type Task,
  type ToolCall,
  type ToolKind,
  type ToolStatus,
} from '#contract/transcript';
import { useStoreOf } from '../base/use-store-of';
import { Disclosure } from '../content/disclosure';
import { FileExcerpt } from '../content/file-excerpt';
import { Markdown } from '../content/markdown/markdown';
import { ShownFolderContext } from '../content/shown-folder';
import { TerminalOutput } from '../content/terminal-output';
import { ToolRequest } from '../content/tool-request';
import { useLaidOut } from '../content/use-laid-out';
import { Spinner } from '../ui/status';
import { Elapsed } from '../ui/time';
import { fileReadBy, outputForPeople, subjectOf } from './tool-words';
import { TranscriptStore } from './transcript-store';

const lastLines = 4;
const lastCharacters = 4000;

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
  background: { icon: Activity, label: 'Background command' },
  message: { icon: MessageSquare, label: 'Message between agents' },
};

export function ToolRow({
  id,
  tool,
  at,
  startsOpen,
}: {
  id: string;
  tool: ToolCall;
  at: number | null;
  startsOpen: boolean;
}): ReactNode {
  const tail = useStore(useStoreOf(TranscriptStore).state, ({ activity }) => activity?.tails[id]);
  const folder = use(ShownFolderContext).path;
  const output = outputForPeople(tool);
  const isRunning = tool.kind === 'execute' && isOpen(tool.status) && tool.permission !== 'waiting';
  const hasFailed = tool.status === 'failed' && tool.permission !== 'rejected';
  const changesFiles = changingKinds.includes(tool.kind);
  const wasNotRun =
    (tool.status === 'interrupted' || tool.status === 'stopped') && tool.permission === 'waiting';
  // An approval is routine, so it is shown only inside the row. The answer to a plan is not,
  // because it also chooses a mode.
  const isApproved = tool.permission === 'granted' && tool.kind !== 'switch_mode';
  const readFile = !tail && output ? fileReadBy(tool) : undefined;
  const hasProgress = tool.status !== 'completed' || tool.exitCode !== null;
  const status =
    tool.permission === 'rejected' ? (
      <span title={tool.decision ?? undefined}>
        {tool.decision?.startsWith('Rejected') ? tool.decision : 'Rejected'}
      </span>
    ) : (
      <>
        {tool.decision && !isApproved && (
          <span className="max-w-40 truncate">
            {tool.decision}
            {hasProgress && ' ·'}
          </span>
        )}
        {isRunning && at && <Elapsed since={at} />}
        {wasNotRun ? (
          <span>not run</span>
        ) : (
          <Progress
            status={tool.status}
            exitCode={tool.isGitAction && !hasFailed ? null : tool.exitCode}
          />
        )}
      </>
    );

  return (
    <Disclosure
      id={id}
      icon={tool.isGitAction ? GitCommitHorizontal : toolIcons[tool.kind]}
      summary={startsOpen ? 'Shell' : tool.isGitAction ? tool.title : subjectOf(tool, folder)}
      tone={hasFailed ? 'text-danger' : changesFiles || tool.isGitAction ? 'text-ink' : undefined}
      whileClosed={isRunning && output && <LastLines text={tail ?? output} />}
      status={status}
      startsOpen={startsOpen || (tool.isGitAction && hasFailed)}
    >
      {!startsOpen && !readFile && <ToolRequest tool={tool} />}
      {readFile ? (
        <FileExcerpt path={readFile} output={output} />
      ) : output || tail ? (
        <TerminalOutput text={output} tail={tail} />
      ) : (
        tool.diffs.length === 0 && !tool.plan && <p className="text-xs text-soft">No output</p>
      )}
      {isApproved && tool.decision && (
        <p className="text-xs text-soft">You answered “{tool.decision}”.</p>
      )}
    </Disclosure>
  );
}

function LastLines({ text }: { text: string }): ReactNode {
  const end = useLaidOut(text).slice(-lastCharacters);
  const lines = withoutColors(end).split('\n').slice(-lastLines);
  return (
    <pre className="overflow-hidden pb-1 pl-5.5 font-mono text-xs text-soft">
      {lines.join('\n')}
    </pre>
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
      {task.kind === 'background' ? (
        <TerminalOutput text={task.text || 'It printed nothing.'} />
      ) : (
        <Markdown text={task.text || 'Nothing was reported.'} />
      )}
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
  if (status === 'stopped') return <span>stopped</span>;
  if (exitCode !== null) {
    return <span className={exitCode ? 'text-danger' : ''}>exit code {exitCode}</span>;
  }
  if (status === 'failed') return <span className="text-danger">failed</span>;
  if (status === 'completed') return <span role="img" aria-label="done" className="size-3.5" />;
  return <Spinner />;
}
