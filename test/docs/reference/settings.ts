import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { packageFile } from '../../../contexts/common/package-files.ts';
import { DEFAULT_POLICY } from '../../../contexts/runtime/services/policy/effective.ts';
import { POLICY_FLAGS, wordFor } from '../../../contexts/tools/cli/policy-flags.ts';
import { FLAGS, FOLDER_FLAGS } from '../../../contexts/tools/cli/serving/server-flags.ts';
import { serverOptionsOf, settingsSchema } from '../../../contexts/tools/config/settings.ts';
import { code, fromHelp, inUnits, table } from './markdown.ts';

type JsonSchema = z.core.JSONSchema.JSONSchema;

const schema = settingsSchema('/');
const defaults = schema.parse({});

export const settingsPage = (): string => `# Settings

\`aglets serve\` and \`aglets indexer\` read their settings from \`aglets.yaml\` in the data folder, or from the file that
\`--config\` names. Every setting may be left out, and a flag wins over the file. A time is \`500ms\`, \`90s\`, \`5m\`, \`2h\`, \`7d\`
or plain milliseconds. A size is \`64KB\`, \`256MB\`, \`2GB\` or plain bytes.

## The server

\`aglets reload\` puts a setting in force if it has a yes under Reload. The others need a restart.

${table(['Setting', 'Flag', 'Default', 'Reload', 'Meaning'], serverRows())}

## Policy

These say what one owner's aglets may do here. They stand under \`policy.defaults\` for all visitors, or under
\`policy.owners.KEY\` for one owner. The flags are those of \`aglets trust\`.

${table(['Setting', 'Flag', 'Default', 'Meaning'], policyRows())}`;

function serverRows(): string[][] {
  const reloaded = reloadedOptions();
  const options = serverOptionsOf(schema.shape as never, 'aglets.yaml');
  const all = settingsIn(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }), '');
  return all.map(([name, { description, type, default: ownDefault }]) => {
    const flag = [...FLAGS, ...FOLDER_FLAGS].find(({ setting }) => setting === name);
    const meaning = description ?? flag?.help;
    if (!meaning) throw new Error(`The setting ${name} has no flag, so its schema must describe it.`);
    const [top = ''] = name.split(/[.[]/);
    const [, words, stated] = /^(.*?)(?: \(default: (.*?)\))?$/.exec(meaning) ?? [];
    const value = defaultOf(name, ownDefault);
    return [
      code(name),
      flag ? code(flag.usage.split(' ')[0]) + (flag.only ? ` (${flag.only})` : '') : '',
      stated?.includes(' ') || !value ? (stated ?? '') : code(value),
      // What is no option of the server belongs to its process, which reads it anew.
      reloaded.includes(top) || !(top in options) ? 'yes' : '',
      fromHelp(words) + (type === 'array' && flag ? '. In the file, a list of these' : ''),
    ];
  });
}

/** A section is not a setting, but a list is, and so are its items' keys. The policy has a table of its own. */
function settingsIn({ properties = {} }: JsonSchema, prefix: string): [string, JsonSchema][] {
  return Object.entries(properties as Record<string, JsonSchema>).flatMap(([key, inner]) =>
    inner.properties && key !== 'policy'
      ? settingsIn(inner, `${prefix}${key}.`)
      : [[prefix + key, inner], ...settingsIn((inner.items ?? {}) as JsonSchema, `${prefix}${key}[].`)],
  );
}

const UNITS = [
  { text: '1s', value: 1000, format: inUnits({ ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }) },
  { text: '1KB', value: 1024, format: inUnits({ KB: 2 ** 10, MB: 2 ** 20, GB: 2 ** 30 }) },
];

/** A number is shown as a time or a size if the setting reads one. */
function defaultOf(name: string, ownDefault: unknown): string {
  const steps = name.split('.');
  const valueIn = (settings: unknown) => steps.reduce((section, key) => section?.[key], settings);
  const value = valueIn(defaults) ?? ownDefault;
  if (value === undefined || typeof value === 'object') return '';
  const given = (text: unknown) => steps.reduceRight((inner, key) => ({ [key]: inner }), text);
  const unit = UNITS.find((each) => valueIn(schema.safeParse(given(each.text)).data) === each.value);
  return unit && value !== 0 ? unit.format(value as number).replace(' ', '') : String(value);
}

/** Each part of a server names the options that it can take anew, in a call of `onReload`. */
function reloadedOptions(): string[] {
  const files = fs.readdirSync(packageFile('contexts'), { recursive: true, encoding: 'utf8' });
  return files
    .filter((file) => file.endsWith('.ts'))
    .flatMap(
      (file) => fs.readFileSync(packageFile(path.join('contexts', file)), 'utf8').match(/onReload\(\[.*?\]/g) ?? [],
    )
    .flatMap((call) => call.match(/(?<=')\w+(?=')/g) ?? []);
}

function policyRows(): string[][] {
  const flags = { sites: { usage: '--site', help: 'the sites that it may read' }, ...POLICY_FLAGS };
  return Object.entries(flags).map(([name, { usage, help }]) => [
    code(name),
    code(usage.split(' ')[0]),
    [DEFAULT_POLICY[name]]
      .flat()
      .map((value) => code(wordFor(name, value)))
      .join() || 'none',
    fromHelp(help),
  ]);
}
