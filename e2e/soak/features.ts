import type { Random } from '../../testing/random';
import type { Scratch } from '../../testing/scratch';
import type { Agents } from './agents';
import { Asides } from './asides';
import { Checks } from './checks';
import { Editor } from './editor';
import { Landings } from './landings';
import { Previews } from './previews';
import type { Repository } from './repository';
import { Terminals } from './terminals';
import { TimedMessages } from './timed-messages';
import { WakeUps } from './wake-ups';
import type { Acknowledgements } from './witness';

interface Setting {
  readonly scratch: Scratch;
  readonly random: Random;
  readonly agents: Agents;
  readonly repository: Repository;
  readonly acknowledgements: Acknowledgements;
  readonly previewPort: number;
}

/** Each feature has actions for the user, a `check` for the judge, and `counts` for the report. */
export function createFeatures(setting: Setting) {
  const { scratch, random, agents, repository, acknowledgements, previewPort } = setting;
  return {
    editor: new Editor(random, repository, acknowledgements),
    terminals: new Terminals(scratch, acknowledgements),
    timedMessages: new TimedMessages(random, agents, acknowledgements),
    wakeUps: new WakeUps(scratch.agent),
    checks: new Checks(scratch),
    landings: new Landings(scratch, random),
    previews: new Previews(previewPort, scratch.project, acknowledgements),
    asides: new Asides(scratch.agent, agents.heardAside),
  };
}

export type Features = ReturnType<typeof createFeatures>;
