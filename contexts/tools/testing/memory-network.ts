import { parseAtpAddress } from '../../../atp/addresses/address.ts';
import { AtpError } from '../../../atp/error.ts';
import type { AtpHandler, AtpRequest, AtpResponse, Link, Peer, Transport } from '../../../atp/transport.ts';
import type { StepRunner } from './step-runner.ts';

export interface Station {
  /** `atp://host:port` */
  server: string;
  peer: Peer;
  handler: AtpHandler;
}

/** A connection between two stations, with a link for each end. What goes one way keeps its order. */
class Line {
  readonly #stations: [Station, Station];
  readonly #links: [Link, Link];
  readonly #waiting = new Set<{ asker: Station; reject(error: Error): void }>();
  readonly #stepRunner: StepRunner;
  #isCut = false;

  constructor(one: Station, other: Station, stepRunner: StepRunner) {
    this.#stepRunner = stepRunner;
    this.#stations = [one, other];
    this.#links = [this.#linkTo(other, one), this.#linkTo(one, other)];
  }

  joins(station: Station): boolean {
    return this.#stations.includes(station);
  }

  linkFrom(station: Station): Link {
    return this.#links[station === this.#stations[0] ? 0 : 1];
  }

  /** `dead` hears nothing more, not even of the cut: it stands for a process that has crashed. */
  cut(dead?: Station): void {
    this.#isCut = true;
    for (const { asker, reject } of this.#waiting) if (asker !== dead) reject(closed());
    this.#waiting.clear();
  }

  #linkTo(far: Station, near: Station): Link {
    const request = (sent: AtpRequest): Promise<AtpResponse> =>
      new Promise((resolve, reject) => {
        if (this.#isCut) return reject(closed());
        const waiting = { asker: near, reject };
        this.#waiting.add(waiting);
        const answer = (response: AtpResponse): void =>
          this.#carry(far, near, () => this.#waiting.delete(waiting) && resolve(response));
        this.#carry(near, far, () => far.handler(sent, this.linkFrom(far)).then(answer, reject));
      });
    return { peer: far.peer, request };
  }

  #carry(from: Station, to: Station, arrive: () => unknown): void {
    this.#stepRunner.add(`${from.server} ${to.server}`, () => {
      if (!this.#isCut) arrive();
    });
  }
}

/** Joins runtimes in one process without sockets. Peers are taken at their word, so there is no handshake. */
export class MemoryNetwork {
  readonly #stations = new Map<string, Station>();
  readonly #lines = new Set<Line>();
  readonly #stepRunner: StepRunner;

  constructor(stepRunner: StepRunner) {
    this.#stepRunner = stepRunner;
  }

  /** Works only while the station is plugged in. */
  transportFor(station: () => Station): Transport {
    return {
      connect: async (url) => {
        const near = station();
        const { server } = parseAtpAddress(url);
        const far = this.#stations.get(server);
        if (!far || this.#stations.get(near.server) !== near) {
          throw new AtpError('unreachable', `Nothing answers at ${server}.`);
        }
        const line =
          [...this.#lines].find((each) => each.joins(near) && each.joins(far)) ?? new Line(near, far, this.#stepRunner);
        this.#lines.add(line);
        return line.linkFrom(near);
      },
    };
  }

  plugIn(station: Station): void {
    this.#stations.set(station.server, station);
  }

  unplug(station: Station, { isDead = false } = {}): void {
    this.#stations.delete(station.server);
    for (const line of this.#lines) {
      if (!line.joins(station)) continue;
      this.#lines.delete(line);
      line.cut(isDead ? station : undefined);
    }
  }
}

function closed(): AtpError {
  return new AtpError('closed', 'The connection was closed.');
}
