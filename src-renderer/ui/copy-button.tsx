import { Check, Copy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { IconButton } from './button';

const confirmationMs = 1500;

interface CopyButtonProps {
  /** Pass a function if the text is expensive to compute. */
  readonly text: string | (() => string);
  readonly label: string;
  readonly className?: string;
}

export function CopyButton(props: CopyButtonProps): ReactNode {
  const [isCopied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(typeof props.text === 'string' ? props.text : props.text());
    setCopied(true);
    setTimeout(() => setCopied(false), confirmationMs);
  };
  return (
    <IconButton
      icon={isCopied ? Check : Copy}
      label={props.label}
      className={props.className}
      onClick={() => void copy()}
    />
  );
}
