import { createStore } from 'zustand/vanilla';
import type { AppEvent } from '#contract/events';
import type { Device, PreviewState } from '#contract/preview';
import type { Payload } from '#contract/requests';
import type { KeyPress } from '#contract/shortcuts';
import type { Connection } from '../base/connection';
import type { Attachments } from '../composer/attachments';
import type { Editors } from '../composer/editors';
import type { Navigation } from '../navigation/navigation';
import type { Panel } from '../navigation/panel';
import type { Toasts } from '../ui/toasts';

interface PreviewParts {
  readonly connection: Connection;
  readonly toasts: Toasts;
  readonly navigation: Navigation;
  readonly panel: Panel;
  readonly editors: Editors;
  readonly attachments: Attachments;
}

interface State {
  /** Null while the Preview tab is closed, and until main has answered. */
  readonly page: PreviewState | null;
  readonly device: Device;
  readonly isPicking: boolean;
  /** The last shortcut that was pressed in the previewed page. The tab replays it in Holdfast's own page. */
  readonly shortcut: KeyPress | null;
}

/** The preview of the folder on screen. Main owns the page, and this store asks for changes to it. */
export class Preview {
  readonly state = createStore<State>(() => ({
    page: null,
    device: 'full',
    isPicking: false,
    shortcut: null,
  }));

  constructor(private readonly parts: PreviewParts) {}

  get #draftId(): string {
    return this.parts.navigation.draft?.id ?? '';
  }

  receive(event: Extract<AppEvent, { type: 'preview' | 'preview-key' }>): void {
    this.state.setState(
      event.type === 'preview' ? { page: event.state } : { shortcut: event.press },
    );
  }

  /** Call this when the tab mounts, and call the returned function when it unmounts. */
  open(draftId: string): () => void {
    const { connection, toasts } = this.parts;
    this.state.setState({ page: null });
    void toasts.report(connection.once('openPreview', { draftId }));
    return () => void connection.once('leavePreview', {});
  }

  place(placement: Payload<'placePreview'>['placement']): void {
    void this.parts.connection.once('placePreview', { placement });
  }

  async takeStill(): Promise<string | null> {
    const reply = await this.parts.connection.once('takePreviewStill', {});
    return reply.ok ? reply.value : null;
  }

  /** Returns false if the address was refused. */
  async goTo(address: string): Promise<boolean> {
    const { connection, toasts } = this.parts;
    const request = { draftId: this.#draftId, address };
    return (await toasts.report(connection.once('goToAddress', request))) !== undefined;
  }

  /** Follows a link. A remote server is only reachable through its preview, even for the system's browser. */
  async follow(address: string, inBrowser = false): Promise<void> {
    const draftId = this.#draftId;
    const going = this.goTo(address);
    this.parts.panel.change({ isOpen: true, tab: 'preview' });
    if ((await going) && inBrowser) await this.control('browser', draftId);
  }

  /** Shows a port. If the folder's preview is already on that port, it stays on its page. */
  async showPort(port: number): Promise<void> {
    const { connection, toasts, panel } = this.parts;
    const showing = connection.once('goToPort', { draftId: this.#draftId, port });
    panel.change({ isOpen: true, tab: 'preview' });
    await toasts.report(showing);
  }

  async control(
    action: Payload<'controlPreview'>['action'],
    draftId = this.#draftId,
  ): Promise<void> {
    const { connection, toasts } = this.parts;
    await toasts.report(connection.once('controlPreview', { draftId, action }));
  }

  /** Attaches to the draft that was on screen at the start. Returns true if anything was attached. */
  async attach(what: Payload<'collectFromPreview'>['what']): Promise<boolean> {
    const { connection, toasts, editors, attachments, panel } = this.parts;
    const draftId = this.#draftId;
    if (what === 'element') this.state.setState({ isPicking: true });
    const files = await toasts.report(connection.once('collectFromPreview', { draftId, what }));
    if (what === 'element') this.state.setState({ isPicking: false });

    const editor = editors.find(draftId);
    if (!editor || !files?.length) return false;
    attachments.addFiles(
      editor,
      files.map(({ name, bytes }) => new File([bytes], name)),
    );
    panel.unmaximize();
    return true;
  }

  async findTurnPorts(): Promise<readonly number[]> {
    const reply = await this.parts.connection.once('findTurnPorts', { draftId: this.#draftId });
    return reply.ok ? reply.value : [];
  }
}
