import { GitMerge, GitPullRequest, GitPullRequestClosed, GitPullRequestDraft } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { isOpenPullRequest, type PullRequest, type Standing } from '#contract/landing';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import { counted } from '#contract/amounts';
import { Button } from '../ui/button';
import { focusComposer } from '../ui/composer-focus';
import { Publisher } from './publisher';

const states = {
  open: { Icon: GitPullRequest, label: 'Open' },
  draft: { Icon: GitPullRequestDraft, label: 'Draft' },
  closed: { Icon: GitPullRequestClosed, label: 'Closed' },
  merged: { Icon: GitMerge, label: 'Merged' },
};
const decisions = {
  approved: 'Approved',
  'changes-requested': 'Changes requested',
  required: 'Review required',
};
const checkLabels = {
  passed: 'Checks passed',
  failed: 'Checks failed',
  running: 'Checks running',
  none: 'No checks',
  unknown: 'Checks not known',
};

interface PullRequestRowProps {
  readonly editor: DraftEditor;
  readonly standing: Standing;
  readonly pullRequest: PullRequest;
}

export function PullRequestRow({ editor, standing, pullRequest }: PullRequestRowProps): ReactNode {
  const { number, url, title, state, head, checks, decision, failed, threads } = pullRequest;
  const { Icon, label } = states[state];
  const problem = standing.pullRequestProblem;
  const isCurrent = head === standing.head;
  const tone =
    checks === 'failed'
      ? 'text-danger'
      : checks === 'passed' && isCurrent && !problem
        ? 'text-good'
        : '';

  return (
    <div
      role="group"
      aria-label="Pull request"
      className="space-y-1 rounded-lg border px-2.5 py-1.5 text-xs text-soft"
    >
      <p className="flex items-center gap-1.5">
        <Icon className="size-3.5" />
        <a
          href={url}
          target="_blank"
          rel="noreferrer"
          title={url}
          className="truncate font-medium text-ink hover:underline"
        >
          #{number} {title}
        </a>
        <span className="ml-auto shrink-0">
          {[label, isOpenPullRequest(pullRequest) && decision && decisions[decision]]
            .filter(Boolean)
            .join(' · ')}
        </span>
      </p>
      {isOpenPullRequest(pullRequest) && (
        <Line editor={editor} fixes={checks === 'failed' && 'checks'}>
          <span className={tone}>
            {checkLabels[checks]}
            {!isCurrent && ` for ${head.slice(0, 8)}, which is not this commit`}
          </span>
          {failed.length > 0 && `: ${failed.map(({ name }) => name).join(', ')}`}
        </Line>
      )}
      {threads.length > 0 && isOpenPullRequest(pullRequest) && (
        <Line editor={editor} fixes="comments">
          <details>
            <summary>{counted(threads.length, 'open comment')}</summary>
            <ul
              tabIndex={0}
              className="max-h-40 space-y-1.5 overflow-y-auto pt-1 whitespace-normal select-text"
            >
              {threads.map(({ path, line, comments: [first] }, index) => (
                <li key={index} className="wrap-anywhere">
                  <span className="font-mono">{line ? `${path}:${line}` : path}</span>,{' '}
                  {first?.author}: <span className="text-ink">{first?.text}</span>
                </li>
              ))}
            </ul>
          </details>
        </Line>
      )}
      {problem && <p className="text-warn">This may be out of date. {problem}</p>}
    </div>
  );
}

function Line({
  editor,
  fixes,
  children,
}: {
  editor: DraftEditor;
  fixes: 'checks' | 'comments' | false;
  children: ReactNode;
}): ReactNode {
  const publisher = useStoreOf(Publisher);
  const [isBusy, setBusy] = useState(false);
  const fix = async (what: 'checks' | 'comments'): Promise<void> => {
    setBusy(true);
    await publisher.attachToFix(editor, what);
    setBusy(false);
    focusComposer();
  };
  return (
    <div className="flex items-baseline gap-2">
      <div className="min-w-0 flex-1 truncate">{children}</div>
      {fixes && (
        <Button
          className="h-6"
          aria-description={fixes === 'checks' ? 'The failed checks' : 'The open comments'}
          disabled={isBusy}
          onClick={() => void fix(fixes)}
        >
          Fix
        </Button>
      )}
    </div>
  );
}
