import { Component, type ReactNode } from 'react';
import { messageOf } from '#contract/reply';
import { Callout } from './callout';

interface Props {
  /** Completes "… could not be shown". */
  readonly what: string;
  readonly children: ReactNode;
}

/** Keeps a part that fails to render from taking the Composer down with it. */
export class ErrorBoundary extends Component<Props, { problem: string | null }> {
  override state: { problem: string | null } = { problem: null };

  static getDerivedStateFromError(error: unknown): { problem: string } {
    return { problem: messageOf(error) };
  }

  override render(): ReactNode {
    const { problem } = this.state;
    if (problem === null) return this.props.children;
    return (
      <Callout tone="warning">{`${this.props.what} could not be shown, but it is stored. ${problem}`}</Callout>
    );
  }
}
