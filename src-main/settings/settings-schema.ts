import { permissionModes, type ResolvedProfile } from '#contract/profile';
import { z } from 'zod';

const env = z.record(z.string(), z.string());
const args = z.array(z.string());
const webAddress = z.url({ protocol: /^https?$/ });

const agent = z.strictObject({
  name: z.string().optional(),
  command: z.string().min(1).optional(),
  args: args.optional(),
  env: env.optional(),
});

const model = z.strictObject({
  id: z.string().min(1),
  contextWindow: z.int().positive().optional(),
  images: z.boolean().optional(),
});

const provider = z.strictObject({
  api: z.enum(['openai', 'anthropic']).default('openai'),
  baseUrl: webAddress,
  apiKeyEnv: z.string().optional(),
  /** Node's HTTP client gives up after five minutes of silence, whatever is set here. */
  timeoutSeconds: z.number().positive().max(300).default(120),
  models: z.array(model).default([]),
});

const mcpServer = z
  .strictObject({
    command: z.string().min(1).optional(),
    args: args.default([]),
    env: env.default({}),
    url: webAddress.optional(),
    headers: env.default({}),
  })
  .refine(({ command, url }) => !command !== !url, 'Give either a command or a url');

const project = z
  .strictObject({ checkpoints: z.boolean(), worktree: z.boolean(), setup: z.string().trim() })
  .partial();

export const settingsSchema = z.strictObject({
  defaultAgent: z.string().optional(),
  agents: z.record(z.string(), agent).default({}),
  defaultModel: z.string().optional(),
  providers: z.record(z.string(), provider).default({}),
  permissionMode: z.enum(permissionModes).default('ask'),
  mcpServers: z.record(z.string(), mcpServer).default({}),
  ssh: z.strictObject({ args: args.default([]) }).default({ args: [] }),
  projects: z.record(z.string(), project).default({}),
  editor: z.string().trim().min(1).optional(),
  sendKey: z.enum(['enter', 'mod-enter']).default('enter'),
  theme: z.enum(['system', 'light', 'dark']).default('system'),
  notifications: z.boolean().default(true),
});

export type Settings = z.infer<typeof settingsSchema>;
export type McpServer = z.infer<typeof mcpServer>;

/** The servers that a profile names, as far as the settings still have them. */
export function chosenMcpServers(
  { mcpServers }: Settings,
  profile: ResolvedProfile,
): [string, McpServer][] {
  return Object.entries(mcpServers).filter(([name]) => profile.mcpServers.includes(name));
}
