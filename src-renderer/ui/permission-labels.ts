import type { CommonPermissionMode } from '#contract/profile';

export const permissionLabels: Record<CommonPermissionMode, { label: string; hint: string }> = {
  'read-only': { label: 'Read only', hint: 'Reject everything except reading in the folder' },
  ask: { label: 'Ask', hint: 'Ask before anything except reading in the folder' },
  edits: {
    label: 'Allow edits',
    hint: 'Allow edits in the folder, but still ask about files that can run programs',
  },
  allow: { label: 'Allow all', hint: 'Allow everything without asking' },
};
