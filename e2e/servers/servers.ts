// Real Ollama and llama.cpp from conda-forge, each on loopback with a scratch home.
import { execFileSync, spawn } from 'node:child_process';
import { condaFile } from '../../build/conda.mjs';
import { expect } from '../support/app';
import { freePort } from '../../testing/ssh-server';
import { tinyModel } from './tiny-model';

export const contextSize = 8192;

const installed = (name, command) => condaFile(`${name}=*=cpu*`, `bin/${command}`);

/** The scratch folder's removal ends the process. */
async function serve(scratch, program, args, env, readyAt) {
  spawn(program, args, { env: { ...scratch.environment, ...env }, stdio: 'ignore' });
  await expect
    .poll(() =>
      fetch(readyAt).then(
        ({ ok }) => ok,
        () => false,
      ),
    )
    .toBe(true);
}

/** Each starts its server with a model that was trained for 131,072 tokens, and returns its address and that model. */
export const servers = {
  async Ollama(scratch, model) {
    const program = installed('ollama', 'ollama');
    const host = `127.0.0.1:${await freePort()}`;
    const env = {
      OLLAMA_HOST: host,
      OLLAMA_NO_CLOUD: '1',
      OLLAMA_CONTEXT_LENGTH: String(contextSize),
    };
    await serve(scratch, program, ['serve'], env, `http://${host}`);
    const template =
      '{{ .Tools }}{{ range .Messages }}{{ .Content }}{{ range .ToolCalls }}{{ .Function.Name }}{{ end }}{{ end }}';
    const recipe = `FROM ${scratch.write('tiny.gguf', tinyModel(model))}\nTEMPLATE """${template}"""`;
    execFileSync(program, ['create', 'tiny', '-f', scratch.write('Modelfile', recipe)], {
      env: { ...scratch.environment, ...env },
      stdio: 'ignore',
    });
    return { baseUrl: `http://${host}/v1`, id: 'tiny:latest' };
  },

  async 'llama.cpp'(scratch, model) {
    const port = await freePort();
    const file = scratch.write('tiny.gguf', tinyModel(model));
    const args = [
      '-m',
      file,
      '--alias',
      'tiny',
      '--port',
      `${port}`,
      '-c',
      `${contextSize}`,
      '--offline',
    ];
    await serve(
      scratch,
      installed('llama.cpp', 'llama-server'),
      args,
      {},
      `http://127.0.0.1:${port}/health`,
    );
    return { baseUrl: `http://127.0.0.1:${port}/v1`, id: 'tiny' };
  },
};
