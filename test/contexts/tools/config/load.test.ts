import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { packageFile } from '../../../../contexts/common/package-files.ts';
import { DataFolder } from '../../../../contexts/server/data-folder.ts';
import { ANY, settingPaths } from '../../../../contexts/server/options/setting-names.ts';
import { FLAGS, FOLDER_FLAGS } from '../../../../contexts/tools/cli/serving/server-flags.ts';
import { loadSettings } from '../../../../contexts/tools/config/load.ts';
import { settingsSchema } from '../../../../contexts/tools/config/settings.ts';
import { rejectionOf, scratchFolder } from '../../../support/scratch.ts';

const SITE = 'sites:\n  - url: https://example.org/docs\n    source: www\n';
const KEY = new DataFolder(scratchFolder()).identity().owner;

async function load(text: string | Uint8Array, flags = {}) {
  const data = scratchFolder({ 'aglets.yaml': text, 'www/index.html': '' });
  return { data, ...(await loadSettings({ data, flags })).settings };
}

const refusalOf = async (loading: Promise<unknown>) => (await rejectionOf(loading)).message;

describe('the config file', () => {
  const mistakes: [string, RegExp][] = [
    ['\nprot: 1', /aglets\.yaml:2: prot: There is no such setting \(did you mean "port"\?\)/],
    ['min-delay: 5s', /did you mean "minDelay"/],
    ['log:\n  colour: red', /:2: log\.colour: .*one of level, format/],
    ['level: warn', /:1: level: .*indentation.*under log/],
    [`${SITE}    exlude: [/docs/a]`, /:4: sites\[0\]\.exlude: .*"exclude"/],
    ['port: 70000', /:1: port: .*at most 65535/],
    ['port: http', /:1: port: .*number.*"http"/],
    ['publicSearch: no', /publicSearch: Expected true or false/],
    ['log: {level: loud}', /log\.level: Expected trace or debug or info or warn or error/],
    ['stopTimeout: soon', /stopTimeout: .*such as 90s/],
    ['contexts: [a b]', /contexts\[0\]: .*letters/],
    ['sites:\n  - url: https://example.org/', /:2: sites\[0\]\.source: This is missing/],
    [`${SITE}  - {url: 'https://EXAMPLE.org/docs/', source: b}`, /:4: sites\[1\]\.url: .*twice/],
    [`${SITE}    exclude: [drafts]`, /exclude\[0\]: .*starts with "\/"/],
    [`${SITE}    exclude: [/drafts/]`, /exclude\[0\]: .*\/docs\/drafts\//],
    [`${SITE}    exclude:\n      - *.pdf`, /:5: Put quotes/],
    [SITE.replace('www', 'none'), /:3: sites\[0\]\.source: .*does not exist/],
    [SITE.replace('www', 'localhost:8080'), /source: .*start a web server's address with http:/],
    ['trust:\n  - key: abc', /:2: trust\[0\]\.key: .*aglets id/],
    [`trust:\n  - key: ${KEY}\n    sites:\n#     - https://example.org/`, /:3: trust\[0\]\.sites: This has no value/],
    [`trust:\n  - key: ${KEY}\n    sites:\n      - example.org`, /:4: trust\[0\]\.sites\[0\]: .*not a site's address/],
    ['port: 1\nport: 2', /:2: This setting is given twice/],
    ['log:\n\tlevel: warn', /:2: Indent with spaces/],
    ['log:\n\u00a0\u00a0level: warn', /:2: .*not a plain one/],
    ['port:\u00a01\nlisten: a', /:1: .*not a plain one/],
    ['policy:\n  defaults:\n    memroy: 1GB', /:3: policy\.defaults\.memroy: .*"memory"/],
    [`policy:\n  owners:\n    ${KEY}:\n      cpu: lots`, /:4: .*cpu: .*share of a core/],
    ['port=4434', /:1: Expected settings/],
    ['properties: &a {self: *a}', /aliases cannot be expanded/],
    ['port: x\nlisten: []', /:1: port: .*\n.*:2: listen: /],
  ];
  for (const [text, expected] of mistakes) {
    it(`explains ${JSON.stringify(text.replace(KEY, 'KEY'))}`, async () =>
      expect(await refusalOf(load(text))).to.match(expected));
  }

  it('reads the same from Windows editors, and refuses to guess an encoding', async () => {
    const text = 'properties:\r\n  motto: café\r\n';
    for (const bytes of [Buffer.from(`\ufeff${text}`), Buffer.from(`\ufeff${text}`, 'utf16le')])
      expect((await load(bytes)).properties).to.eql({ motto: 'café' });
    expect(await refusalOf(load(Buffer.from(text, 'latin1')))).to.include('not in UTF-8');
  });

  it('gives the defaults for an empty file or section, and takes paths from its own folder', async () => {
    expect(await load('')).to.include({ port: 4434, stopTimeout: 30_000 });
    expect((await load('port: "80"')).port).to.equal(80);
    expect((await load('log:\n# level: warn')).log.level).to.equal('info');
    const { data, sites } = await load(SITE);
    expect(sites).to.eql([{ url: 'https://example.org/docs/', source: path.join(data, 'www'), exclude: [] }]);
  });

  it('lets flags win, setting by setting, and keeps what a site excludes', async () => {
    const sites = ['docs', 'blog'].map((name) => ({ url: `https://example.org/${name}/`, source: scratchFolder() }));
    const file = `${SITE}    exclude: [/docs/a]\nport: 1\nlog: {level: warn, format: text}\nproperties: {a: 1, b: 2}`;
    expect(await load(file, { port: 2, 'log.level': 'debug', properties: { b: 'x' }, sites })).to.deep.include({
      port: 2,
      log: { level: 'debug', format: 'text' },
      properties: { a: 1, b: 'x' },
      sites: [
        { ...sites[0], exclude: ['/docs/a'] },
        { ...sites[1], exclude: [] },
      ],
    });
  });

  it("does not take what the file says of one source for another's", async () => {
    const url = 'https://example.org/docs/';
    const sitesWith = async (setting: string, source: string) =>
      (await load(`${SITE}    ${setting}`, { sites: [{ url, source }] })).sites;
    const [folder, webServer] = [scratchFolder(), 'http://127.0.0.1:8080'];
    expect(await sitesWith('whollyPublic: true', folder)).to.eql([{ url, source: folder, exclude: [] }]);
    expect(await sitesWith(`webServer: ${webServer}`, folder)).to.eql([
      { url, source: folder, exclude: [], webServer },
    ]);
    expect(await sitesWith(`webServer: ${webServer}`, webServer)).to.eql([{ url, source: webServer, exclude: [] }]);
  });

  it('takes an address to listen on only without a port', async () => {
    for (const listen of ['0.0.0.0:4434', ':4434', '[::1]:4434', 'atp://a.example'])
      expect(await refusalOf(load('', { listen }))).to.include('an address alone');
    for (const listen of ['::', '::1', 'fe80::1:2', 'localhost'])
      expect(await load('', { listen })).to.include({ listen });
  });

  it('never passes over a file that is missing, misnamed or a broken link', async () => {
    const data = scratchFolder({ 'aglets.yml': '' });
    expect(await refusalOf(loadSettings({ data }))).to.include('Rename it to aglets.yaml');
    expect(await refusalOf(loadSettings({ data, file: path.join(data, 'none') }))).to.include('does not exist');
    fs.symlinkSync('none', path.join(data, 'aglets.yaml'));
    expect(await refusalOf(loadSettings({ data }))).to.include('does not exist');
  });

  it('has a setting for every flag of a server', () => {
    const names = settingPaths(settingsSchema('/')).map((steps) => steps.join('.').replaceAll(`.${ANY}`, '[]'));
    expect(names).to.include.members([...FLAGS, ...FOLDER_FLAGS].map(({ setting }) => setting));
  });

  describe('and its manual', () => {
    const manual = (page: string) => fs.readFileSync(packageFile(`docs/guide/${page}.md`), 'utf8');

    it('agree on the examples', async () => {
      const text = manual('servers/configuration') + manual('web-hosts/deployment');
      const examples = [...text.matchAll(/^# \S*aglets\.yaml\n([\s\S]*?)^(?:```|EOF)/gm)];
      expect(examples.length).to.be.above(1);
      for (const [, example = ''] of examples)
        await load(example.replaceAll(/\$?INDEXER_KEY/g, KEY).replaceAll(/\/var\/www\S*/g, 'www'));
    });
  });
});
