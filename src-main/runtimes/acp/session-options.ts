import type * as acp from '@agentclientprotocol/sdk';
import type { Profile } from '#contract/profile';
import type { Choice } from '#contract/session';
import type { Offer } from '#contract/settings';

const aspects = ['model', 'mode', 'effort'] as const;
type Aspect = (typeof aspects)[number];

interface Option {
  /** Null for the older `models` and `modes`, which have requests of their own. */
  readonly configId: string | null;
  readonly current: string;
  readonly choices: readonly Choice[];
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

const categories: Record<Aspect, string> = {
  model: 'model',
  mode: 'mode',
  effort: 'thought_level',
};

function haveSameChoices(one: Option, other: Option): boolean {
  const ids = ({ choices }: Option): string => choices.map(({ id }) => id).join();
  return ids(one) === ids(other);
}

/** The model, mode and effort that the agent's session really has. */
export class SessionOptions {
  #options: Partial<Record<Aspect, Option>> = {};

  constructor(private readonly agentName: string) {}

  read({ configOptions, modes, models }: SessionState): void {
    if (modes) {
      const choices = modes.availableModes.map(({ id, name, description }) => ({
        id,
        name,
        description,
      }));
      this.#options.mode = { configId: null, current: modes.currentModeId, choices };
    }
    if (models) {
      const choices = models.availableModels.map(({ modelId, name }) => ({ id: modelId, name }));
      this.#options.model = { configId: null, current: models.currentModelId, choices };
    }
    if (!configOptions) return;

    for (const aspect of aspects) {
      const option = configOptions.find(
        ({ category, id }) => (category ?? id) === categories[aspect],
      );
      if (option?.type === 'select') {
        const flat = option.options.flatMap((entry) => ('group' in entry ? entry.options : entry));
        const choices = flat.map(({ value, name, description }) => ({
          id: value,
          name,
          description,
        }));
        this.#options[aspect] = { configId: option.id, current: option.currentValue, choices };
      } else if (this.#options[aspect]?.configId) {
        delete this.#options[aspect];
      }
    }
    // Pi repeats its efforts as modes, and two pickers for one setting would undo each other.
    const { mode, effort } = this.#options;
    if (mode?.configId === null && effort && haveSameChoices(mode, effort)) {
      delete this.#options.mode;
    }
  }

  note(aspect: Aspect, current: string): void {
    const option = this.#options[aspect];
    if (option) this.#options[aspect] = { ...option, current };
  }

  /** The model comes first, because it decides which efforts there are. */
  async apply(profile: Profile, request: Request): Promise<void> {
    for (const aspect of aspects) {
      const wanted = profile[aspect];
      const option = this.#options[aspect];
      if (wanted === null || !option || option.current === wanted) continue;
      if (!option.choices.some(({ id }) => id === wanted)) {
        throw new Error(
          `${this.agentName} does not offer the ${aspect} “${wanted}”. Choose another.`,
        );
      }

      const state = option.configId
        ? await request('session/set_config_option', { configId: option.configId, value: wanted })
        : await request(`session/set_${aspect}`, { [`${aspect}Id`]: wanted });
      this.note(aspect, wanted);
      this.read(state ?? {});
    }
  }

  /** Only a new session shows what the agent starts with. */
  offer(known: Offer, isNewSession: boolean): Offer {
    const offered = (aspect: Aspect): Offer[Aspect] => {
      const { choices = [], current = null } = this.#options[aspect] ?? {};
      return { choices, initial: isNewSession ? current : (known[aspect].initial ?? current) };
    };
    return { ...known, model: offered('model'), mode: offered('mode'), effort: offered('effort') };
  }
}
