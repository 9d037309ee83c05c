// The alarms that the framework's classes set for themselves.

export const MACHINE_STEP = 'machine:step';
export const MACHINE_TIMEOUT = 'machine:timeout';
/** It never reaches `handleMessage`. */
export const ITINERARY_STEP = 'itinerary:step';
export const NOTIFIER_CHECK = 'notifier:check';

export const MACHINE_KINDS: readonly string[] = [MACHINE_STEP, MACHINE_TIMEOUT];
/** Hosts let nobody send these, or a stranger could make a timeout come early, or use up the tries of the way home. */
export const OWN_ALARMS: readonly string[] = [...MACHINE_KINDS, ITINERARY_STEP, NOTIFIER_CHECK];
