import type { AtpRouter } from '../../core/network/atp-router.ts';
import type { ClassRecord, Member } from '../../store/tables/classroom-table.ts';
import { AgletLogs } from '../logs/aglet-logs.ts';
import { type LogEntry, LogTrail, type TrailOptions } from '../logs/log-trail.ts';
import type { Needs } from '../needs.ts';
import { NotAdmitted } from '../not-admitted.ts';
import { CLASSROOM_METHODS } from './methods.ts';
import { Student } from './student.ts';
import { Teacher } from './teacher.ts';

export interface ClassListing extends ClassRecord {
  members: Member[];
}

type Parts = Needs<
  'identity' | 'store' | 'transport' | 'clock' | 'limits' | 'places' | 'events' | 'quotas' | 'audit' | 'isStopping'
>;

/**
 * What a class on real machines needs of a server: invitations and logs. docs/guide/students/classroom.md describes
 * both.
 */
export class Classroom {
  readonly teacher: Teacher;
  readonly student: Student;
  readonly logs: AgletLogs;
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.teacher = new Teacher(parts);
    this.student = new Student(parts);
    this.logs = new AgletLogs(parts);
  }

  register(router: AtpRouter): void {
    router.register(CLASSROOM_METHODS, {
      JOIN: (fields, { link }) => this.teacher.enrol(link.peer, fields),
      ROSTER: (fields, { link }) => this.teacher.roster(link.peer, fields),
    });
    router.intercept(async (_method, _link, next) => {
      try {
        return await next();
      } catch (error) {
        if (error instanceof NotAdmitted && (await this.student.catchUp())) return next();
        throw error;
      }
    });
  }

  /** Those that have not ended. */
  classes(): ClassListing[] {
    const { classroom } = this.#parts.store;
    return classroom.open().map((record) => ({ ...record, members: classroom.membersOf(record.id) }));
  }

  /** An aglet's log from every host that will give it to this server, in order. */
  logOf(id: string, options: TrailOptions = {}): AsyncGenerator<LogEntry> {
    return new LogTrail(this.#parts, this.logs, id).entries(options);
  }
}
