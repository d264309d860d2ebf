import { createContext, use, useEffect, useMemo } from 'react';
import { useStore } from 'zustand';
import type { ReviewedFile } from '#contract/review';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import type { Commenting } from './commenting';
import { Review } from './review';
import { ReviewParts } from './review-parts';
import { reviewRows, type Placed, type Row } from './review-rows';

const typingPauseMs = 500;
let lastInputAt = -Infinity;
addEventListener('input', ({ timeStamp }) => (lastInputAt = timeStamp), true);

function isGoodTime(): boolean {
  return !document.hidden && performance.now() - lastInputAt > typingPauseMs;
}

export const ReviewContext = createContext<Review | null>(null);

export function useReview(): Review {
  const review = use(ReviewContext);
  if (!review) throw new Error('This component is outside the Changes panel.');
  return review;
}

export function useNewReview(editor: DraftEditor): Review {
  const parts = useStoreOf(ReviewParts);
  const review = useMemo(() => new Review(parts, editor, isGoodTime), [parts, editor]);
  useEffect(() => review.start(), [review]);
  return review;
}

export function useShownFiles(): readonly ReviewedFile[] {
  const review = useReview();
  const files = useStore(review.listings.state, (state) => state.files);
  const filter = useStore(review.state, (state) => state.filter);
  return useMemo(() => {
    const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
    return files.filter(({ path }) => words.every((word) => path.toLowerCase().includes(word)));
  }, [files, filter]);
}

export function useRows(isSplit: boolean): readonly Row[] {
  const review = useReview();
  const files = useShownFiles();
  const diffs = useStore(review.diffs.state);
  const viewed = useStore(review.state, (state) => state.viewed);
  const isUnfolded = useStore(review.state, (state) => state.isUnfolded);
  const opened = useStore(review.state, (state) => state.opened);
  const comments = usePlaces(review.commenting);
  return useMemo(
    () => reviewRows({ files, diffs, viewed, isUnfolded, opened, comments, isSplit }),
    [files, diffs, viewed, isUnfolded, opened, comments, isSplit],
  );
}

/** Where the comments are, sent or not. The result stays the same object while a comment's text is typed. */
export function usePlaces(commenting: Commenting): readonly Placed[] {
  const places = useStore(commenting.state, ({ all, sent }) => {
    const others = sent?.filter(({ id }) => !all.some((unsent) => unsent.id === id)) ?? [];
    const comments = [...others.map((comment) => ({ ...comment, isSent: true })), ...all];
    return JSON.stringify(comments.map((comment) => ({ ...comment, text: '', isOpen: false })));
  });
  return useMemo(() => JSON.parse(places) as Placed[], [places]);
}
