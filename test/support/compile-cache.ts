import { packageFile } from '../../contexts/common/package-files.ts';

// Tests start many processes. From Node 22 on, these then share their compiled code.
process.env.NODE_COMPILE_CACHE ??= packageFile('node_modules/.cache/compiled');
