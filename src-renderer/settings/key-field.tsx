import type { ReactNode } from 'react';
import { TextField } from '../ui/form';

interface KeyFieldProps {
  readonly hasKeyStore: boolean;
  readonly isRequired: boolean;
  readonly placeholder?: string;
}

export function KeyField({ hasKeyStore, isRequired, placeholder }: KeyFieldProps): ReactNode {
  const hint = hasKeyStore
    ? 'It is encrypted with your system’s key store.'
    : 'This system has no key store, so a key lasts only until Holdfast quits. To keep one, name a variable that holds it as apiKeyEnv in settings.json.';
  return (
    <TextField
      label="API key"
      name="key"
      type="password"
      required={isRequired}
      placeholder={placeholder}
      hint={hint}
    />
  );
}
