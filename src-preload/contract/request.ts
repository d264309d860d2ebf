import { z } from 'zod';

/** Declares a request of the bridge: its payload's schema and its result's type. */
export function request<Shape extends z.ZodRawShape>(shape: Shape) {
  return {
    returns: <Result = null>(): { payload: z.ZodObject<Shape>; result?: Result } => ({
      payload: z.object(shape),
    }),
  };
}
