/** Main numbers each snapshot as it reads it, so that the page can ignore one that arrives late. */
export interface Stamped {
  readonly stamp: number;
}

export function newer<View extends Stamped>(known: View | null | undefined, next: View): View {
  return known && known.stamp > next.stamp ? known : next;
}
