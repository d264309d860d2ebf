import { createStore } from 'zustand/vanilla';
import type { Reply } from '#contract/reply';

export interface Toast {
  readonly id: number;
  readonly text: string;
  readonly action?: { readonly label: string; readonly run: () => void };
}

const shownAtOnce = 3;

export class Toasts {
  readonly state = createStore<{ readonly toasts: readonly Toast[] }>(() => ({ toasts: [] }));
  #lastId = 0;

  show(text: string, action?: Toast['action']): void {
    const toast = { id: ++this.#lastId, text, action };
    this.state.setState(({ toasts }) => ({
      toasts: [...toasts.filter((one) => one.text !== text || one.action), toast].slice(
        -shownAtOnce,
      ),
    }));
  }

  /** Returns the reply's value. On a refusal, shows the reason and returns undefined. */
  async report<Value>(request: Promise<Reply<Value>>): Promise<Value | undefined> {
    const reply = await request;
    if (reply.ok) return reply.value;
    if (reply.reason !== 'not_running') this.show(reply.message);
    return undefined;
  }

  dismiss(id: number): void {
    this.state.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));
  }
}
