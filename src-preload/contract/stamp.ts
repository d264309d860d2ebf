/** A view that main has numbered in the order of reading, so that an older one can be ignored. */
export interface Stamped {
  readonly stamp: number;
}

export function newer<View extends Stamped>(known: View | null | undefined, next: View): View {
  return known && known.stamp > next.stamp ? known : next;
}
