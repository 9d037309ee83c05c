import { expect } from 'chai';
import { PendingEdits } from '../../../../contexts/sites/watching/pending-edits.ts';
import { SETTLE_TIMES } from '../../../../contexts/sites/watching/settle-times.ts';

const { editMs, deployMs, unfinishedMs, restlessMs, longestMs } = SETTLE_TIMES;
const STEP_MS = 50;
const numbered = (count, prefix = 'busy') => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

/** Calls `step` every 50 ms with ways to change the root, and gives each report's time and keys. */
function play(step, { untilMs = 90_000, isRead = true } = {}) {
  const deploy = new PendingEdits(SETTLE_TIMES);
  const reports = [];
  const touch = (file, isGone = false) => ({ file, area: file.includes('/') ? file.split('/')[0] : '', isGone });
  for (let now = 0; now <= untilMs; now += STEP_MS) {
    if (deploy.dueAt <= now) reports.push({ at: now, ...deploy.take(now) });
    if (isRead) deploy.noteRead(now);
    const edit = (file, { isGone = false, ...more } = {}) => {
      const usual = { keys: [file], needsSurvey: false, suggestsDeploy: false, isUnfinished: isGone, size: 100 };
      deploy.noteEdit(touch(file, isGone), now, { ...usual, ...more });
    };
    step({ now, edit, other: (file, more?) => deploy.noteOther({ ...touch(file), ...more }, now) });
  }
  return { reports, timesOf: (key) => reports.filter(({ keys }) => keys.includes(key)).map(({ at }) => at) };
}

const ticking = (count, periodMs, more?) => {
  const files = numbered(count);
  return ({ now, edit }) => {
    if (now % periodMs === 0) for (const file of files) edit(file, more);
  };
};

describe('a deploy', () => {
  it('is due soon after one edit, and later after many', () => {
    const after = (...names) => play(({ now, edit }) => now === 0 && names.map((name) => edit(name))).timesOf('a');
    expect([after('a'), after('a', 'b'), after('a', 'b', 'c')]).to.deep.equal([[editMs], [editMs], [deployMs]]);
  });

  it('is due as soon after an editor has saved by way of an empty file of its own', () => {
    const { timesOf } = play(({ now, edit, other }) => {
      if (now === 0) for (const step of [() => edit('a'), () => other('.a.tmp', { isEmpty: true })]) step();
      if (now === 50) other('.a.tmp', { isGone: true });
    });
    expect(timesOf('a')).to.deep.equal([50 + editMs]);
  });

  /** Each is given the time since its page's turn began, and turns of that length. */
  const slowCopies = {
    'opens each page well before it writes it': [
      400,
      ({ at, page, edit }) => at <= 100 && at !== 50 && edit(page, { isUnfinished: at === 0 }),
    ],
    'writes an image before each page': [
      400,
      ({ at, page, edit, other }) => (at === 0 ? other(`${page}.png`) : at === 100 && edit(page)),
    ],
    'leaves its next temporary file empty for long': [
      1500,
      ({ at, page, number, edit, other }) => {
        if (at > 0) return;
        other(`.tmp${number}`, { isGone: true });
        edit(page);
        if (number < 9) other(`.tmp${number + 1}`, { isEmpty: true });
      },
    ],
    'shows nothing but pages, with pauses': [300, ({ at, page, edit }) => at === 0 && edit(page)],
  } as const;
  for (const [how, [turnMs, step]] of Object.entries(slowCopies)) {
    it(`stays whole when it is slow and ${how}`, () => {
      const pages = numbered(10, 'page');
      const { reports } = play((root) => {
        const number = Math.floor(root.now / turnMs);
        if (number < pages.length) step({ ...root, at: root.now % turnMs, number, page: pages[number] });
      });
      expect(reports.map(({ keys }) => keys)).to.deep.equal([pages]);
    });
  }

  it('waits longer for a file that is missing, until it is back', () => {
    const backAt = (time) => play(({ now, edit }) => [0, time].includes(now) && edit('a', { isGone: now === 0 }));
    expect([backAt(-1).timesOf('a'), backAt(900).timesOf('a')]).to.deep.equal([[unfinishedMs], [900 + editMs]]);
  });

  for (const [where, folder, leadMs] of [
    ['that it leads to', 'images/', 0],
    ['that began its own folder', '', 3000],
  ] as const) {
    it(`goes on while other files are copied ${where}`, () => {
      const { timesOf } = play(({ now, edit, other }) => {
        if (now === leadMs) edit('a');
        else if (now <= 20_000) other(`${folder}${now}`);
      });
      expect(timesOf('a')).to.deep.equal([20_000 + editMs]);
    });
  }

  it('stays whole when it deletes its pages, copies them, and then sets their owner', () => {
    const pages = numbered(20, 'page');
    const { reports } = play(({ now, edit }) => {
      if (now < 15_000 && now % 250 === 0) edit(pages[(now / 250) % 20], { isGone: now < 5000 });
    });
    expect(reports.map(({ keys }) => keys)).to.deep.equal([pages]);
  });

  it('is reported in the end when it never stops, and then every second', () => {
    const { reports } = play(({ now, edit }) => edit(`${now}`));
    expect(reports.slice(0, 2).map(({ at }) => at)).to.deep.equal([longestMs, longestMs + deployMs]);
  });

  it('has the site surveyed when it is too large to list', () => {
    const { reports } = play(({ now, edit }) => now === 0 && numbered(10_001).map((file) => edit(file)));
    expect(reports.map(({ needsSurvey }) => needsSurvey)).to.deep.equal([true]);
  });

  const noises = {
    'one restless page': ticking(1, 100),
    'five restless pages': ticking(5, 500),
    '500 restless pages': ticking(500, 500),
    '50 pages that take turns': ({ now, edit }) => now % 100 === 0 && edit(`busy${(now / 100) % 50}`),
    'restless pages that never look whole': ticking(5, 1500, { isUnfinished: true }),
    'a restless sitemap': ticking(1, 500, { suggestsDeploy: true }),
    'a restless folder': ticking(1, 500, { suggestsDeploy: true, needsSurvey: true }),
    'a log': ({ other }) => other('log'),
    uploads: ({ now, other }) => other(`uploads/${now}`),
    'uploads beside the pages': ({ now, other }) => other(`${now}`),
  };
  for (const [noise, make] of Object.entries(noises)) {
    it(`is neither held up nor split by ${noise}`, () => {
      const pages = numbered(40, 'page');
      const { timesOf } = play(
        (root) => {
          make(root);
          const { now, edit } = root;
          if (now === 20_050) edit('a');
          if (now >= 25_000 && now < 35_000 && now % 250 === 0) edit(pages[(now - 25_000) / 250]);
        },
        { untilMs: 40_000 },
      );
      expect(timesOf('a')).to.deep.equal([20_050 + editMs]);
      expect([...new Set(pages.flatMap(timesOf))]).to.deep.equal([34_750 + deployMs]);
    });
  }
});

describe('restless pages', () => {
  it('are all reported in turn, a few at a time, and their last edits too', () => {
    const tick = ticking(500, 500);
    const { reports, timesOf } = play((root) => root.now <= 30_000 && tick(root), { untilMs: 45_000 });
    expect(Math.max(...reports.map(({ keys }) => keys.length))).to.equal(50);
    for (const file of numbered(500)) {
      expect(timesOf(file)[0]).to.be.within(restlessMs, restlessMs + 10 * deployMs);
      expect(timesOf(file).at(-1)).to.be.above(30_000);
    }
  });

  it('come one at a time when they are large', () => {
    const { reports } = play(ticking(5, 500, { size: 2_000_000 }));
    expect(reports.slice(0, 2).map(({ at, keys }) => [at, keys])).to.deep.equal([
      [restlessMs + STEP_MS, ['busy0']],
      [restlessMs + STEP_MS + 2 * deployMs, ['busy1']],
    ]);
  });

  it('wait for listeners that are still reading, but not for ever', () => {
    const [first, second] = play(ticking(5, 500), { isRead: false }).timesOf('busy0');
    expect(second - first).to.equal(deployMs + 3 * restlessMs);
  });

  it('give way to an ordinary edit, but still arrive among many', () => {
    const tick = ticking(5, 500);
    const { reports, timesOf } = play((root) => {
      tick(root);
      if (root.now >= 20_000 && root.now % 800 === 0) root.edit(`page${root.now}`);
    });
    expect(reports.find(({ at }) => at > 20_000).keys).to.deep.equal(['page20000']);
    expect(timesOf('busy0').find((at) => at > 20_000)).to.be.within(20_000 + restlessMs, 21_000 + 2 * restlessMs);
  });

  it('are part of a deploy again once they have rested', () => {
    const tick = ticking(5, 500);
    const { timesOf } = play((root) => {
      if (root.now <= 10_000 || root.now === 30_000) tick(root);
    });
    expect(timesOf('busy0').at(-1)).to.equal(30_000 + deployMs);
  });
});
