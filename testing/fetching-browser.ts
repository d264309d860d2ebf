import http from 'node:http';

/** Stands in for Chromium in process. Its views really request their addresses, and draw nothing. */
export class FetchingBrowser {
  readonly views = [];
  readonly cleared: string[] = [];

  get loaded() {
    return this.views.filter(({ isClosed }) => !isClosed);
  }

  createView(folderId, listener) {
    const view = {
      folderId,
      listener,
      url: null,
      body: null,
      isClosed: false,
      shownIn: null,
      inspector: { send: async () => ({}) },
      progress: { isLoading: false, canGoBack: false, canGoForward: false },
      place: (at) => (view.shownIn = at?.clientId ?? null),
      close: () => (view.isClosed = true),
      load(url) {
        const request = http.get(url, { agent: false }, async (response) => {
          Object.assign(view, { url, body: String(Buffer.concat(await response.toArray())) });
          if (!view.isClosed) listener.onNavigated(url, true);
        });
        request.on('error', ({ code }) => {
          const error = code === 'ECONNREFUSED' ? 'ERR_CONNECTION_REFUSED' : 'ERR_EMPTY_RESPONSE';
          if (!view.isClosed) listener.onLoadFailed(url, error);
        });
      },
    };
    this.views.push(view);
    return view;
  }

  watchClient() {}
  async clear(folderId) {
    this.cleared.push(folderId);
  }
  async flush() {}
}
