/** The base of every failure that the framework reports. `name` tells them apart on any host. */
export class AgletException extends Error {
  override name = 'AgletException';

  /** JSON would leave out the message. */
  toJSON(): object {
    return { ...this, message: this.message };
  }
}

/** The aglet has been disposed of, or cannot be found or reached. */
export class InvalidAgletException extends AgletException {
  override name = 'InvalidAgletException';
}

/** The handler returned false, the aglet is inactive, or the message was cancelled before its turn. */
export class NotHandledException extends AgletException {
  override name = 'NotHandledException';
}

/** The handler threw, called `sendException`, or was stopped by its host. */
export class MessageException extends AgletException {
  override name = 'MessageException';

  /** What the handler threw. */
  getException(): Error | undefined {
    return this.cause as Error | undefined;
  }
}

/** A dispatch failed, for certain: the aglet is still where it was. */
export class RequestRefusedException extends AgletException {
  override name = 'RequestRefusedException';
}

/** The destination went silent in mid-transfer. The aglet is stored and frozen until it answers. */
export class TransferInDoubtException extends AgletException {
  override name = 'TransferInDoubtException';
}

/** The aglet's code or stored state cannot be loaded. */
export class AgletNotFoundException extends AgletException {
  override name = 'AgletNotFoundException';
}

/** The address is not one that an aglet can go to, or none of several destinations would do. */
export class ServerNotFoundException extends AgletException {
  override name = 'ServerNotFoundException';
}

/** A value cannot travel. The message has its path. */
export class NotSerializableException extends AgletException {
  override name = 'NotSerializableException';
}

/** No copy was made. */
export class CloneNotSupportedException extends AgletException {
  override name = 'CloneNotSupportedException';
}

/** Not permitted. Throw it from `onDispatching`, `onReverting`, `onCloning` or `onDeactivating` to veto. */
export class SecurityException extends AgletException {
  override name = 'SecurityException';
}

/** A limit of the host was reached: CPU, memory, size, or the time to wait for an answer. */
export class LimitExceededException extends AgletException {
  override name = 'LimitExceededException';
}

/** Aglets wait for each other's replies in a circle, so none could ever answer. */
export class CallCycleException extends AgletException {
  override name = 'CallCycleException';
}

export class IllegalArgumentException extends AgletException {
  override name = 'IllegalArgumentException';
}

/** The call makes no sense at this point, such as a second reply to one message. */
export class IllegalStateException extends AgletException {
  override name = 'IllegalStateException';
}

/** `waitMessage`, `notifyMessage` or `exitMonitor` was called outside the turn that holds the mailbox. */
export class IllegalMonitorStateException extends AgletException {
  override name = 'IllegalMonitorStateException';
}
