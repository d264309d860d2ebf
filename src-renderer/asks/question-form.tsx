import type { ReactNode, SubmitEvent } from 'react';
import type { Answer, Field, FieldValue, QuestionAsk } from '#contract/session';
import { Button } from '../ui/button';

interface QuestionFormProps {
  readonly question: QuestionAsk;
  readonly onAnswer: (answer: Answer) => void;
}

export function QuestionForm({
  question: { fields, url },
  onAnswer,
}: QuestionFormProps): ReactNode {
  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const values = fields.flatMap((field) => {
      const value = valueOf(
        field,
        form.getAll(field.id).filter((given) => typeof given === 'string'),
      );
      return value === null ? [] : [[field.id, value] as const];
    });
    onAnswer({ kind: 'values', values: Object.fromEntries(values) });
  }

  return (
    <form className="flex min-h-0 flex-col gap-3" onSubmit={submit}>
      <div className="min-h-0 space-y-3 overflow-y-auto p-px empty:hidden">
        {url && (
          <a
            href={/^https?:/i.test(url) ? url : undefined}
            target="_blank"
            rel="noreferrer"
            className="verbatim text-accent underline"
          >
            {url}
          </a>
        )}
        {fields.map((field) => (
          <FieldView key={field.id} field={field} />
        ))}
      </div>
      <div className="flex gap-2">
        <Button type="submit" look="primary">
          {url ? 'Done' : 'Answer'}
        </Button>
        <Button onClick={() => onAnswer({ kind: 'declined' })}>Decline</Button>
      </div>
    </form>
  );
}

function FieldView({ field }: { field: Field }): ReactNode {
  const { id, name, description, type, required, choices, initial } = field;
  const hint = description && <span className="block text-xs text-soft">{description}</span>;

  if (type === 'one' || type === 'many') {
    return (
      <fieldset className="space-y-1">
        <legend>
          {name} {hint}
        </legend>
        {choices.map((choice) => (
          <label key={choice.id} className="flex items-baseline gap-2 py-0.5">
            <input
              type={type === 'one' ? 'radio' : 'checkbox'}
              name={id}
              value={choice.id}
              required={required && type === 'one'}
              defaultChecked={[initial].flat().includes(choice.id)}
              className="translate-y-0.5"
            />
            {choice.name} <span className="text-xs text-soft">{choice.description}</span>
          </label>
        ))}
      </fieldset>
    );
  }
  if (type === 'boolean') {
    return (
      <label className="flex items-baseline gap-2">
        <input
          type="checkbox"
          name={id}
          defaultChecked={initial === true}
          className="translate-y-0.5"
        />
        <span>
          {name} {hint}
        </span>
      </label>
    );
  }
  return (
    <label className="block">
      {name} {hint}
      <input
        name={id}
        type={type === 'text' ? 'text' : 'number'}
        step={type === 'number' ? 'any' : undefined}
        required={required}
        defaultValue={String(initial ?? '')}
        className="field mt-1"
      />
    </label>
  );
}

function valueOf({ type }: Field, given: string[]): FieldValue | null {
  if (type === 'boolean') return given.length > 0;
  if (type === 'many') return given;
  const [text] = given;
  if (!text) return null;
  return type === 'number' || type === 'integer' ? Number(text) : text;
}
