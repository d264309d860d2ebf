import type { ListedShelf, Session } from '#contract/session';

export const shelfLabels: Record<ListedShelf, string> = {
  active: 'Active sessions',
  archived: 'Archived sessions',
  deleted: 'Recently deleted',
};

export function inShelfOrder(a: Session, b: Session): number {
  const byPin = Number(b.isPinned) - Number(a.isPinned);
  return byPin || b.updatedAt - a.updatedAt || (a.id < b.id ? 1 : -1);
}
