import { DatabaseError } from 'pg';
import { messageOf } from '#libs/contracts';

/** A server is away, or cannot serve just now. The same call may work later, and a write may have been committed. */
export class Outage extends Error {}

/** SQLSTATE classes: connection, read-only or timed-out session, login, rollback, resources, shutdown, system. */
const SERVER_TROUBLE = /^(08|25006|25P03|28|3D|40|53|55|57|58|XX)/;

/** Sorts an error from the driver: a fault of the statement stays as it is, and any other is an outage. */
export function fromDriver(error: unknown): Error {
  if (error instanceof Outage) return error;
  if (error instanceof DatabaseError && !SERVER_TROUBLE.test(error.code ?? '')) return error;
  return new Outage(`PostgreSQL is not available: ${messageOf(error)}`, { cause: error });
}
