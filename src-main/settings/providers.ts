import type { Choice } from '#contract/session';
import type { ProviderView } from '#contract/settings';
import type { Environment } from '../hosts/environment/variables';
import type { KeyStore } from './key-store';
import type { SettingsFile } from './settings-file';
import type { Settings } from './settings-schema';

/** A provider with its API key. This must never leave the main process. */
export type Endpoint = Settings['providers'][string] & {
  readonly id: string;
  readonly key: string | null;
  readonly fetch: typeof fetch;
};

export class Providers {
  constructor(
    private readonly settings: SettingsFile,
    readonly keys: KeyStore,
    readonly environment: () => Promise<Environment>,
    /** Use this for every network request. */
    readonly fetch: typeof globalThis.fetch,
  ) {}

  models(): Choice[] {
    const { providers } = this.settings.current;
    const defaultModel = this.#chosenModel();
    const listed = Object.entries(providers).flatMap(([description, { models }]) =>
      models.map(({ id }) => ({ id: `${description}/${id}`, name: id, description })),
    );
    const isUnlisted = defaultModel && !listed.some(({ id }) => id === defaultModel);
    return isUnlisted ? [{ id: defaultModel, name: defaultModel }, ...listed] : listed;
  }

  defaultModel(): string | null {
    return this.#chosenModel() ?? this.models()[0]?.id ?? null;
  }

  async endpoint(id: string): Promise<Endpoint> {
    const { providers } = this.settings.current;
    const provider = Object.hasOwn(providers, id) ? providers[id] : undefined;
    if (!provider) throw new Error(`There is no provider “${id}” in the settings.`);

    const { apiKeyEnv } = provider;
    const key = this.keys.get(id) ?? (apiKeyEnv && (await this.environment())[apiKeyEnv]?.trim());
    if (apiKeyEnv && !key) {
      throw new Error(`“${id}” has no API key: ${apiKeyEnv} is not set. Enter a key in Settings.`);
    }
    return { ...provider, id, key: key || null, fetch: this.fetch };
  }

  /** Returns an empty value for each API key variable, to hide the keys from tools. */
  blankedKeyVariables(): Record<string, string> {
    const names = Object.values(this.settings.current.providers).map((one) => one.apiKeyEnv);
    return Object.fromEntries(names.flatMap((name) => (name ? [[name, '']] : [])));
  }

  views(): ProviderView[] {
    return Object.entries(this.settings.current.providers).map(([id, provider]) => {
      const { api, baseUrl, apiKeyEnv = null, models } = provider;
      return { id, api, baseUrl, apiKeyEnv, models, hasKey: this.keys.has(id) };
    });
  }

  #chosenModel(): string | undefined {
    const { providers, defaultModel = '' } = this.settings.current;
    return Object.hasOwn(providers, defaultModel.split('/')[0] ?? '') ? defaultModel : undefined;
  }
}
