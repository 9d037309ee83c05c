import fs from 'node:fs';
import { packageFile } from '../../common/package-files.ts';

const LANGUAGE = { target: 'es2022', module: 'nodenext', strict: true, noEmit: true };
const TOOLS = ['@types/chai', '@types/mocha', '@types/node', 'chai', 'mocha', 'tsx', 'typescript'];

/** The text of every file in a new project, by its path there. */
export function projectFiles(name: string): Record<string, string> {
  return {
    [`${name}.ts`]: fromTemplate('new-aglet.ts', name),
    [`test/${name}.test.ts`]: fromTemplate('new-aglet.test.ts', name),
    'package.json': json(manifest(name)),
    // Aglets and their tests live in different worlds: only the tests have Node.
    'tsconfig.json': json({
      compilerOptions: { ...LANGUAGE, allowImportingTsExtensions: true, lib: [], types: ['aglets/globals'] },
      exclude: ['test', 'node_modules'],
    }),
    'test/tsconfig.json': json({
      extends: '../tsconfig.json',
      compilerOptions: { lib: ['es2025', 'esnext.disposable'], types: ['node', 'mocha'] },
      exclude: [],
    }),
    '.mocharc.json': json({ import: 'tsx', spec: 'test/**/*.test.ts', timeout: 60_000, slow: 5000 }),
    '.npmrc':
      '# Link to the installation of aglets that package.json names, rather than copy it.\ninstall-links=false\n',
    '.gitignore': 'node_modules/\n.aglets/\n',
  };
}

function manifest(name: string): object {
  const ours = JSON.parse(fs.readFileSync(packageFile('package.json'), 'utf8')).devDependencies;
  return {
    name,
    private: true,
    type: 'module',
    scripts: {
      start: `aglets run ${name}.ts --hosts 3`,
      test: 'tsc && tsc -p test && mocha',
    },
    // By its path: the package of this name in a registry may be anyone's.
    dependencies: { aglets: `file:${packageFile('.')}` },
    devDependencies: Object.fromEntries(TOOLS.map((tool) => [tool, ours[tool]])),
  };
}

function fromTemplate(file: string, name: string): string {
  const text = fs.readFileSync(packageFile(`contexts/tools/scaffold/template/${file}`), 'utf8');
  return text.replace(/NewAglet|new-aglet/g, (found) => (found === 'NewAglet' ? classNameOf(name) : name));
}

/** `price-finder` gives `PriceFinder`, and a name that the template has another use for gets a prefix. */
function classNameOf(name: string): string {
  const className = name.replace(/(?:^|[-_])(.)/g, (_, letter: string) => letter.toUpperCase());
  return ['State', 'Event', 'MachineAglet', 'MachineDefinition'].includes(className) ? `My${className}` : className;
}

function json(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
