import { useId, type ComponentProps, type ReactNode } from 'react';

interface FormProps extends Omit<ComponentProps<'form'>, 'onSubmit'> {
  /** `field` returns the trimmed value of the field with that name. */
  readonly onSubmit: (field: (name: string) => string) => unknown;
}

export function Form({ onSubmit, className = 'space-y-3', ...rest }: FormProps): ReactNode {
  return (
    <form
      className={className}
      {...rest}
      onSubmit={(event) => {
        event.preventDefault();
        const values = new FormData(event.currentTarget);
        const field = (name: string): string => {
          const value = values.get(name);
          return typeof value === 'string' ? value.trim() : '';
        };
        onSubmit(field);
      }}
    />
  );
}

interface Labelled {
  readonly label: string;
  readonly hint?: string | false | null;
}

type ControlProps = Pick<ComponentProps<'input'>, 'id' | 'className' | 'aria-describedby'>;

function Field({
  label,
  hint,
  control,
}: Labelled & { control: (props: ControlProps) => ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="min-w-0 flex-1 space-y-1">
      <label htmlFor={id} className="block font-medium">
        {label}
      </label>
      {control({
        id,
        className: 'field block',
        'aria-describedby': hint ? `${id}-hint` : undefined,
      })}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-soft">
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, ...rest }: Labelled & ComponentProps<'input'>): ReactNode {
  return (
    <Field
      label={label}
      hint={hint}
      control={(own) => <input spellCheck={false} {...own} {...rest} />}
    />
  );
}

export function LinesField({
  label,
  hint,
  ...rest
}: Labelled & ComponentProps<'textarea'>): ReactNode {
  const control = (own: ControlProps): ReactNode => (
    <textarea rows={2} spellCheck={false} {...own} {...rest} />
  );
  return <Field label={label} hint={hint} control={control} />;
}

interface SelectProps extends Labelled, ComponentProps<'select'> {
  readonly choices: readonly { readonly id: string; readonly name: string }[];
}

export function SelectField({ label, hint, choices, ...rest }: SelectProps): ReactNode {
  const control = (own: ControlProps): ReactNode => (
    <select {...own} {...rest}>
      {choices.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
  return <Field label={label} hint={hint} control={control} />;
}
