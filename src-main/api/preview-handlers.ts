import type { Handlers } from './router';
import type { Services } from './services';

export function previewHandlers({ previews, turnPorts }: Services) {
  return {
    openPreview: async ({ draftId }, client) => (await previews.get()).open(draftId, client),
    leavePreview: async (_, client) => (await previews.get()).leave(client),
    placePreview: async ({ placement }, client) => (await previews.get()).place(client, placement),
    takePreviewStill: async (_, client) => (await previews.get()).takeStill(client),
    goToAddress: async (request) => (await previews.get()).goTo(request),
    goToPort: async (request) => (await previews.get()).goToPort(request),
    controlPreview: async (request, client) => (await previews.get()).control(request, client),
    collectFromPreview: async (request) => (await previews.get()).collect(request),
    findTurnPorts: ({ draftId }) => turnPorts.findTurnPorts(draftId),
  } satisfies Partial<Handlers>;
}
