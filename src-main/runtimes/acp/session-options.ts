import type * as acp from '@agentclientprotocol/sdk';
import {
  choiceIn,
  isMainOption,
  mainOptions,
  type MainOption,
  type Profile,
} from '#contract/profile';
import type { Choice } from '#contract/session';
import type { Offer, OfferedChoices, OfferedOption } from '#contract/settings';
import type { AgentDefinition } from '../../agents/agent-definitions';

interface Option extends Omit<OfferedOption, 'initial'> {
  /** Null for ACP's older `models` and `modes` fields, which are set through their own requests. */
  readonly configId: string | null;
  readonly current: string;
}

export interface SessionState {
  readonly configOptions?: readonly acp.SessionConfigOption[] | null;
  readonly modes?: acp.SessionModeState | null;
  readonly models?: {
    readonly currentModelId: string;
    readonly availableModels: readonly { modelId: string; name: string }[];
  } | null;
}

type Request = (method: string, parameters: object) => Promise<SessionState | null>;

const categories: Record<MainOption, string> = {
  model: 'model',
  mode: 'mode',
  effort: 'thought_level',
};

const switchChoices = [
  { id: 'true', name: 'On' },
  { id: 'false', name: 'Off' },
];

/** The current options of an agent's session, keyed as they are in a profile. */
export class SessionOptions {
  readonly #options = new Map<string, Option>();
  #applying = 0;

  /** `onMove` is called when the agent changes an option by itself. */
  constructor(
    private readonly agent: AgentDefinition,
    private readonly onMove?: (key: string, now: string) => void,
  ) {}

  get mode(): string | null {
    return this.#options.get('mode')?.current ?? null;
  }

  offers(key: string, value: string | null): boolean {
    return this.#options.get(key)?.choices.some(({ id }) => id === value) ?? false;
  }

  read({ configOptions, modes, models }: SessionState): void {
    if (modes) {
      const choices = modes.availableModes.map(({ id, name, description }) => ({
        id,
        name,
        description,
      }));
      this.#put(olderOption('mode', modes.currentModeId, choices));
    }
    if (models) {
      const choices = models.availableModels.map(({ modelId, name }) => ({ id: modelId, name }));
      this.#put(olderOption('model', models.currentModelId, choices));
    }
    if (!configOptions) return;

    const listed = configOptions.flatMap((option) => optionOf(option, configOptions) ?? []);
    for (const { id, configId } of this.#options.values()) {
      if (configId && !listed.some((option) => option.id === id)) this.#options.delete(id);
    }
    for (const option of listed) this.#put(option);

    const [mode, effort] = [this.#options.get('mode'), this.#options.get('effort')];
    const mayRepeat = this.agent.known?.quirks.repeatsEffortsAsModes;
    if (mayRepeat && mode?.configId === null && effort && haveSameChoices(mode, effort)) {
      this.#options.delete('mode');
    }
  }

  note(key: string, current: string): void {
    const option = this.#options.get(key);
    if (option) this.#put({ ...option, current });
  }

  async apply(profile: Profile, request: Request): Promise<void> {
    for (const key of [...mainOptions, ...Object.keys(profile.options ?? {})]) {
      await this.set(key, choiceIn(profile, key), request);
    }
  }

  async set(key: string, wanted: string | null, request: Request): Promise<void> {
    const option = this.#options.get(key);
    if (wanted === null || !option || option.current === wanted) return;
    if (!this.offers(key, wanted)) {
      const what = isMainOption(key) ? key : option.name;
      throw new Error(`${this.agent.name} does not offer the ${what} “${wanted}”. Choose another.`);
    }

    const { configId, isSwitch } = option;
    const value = isSwitch ? { type: 'boolean', value: wanted === 'true' } : { value: wanted };
    this.#applying++;
    try {
      const state = configId
        ? await request('session/set_config_option', { configId, ...value })
        : await request(`session/set_${key}`, { [`${key}Id`]: wanted });
      this.note(key, wanted);
      this.read(state ?? {});
    } finally {
      this.#applying--;
    }
  }

  /** Builds the pickers' choices. Only a new session shows the defaults, so otherwise they are kept. */
  offer(known: Offer, isNewSession: boolean): Offer {
    const initial = (key: string, before: OfferedChoices | undefined): string | null =>
      (isNewSession ? null : before?.initial) ?? this.#options.get(key)?.current ?? null;
    const main = (key: MainOption): OfferedChoices => ({
      choices: this.#options.get(key)?.choices ?? [],
      initial: initial(key, known[key]),
    });
    const options = [...this.#options.values()]
      .filter(({ id }) => !isMainOption(id))
      .map(({ id, name, description, choices, isSwitch }) => {
        const before = known.options?.find((option) => option.id === id);
        return { id, name, description, choices, isSwitch, initial: initial(id, before) };
      });
    return { ...known, model: main('model'), mode: main('mode'), effort: main('effort'), options };
  }

  #put(option: Option): void {
    const { id, current } = option;
    const before = this.#options.get(id)?.current ?? current;
    this.#options.set(id, option);
    // Ignore changes while Holdfast is setting an option: agents echo that change, and may adjust other
    // options too.
    if (before !== current && !this.#applying && this.offers(id, current)) {
      this.onMove?.(id, current);
    }
  }
}

function olderOption(id: MainOption, current: string, choices: readonly Choice[]): Option {
  return { id, name: id, configId: null, current, choices, isSwitch: false };
}

/**
 * Converts an ACP config option. The first option in the model, mode or effort category becomes that main
 * option. Returns null for a type that has no picker.
 */
function optionOf(
  option: acp.SessionConfigOption,
  all: readonly acp.SessionConfigOption[],
): Option | null {
  const main = mainOptions.find(
    (key) => all.find(({ category, id }) => (category ?? id) === categories[key]) === option,
  );
  const { id: configId, name, description } = option;
  const shared = {
    id: main ?? configId,
    configId,
    name,
    description,
    current: String(option.currentValue),
  };
  if (option.type === 'boolean') return { ...shared, choices: switchChoices, isSwitch: true };
  if (option.type !== 'select') return null;

  const choices = option.options
    .flatMap((entry) => ('group' in entry ? entry.options : entry))
    .map((choice) => ({ id: choice.value, name: choice.name, description: choice.description }));
  return { ...shared, choices, isSwitch: false };
}

function haveSameChoices(one: Option, other: Option): boolean {
  const ids = ({ choices }: Option): string => choices.map(({ id }) => id).join();
  return ids(one) === ids(other);
}
