import type { ProviderView } from '#contract/settings';

export interface Preset extends Pick<ProviderView, 'id' | 'api' | 'baseUrl'> {
  readonly name: string;
  readonly needsKey: boolean;
}

function preset(id: string, name: string, baseUrl: string, api: Preset['api'] = 'openai'): Preset {
  return { id, name, baseUrl, api, needsKey: baseUrl.startsWith('https:') };
}

export const presets: readonly Preset[] = [
  preset('openai', 'OpenAI', 'https://api.openai.com/v1', 'openai-responses'),
  preset('anthropic', 'Anthropic', 'https://api.anthropic.com/v1', 'anthropic'),
  preset('gemini', 'Gemini', 'https://generativelanguage.googleapis.com/v1beta/openai'),
  preset('deepseek', 'DeepSeek', 'https://api.deepseek.com/v1'),
  preset('openrouter', 'OpenRouter', 'https://openrouter.ai/api/v1'),
  preset('ollama', 'Ollama', 'http://127.0.0.1:11434/v1'),
  preset('lmstudio', 'LM Studio', 'http://127.0.0.1:1234/v1'),
  preset('custom', 'Another OpenAI-compatible server', ''),
  preset('custom-anthropic', 'Another Anthropic-compatible server', '', 'anthropic'),
];
