import { ChevronRight, Circle, CircleCheck, CircleDot } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { PlanStep } from '#contract/transcript';

const stepLooks = {
  pending: { Icon: Circle, label: 'To do', colour: 'text-soft' },
  in_progress: { Icon: CircleDot, label: 'In progress', colour: 'text-accent' },
  completed: { Icon: CircleCheck, label: 'Done', colour: 'text-good' },
};

export function PlanSteps({
  label,
  steps,
}: {
  label: string;
  steps: readonly PlanStep[];
}): ReactNode {
  return (
    <ol aria-label={label} className="space-y-1.5 px-3 py-2.5 select-text">
      {steps.map(({ content, status }, index) => {
        const { Icon, label: state, colour } = stepLooks[status];
        return (
          <li key={index} className={`flex gap-2 ${status === 'completed' ? 'text-soft' : ''}`}>
            <Icon role="img" aria-label={state} className={`mt-0.5 ${colour}`} />
            {content}
          </li>
        );
      })}
    </ol>
  );
}

export function PinnedPlan({ steps }: { steps: readonly PlanStep[] }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const left = steps.filter(({ status }) => status !== 'completed');
  const current = left.find(({ status }) => status === 'in_progress') ?? left[0];
  if (!current) return null;
  return (
    <div className="divide-y rounded-lg border">
      {isOpen && <PlanSteps label="Steps" steps={steps} />}
      <button
        type="button"
        aria-expanded={isOpen}
        className="flex h-8 w-full items-center gap-2 rounded-lg px-3 text-left"
        onClick={() => setOpen(!isOpen)}
      >
        <CircleDot className="size-3.5 text-accent" />
        <span className="min-w-0 flex-1 truncate">{current.content}</span>
        <span className="text-xs text-soft">
          {steps.length - left.length} of {steps.length} done
        </span>
        <ChevronRight className={`size-3 text-soft ${isOpen ? 'rotate-90' : '-rotate-90'}`} />
      </button>
    </div>
  );
}
