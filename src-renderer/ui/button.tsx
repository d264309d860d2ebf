import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

const looks = {
  primary: 'bg-accent text-on-accent font-medium enabled:hover:opacity-90',
  danger: 'bg-danger text-page font-medium enabled:hover:opacity-90',
  plain: 'border border-edge bg-card enabled:hover:bg-well',
  quiet: 'text-soft enabled:hover:bg-hover enabled:hover:text-ink aria-expanded:bg-hover',
};

interface ButtonProps extends ComponentProps<'button'> {
  readonly look?: keyof typeof looks;
}

const base =
  'inline-flex h-7 items-center gap-1.5 rounded-md whitespace-nowrap disabled:opacity-45';

export function Button({ look = 'plain', className = '', ...rest }: ButtonProps): ReactNode {
  const spacing = look === 'quiet' ? 'px-2' : 'px-2.5 focus-visible:outline-offset-1';
  return (
    <button type="button" className={`${base} ${spacing} ${looks[look]} ${className}`} {...rest} />
  );
}

interface IconButtonProps extends ButtonProps {
  readonly icon: LucideIcon;
  readonly label: string;
}

export function IconButton(props: IconButtonProps): ReactNode {
  const { icon: Icon, label, look = 'quiet', className = '', ...rest } = props;
  const classes = `${base} w-7 shrink-0 justify-center ${looks[look]} ${className}`;
  return (
    <button type="button" aria-label={label} title={label} className={classes} {...rest}>
      <Icon />
    </button>
  );
}
