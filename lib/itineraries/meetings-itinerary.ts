import type { AgletID } from '../aglet-id.ts';
import { registerBuiltInClass } from '../class-registry.ts';
import type { Callback } from '../events.ts';
import type { Meeting } from '../patterns/meeting.ts';
import { Printable } from '../printable.ts';
import { SeqItinerary, Task } from './seq-itinerary.ts';

/** What to do at a meeting. It travels, so export your subclass. */
export abstract class MeetingTask extends Printable {
  private readonly meeting: Meeting;

  constructor(meeting: Meeting) {
    super();
    this.meeting = meeting;
  }

  getMeeting(): Meeting {
    return this.meeting;
  }

  /** `participants` are those who were there first. */
  abstract execute(itinerary: MeetingsItinerary, participants: AgletID[]): Callback;
}

class Attendance extends Task {
  readonly task: MeetingTask;

  constructor(task: MeetingTask) {
    super();
    this.task = task;
  }

  async execute(itinerary: MeetingsItinerary): Promise<void> {
    await itinerary.attend(this.task);
  }
}
registerBuiltInClass(Attendance, 'Attendance');

/** Goes from meeting to meeting. */
export class MeetingsItinerary extends SeqItinerary {
  addMeetingTask(task: MeetingTask): void {
    this.addTask(task.getMeeting().getPlace(), new Attendance(task));
  }

  getCurrentMeeting(): Meeting | null {
    return meetingOf(this.getCurrentTask());
  }

  getMeetingAt(index: number): Meeting | null {
    return meetingOf(this.getTaskAt(index));
  }

  /** Join the task's meeting here, and carry out the task. */
  async attend(task: MeetingTask): Promise<void> {
    await task.execute(this, await task.getMeeting().ready(this.aglet));
  }
}
registerBuiltInClass(MeetingsItinerary, 'MeetingsItinerary');

function meetingOf(task: Task | null): Meeting | null {
  return task instanceof Attendance ? task.task.getMeeting() : null;
}
