import type { Handlers } from './router';
import type { Services } from './services';

export function asideHandlers({ asides }: Services) {
  return {
    askAside: (request, client) => asides.ask(request, client.left.signal),
    dismissAside: ({ asideId }) => asides.dismiss(asideId),
  } satisfies Partial<Handlers>;
}
