// A feature is a module of functions whose first parameter is the parts that the feature needs.
// A service is such a module with that parameter filled in, so its callers never see those parts.

export type Service<Module> = {
  readonly [Name in keyof Module]: Module[Name] extends (
    parts: never,
    ...rest: infer Rest
  ) => infer Result
    ? (...rest: Rest) => Result
    : never;
};

export type LazyService<Module> = {
  readonly [Name in keyof Module]: Service<Module>[Name] extends (
    ...rest: infer Rest
  ) => infer Result
    ? (...rest: Rest) => Promise<Awaited<Result>>
    : never;
};

type Feature<Parts> = Readonly<Record<string, (parts: Parts, ...rest: never[]) => unknown>>;

export function service<Parts, Module extends Feature<Parts>>(
  module: Module,
  parts: Parts,
): Service<Module> {
  const bound = Object.entries(module).map(([name, run]) => [name, run.bind(null, parts)]);
  return Object.fromEntries(bound) as Service<Module>;
}

/** Loads the module on the first call, which keeps the feature's code out of the app's start-up. */
export function lazyService<Parts, Module extends Feature<Parts>>(
  load: () => Promise<Module>,
  parts: Parts,
): LazyService<Module> {
  return new Proxy({} as LazyService<Module>, {
    get:
      (_, name: string) =>
      async (...rest: never[]) =>
        (await load())[name]?.(parts, ...rest),
  });
}
