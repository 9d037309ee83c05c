import type { Environment } from '../../core/environment.ts';
import type { ClassRecord, Member } from '../../store/tables/class-table.ts';
import { type LogEntry, LogTrail, type TrailOptions } from '../logs/log-trail.ts';
import { Logbook } from '../logs/logbook.ts';
import { Student } from './student.ts';
import { Teacher } from './teacher.ts';

export interface ClassListing extends ClassRecord {
  members: Member[];
}

/**
 * What a class on real machines needs of a server: invitations and logs. docs/guide/students/classroom.md describes
 * both.
 */
export class Classroom {
  readonly teacher: Teacher;
  readonly student: Student;
  readonly logbook: Logbook;
  readonly #environment: Environment;

  constructor(environment: Environment) {
    this.#environment = environment;
    this.teacher = new Teacher(environment);
    this.student = new Student(environment);
    this.logbook = new Logbook(environment);
  }

  /** Those that have not ended. */
  classes(): ClassListing[] {
    const { classes } = this.#environment.store;
    return classes.open().map((record) => ({ ...record, members: classes.membersOf(record.id) }));
  }

  /** An aglet's log from every host that will give it to this server, in order. */
  logOf(id: string, options: TrailOptions = {}): AsyncGenerator<LogEntry> {
    return new LogTrail(this.#environment, this.logbook, id).entries(options);
  }
}
