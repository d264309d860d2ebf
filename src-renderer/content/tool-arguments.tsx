import { Fragment, type ReactNode } from 'react';

const box = 'max-h-60 overflow-y-auto rounded-lg border bg-page px-3 py-2';

/** Shows a call's exact text. With `isJson`, an object's fields are listed by name instead. */
export function ToolArguments({ text, isJson }: { text: string; isJson: boolean }): ReactNode {
  const fields = isJson ? fieldsOf(text) : [];
  if (fields.length === 0) {
    return (
      <pre tabIndex={0} className={`verbatim ${box}`}>
        {text}
      </pre>
    );
  }
  return (
    <dl tabIndex={0} className={`grid grid-cols-[fit-content(40%)_1fr] gap-x-4 gap-y-1 ${box}`}>
      {fields.map(([name, value]) => (
        <Fragment key={name}>
          <dt className="verbatim text-soft">{name}</dt>
          <dd className="verbatim min-w-0">
            {typeof value === 'string' && value ? value : JSON.stringify(value, null, 2)}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

function fieldsOf(text: string): [string, unknown][] {
  try {
    const value: unknown = JSON.parse(text);
    return value instanceof Object && !Array.isArray(value) ? Object.entries(value) : [];
  } catch {
    // Arguments that were cut short, or that a model wrote wrongly, are shown as they are.
    return [];
  }
}
