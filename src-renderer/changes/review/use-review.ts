import { createContext, use, useEffect, useMemo } from 'react';
import { useStore } from 'zustand';
import type { ReviewedFile } from '#contract/review';
import { Connection } from '../../base/connection';
import { useStoreOf } from '../../base/use-store-of';
import { Attachments } from '../../composer/attachments';
import { Comments } from '../../composer/comments';
import type { DraftEditor } from '../../composer/draft-editor';
import { Panel } from '../../navigation/panel';
import { Toasts } from '../../ui/toasts';
import { Glances } from '../glances';
import { Review } from './review';
import { reviewRows, type Placed, type Row } from './review-rows';

export const ReviewContext = createContext<Review | null>(null);

export function useReview(): Review {
  const review = use(ReviewContext);
  if (!review) throw new Error('This component is outside the Changes panel.');
  return review;
}

/** A review lives only while its panel is open, so the first screen loads none of its code. */
export function useNewReview(editor: DraftEditor): Review {
  const connection = useStoreOf(Connection);
  const toasts = useStoreOf(Toasts);
  const attachments = useStoreOf(Attachments);
  const comments = useStoreOf(Comments);
  const panel = useStoreOf(Panel);
  const glances = useStoreOf(Glances);
  const review = useMemo(() => {
    const parts = { connection, toasts, attachments, comments, panel, glances };
    return new Review(parts, editor, () => !document.hidden);
  }, [connection, toasts, attachments, comments, panel, glances, editor]);
  useEffect(() => review.start(), [review]);
  return review;
}

/** Those that the filter lets through. */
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
  // As text, so that typing in a comment does not lay the list out again.
  const places = useStore(review.commenting.state, ({ all }) =>
    JSON.stringify(all.map(({ id, path, side, line, code }) => ({ id, path, side, line, code }))),
  );
  return useMemo(() => {
    const comments = JSON.parse(places) as Placed[];
    return reviewRows({ files, diffs, viewed, isUnfolded, opened, comments, isSplit });
  }, [files, diffs, viewed, isUnfolded, opened, places, isSplit]);
}
