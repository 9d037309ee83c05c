import './run-page.css';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../../../../common/figures.ts';
import type { Beat } from '../../../../student/story.ts';
import { useCell } from '../../live/cell.ts';
import { connection } from '../../live/connection.ts';
import { useParameter } from '../../shell/route.ts';
import { Card, Notice, PageHeader } from '../../ui/layout.tsx';
import { ErrorState, Loading } from '../../ui/states.tsx';
import { Badge } from '../../ui/text.tsx';
import { ActorCard } from './actor-card.tsx';
import { BeatList } from './beat-list.tsx';
import { Controls } from './controls.tsx';
import { RunMap } from './run-map.tsx';
import { SequenceCard } from './sequence.tsx';
import { usePlayer } from './use-player.ts';
import { type Recorded, useRecording } from './use-recording.ts';
import { toneOf } from './words.ts';

export function RunPage(): JSX.Element {
  const { data, error } = useRecording();
  const [speed, setSpeed] = useState(1);
  const hasBegun = data !== undefined && data.setting.run > 0;
  return (
    <>
      {hasBegun ? <Heading {...data} /> : <PageHeader title="Run" />}
      {error && <ErrorState error={error} />}
      {data?.conclusion?.type === 'error' && <ErrorState error={data.conclusion.text} />}
      {hasBegun ? <Replay key={data.setting.run} {...data} speed={speed} onSpeed={setSpeed} /> : !error && <Loading />}
    </>
  );
}

function Heading({ setting, reel, conclusion }: Recorded): JSX.Element {
  const isLive = useCell(connection) === 'live';
  const hasFailed = reel.beatsUntil(reel.last).some(({ type }) => type === 'failure');
  const phase = conclusion?.type === 'error' ? 'outdated' : conclusion || !isLive ? 'over' : 'running';
  const facts = [
    setting.run > 1 && `Run ${setting.run}`,
    counted(setting.hosts.length, 'host'),
    conclusion?.type === 'end' && conclusion.text,
  ];
  const title = (
    <>
      {setting.file} <Badge tone={phase === 'running' ? 'good' : 'neutral'}>{phase}</Badge>
      {hasFailed && <Badge tone="bad">failed</Badge>}
    </>
  );
  return <PageHeader title={title} actions={<span class="muted">{facts.filter(Boolean).join(' · ')}</span>} />;
}

function Replay({
  setting,
  reel,
  conclusion,
  speed,
  onSpeed,
}: Recorded & { speed: number; onSpeed(speed: number): void }): JSX.Element {
  const player = usePlayer(reel, conclusion !== undefined, speed);
  // By name, which unlike an ID is the same in the next run.
  const [selected, select] = useParameter('aglet');
  const [scene, latest] = [reel.sceneAt(player.position), reel.sceneAt(reel.last)];
  const beats = reel.beatsUntil(player.position);
  const hosts = setting.hosts.map(({ name }) => name);
  const actor = latest.get(selected);
  const output = (
    <Card title="Output and errors" isFlush>
      <BeatList
        label="Lines of output"
        class="run-text run-output"
        beats={beats.filter((beat) => beat.type === 'output' || toneOf(beat))}
        empty="What aglets print with console.log appears here, and so do their errors."
        insists={player.mode !== 'live'}
        wordsOf={outputOf}
      />
    </Card>
  );
  return (
    <>
      <Controls reel={reel} player={player} speed={speed} onSpeed={onSpeed} />
      {reel.first > 0 && (
        <Notice>
          This run is long, so its first {counted(reel.first, 'step')} are no longer kept here. The terminal has them
          all.
        </Notice>
      )}
      <div class="run-views">
        <div class="stack">
          <RunMap
            hosts={setting.hosts}
            scene={scene}
            beats={beats}
            castSize={latest.size}
            speed={speed}
            selected={selected}
            onSelect={(name) => select(name === selected ? '' : name)}
          />
          {!actor && output}
        </div>
        {actor && (
          <div class="stack">
            <ActorCard
              shown={scene.get(selected)}
              now={actor}
              isOnNetwork={hosts.includes(actor.host)}
              onClose={() => select('')}
            />
            {output}
          </div>
        )}
        <SequenceCard reel={reel} hosts={hosts} player={player} />
      </div>
    </>
  );
}

function outputOf({ type, aglet, text }: Beat): JSX.Element {
  return (
    <>
      <b>{aglet}</b> {type !== 'output' && <b>{type === 'failure' ? 'FAILED ' : 'error '}</b>}
      {text}
    </>
  );
}
