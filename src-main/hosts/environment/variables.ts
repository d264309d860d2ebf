export type Environment = Readonly<Record<string, string | undefined>>;

/** Returns the variables that differ in `to`. A removed variable has the value undefined. */
export function changesBetween(from: Environment, to: Environment): Environment {
  const names = Object.keys({ ...from, ...to }).filter((name) => from[name] !== to[name]);
  return Object.fromEntries(names.map((name) => [name, to[name]]));
}

export function without(
  environment: Environment,
  isUnwanted: (name: string) => boolean,
): Environment {
  return Object.fromEntries(Object.entries(environment).filter(([name]) => !isUnwanted(name)));
}
