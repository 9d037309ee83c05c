export const CHANGE_KINDS = ['added', 'modified', 'removed'] as const;
