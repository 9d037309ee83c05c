// npm run reference
import fs from 'node:fs';
import { packageFile } from '../../../contexts/common/package-files.ts';
import { REFERENCE } from './pages.ts';

for (const { file, text } of REFERENCE) fs.writeFileSync(packageFile(file), await text());
