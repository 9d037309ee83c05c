import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { controlIndexer } from '../../../contexts/tools/control/control-client.ts';
import { Dice } from '../../../contexts/tools/testing/dice.ts';
import { StandIn } from '../../contexts/indexer/feeds/fixtures.ts';
import { docx, lines, pdf, pptx, shape, xlsx } from '../../contexts/sites/reader/documents/samples.ts';
import { eventually, scratchFolder } from '../../support/scratch.ts';
import { wordOfRank, wordsBy } from '../cluster/generated-sites.ts';
import { addSentence, TreeSite } from '../growth/site.ts';
import { figure } from '../table.ts';
import { PATIENCE_MS, type Rig, SITE } from './rig.ts';

const EDITED_PAGES = 50;
const LONG_PAGE = 'long.html';

/** Each makes a document of so many parts, from a source of sentences. */
const DOCUMENTS: Record<string, [usual: number, part: string, make: (parts: string[][]) => Uint8Array]> = {
  pdf: [20, 'pages', (parts) => pdf(parts.map((part) => lines(...part)))],
  docx: [
    20,
    'pages',
    (parts) =>
      docx(
        parts
          .flat()
          .map((text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`)
          .join(''),
      ),
  ],
  xlsx: [
    20,
    'pages',
    (parts) =>
      xlsx(
        parts
          .flat()
          .map((text) => `<row><c t="str"><v>${text}</v></c><c><v>1</v></c></row>`)
          .join(''),
      ),
  ],
  pptx: [
    40,
    'slides',
    (parts) =>
      pptx(
        ...parts.map((part): [string] => [
          part
            .slice(0, 5)
            .map((text) => shape(text))
            .join(''),
        ]),
      ),
  ],
};

export async function timePages(rig: Rig, scale: number): Promise<void> {
  const { size: pages } = new TreeSite(rig.root, 500 * scale);
  const later = [LONG_PAGE, ...Object.keys(DOCUMENTS).map((kind) => `file.${kind}`)];
  fs.appendFileSync(path.join(rig.root, 'index.html'), later.map((name) => `<a href="${name}"></a>`).join(''));
  const size = `${figure(pages)} pages`;
  const word = wordOfRank(50);
  await rig.time('`up`, until all is indexed', size, 10, () => rig.start());
  await rig.time('`status`', size, 1, () => rig.command('status'));
  await rig.time('`search`', size, 1, () => rig.command('search', word));
  await rig.time('Search box, with a filter', size, 1, () =>
    rig.get(`api/search?typing=1&kind=html&q=${word.slice(0, -1)}`),
  );
  await rig.time('Search page', size, 1, () => rig.get(`?q=${word}`));
  await rig.time('Atom, of a site', size, 1, () => rig.get(`changes.atom?site=${SITE}`));
  await rig.time('`pages`', size, 10, () => rig.command('pages'));
  await rig.time('The whole feed, with sections', size, 10, async () => {
    for (let answer = { cursor: '', hasMore: true }; answer.hasMore; )
      answer = JSON.parse(await rig.get(`api/changes?markdown=sections&cursor=${answer.cursor}`));
  });
  await rig.time('`mirror`', size, 10, () => rig.command('mirror', scratchFolder()));
  await rig.time('`backup`', size, 10, () => rig.command('backup', scratchFolder()));
}

/** A word changes in every twentieth section. */
export async function timeLongPage(rig: Rig, scale: number): Promise<void> {
  const sections = partsOf(100 * scale, 12);
  const pageWith = (word: string): string =>
    sections
      .map((part, place) => `<h2 id="part-${place}">Part ${place}</h2><p>${place % 20 ? '' : word} ${part.join(' ')}`)
      .join('');
  await rig.publish(LONG_PAGE, pageWith('formerly'), 'formerly');
  const cursor = await rig.cursor();
  await rig.publish(LONG_PAGE, pageWith('lately'), 'lately');
  const [url, size] = [SITE + LONG_PAGE, `a page of ${figure(pageWith('').length / 1000)} kB`];
  const change = async (query: string) =>
    assert.match(await rig.get(`api/changes?cursor=${cursor}&${query}`), /modified/);
  await rig.time('`diff`', size, 10, () => rig.command('diff', url));
  await rig.time('A change, with its diff', size, 10, () => change('diff=1'));
  await rig.time('A change, by a saved search', size, 10, () => change('search=lately'));
  await rig.time('A change, with its sections', size, 10, () => change('markdown=sections'));
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'read', arguments: { url } } };
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  await rig.time('MCP, reading its start', size, 10, async () =>
    assert.match(await rig.get('mcp', { method: 'POST', headers, body: JSON.stringify(call) }), /lately/),
  );
}

export async function timeSubscribers(rig: Rig, scale: number): Promise<void> {
  const receiver = await new StandIn().start();
  const count = 20 * scale;
  const ids: string[] = [];
  for (let number = 0; number < count; number++) {
    const webhook = { url: receiver.url + number, scheme: 'hmac', search: 'released', diff: true } as const;
    ids.push((await controlIndexer(rig.data, 'addWebhook', webhook)).id);
  }
  await rig.time(`Telling of ${EDITED_PAGES} edits, with diffs`, `${count} saved searches`, 10, async () => {
    for (let place = 1; place <= EDITED_PAGES; place++) addSentence(rig.root, place, 'Released.');
    for (let told = 0; told < count * EDITED_PAGES; ) {
      await eventually(() => assert.ok(receiver.posts.length > 0), PATIENCE_MS);
      for (const { body } of receiver.posts.splice(0)) told += JSON.parse(body).data.changes.length;
    }
  });
  await rig.time('`webhook list`', `${count} webhooks`, 10, () => rig.command('webhook', 'list'));
  for (const id of ids) await controlIndexer(rig.data, 'removeSubscriber', { kind: 'webhook', id });
  await receiver.close();
}

export async function timeDocuments(rig: Rig, scale: number): Promise<void> {
  for (const [kind, [usual, part, make]] of Object.entries(DOCUMENTS)) {
    const word = `only${kind}`;
    const file = make([...partsOf(usual * scale, 40), [word]]);
    await rig.time(`${kind.toUpperCase()}, until searchable`, `${usual * scale} ${part}`, 10, () =>
      rig.publish(`file.${kind}`, file, word),
    );
  }
}

function partsOf(count: number, sentences: number): string[][] {
  const dice = new Dice(sentences);
  return Array.from({ length: count }, () => Array.from({ length: sentences }, () => `${wordsBy(dice, 10)}.`));
}
