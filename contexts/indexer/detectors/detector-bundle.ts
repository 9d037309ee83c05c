import { builtFile } from '../../common/package-files.ts';

/** The build compiles `sample-aglets/change-detector.ts` into this file. */
export const DETECTOR_BUNDLE = builtFile('change-detector.bundle.json');
