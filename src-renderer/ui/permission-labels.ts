import type { CommonPermissionMode } from '#contract/profile';

export const permissionLabels: Record<CommonPermissionMode, { label: string; hint: string }> = {
  'read-only': { label: 'Read only', hint: 'Reject all but reading in the workspace' },
  ask: { label: 'Ask', hint: 'Ask before anything but reading in the workspace' },
  edits: { label: 'Allow edits', hint: 'Also allow edits in the workspace' },
  allow: { label: 'Allow all', hint: 'Allow everything without asking' },
};
