// How an event is published.
import type { StoredEvent } from './events';

/** With the time in it, an event written after a database restore never shares an id with one that was lost. */
export function eventId({ position, time }: StoredEvent): string {
  return `${position}@${time}`;
}

/** The event as CloudEvents JSON. Every field but its data is plain ASCII that needs no escaping. */
export function cloudEventJson(event: StoredEvent): string {
  return (
    `{"specversion":"1.0","id":"${eventId(event)}","source":"/midwatch","type":"${event.type}",` +
    `"subject":"${event.subject}","time":"${event.time}","datacontenttype":"application/json",` +
    `"position":${event.position},"version":${event.version},"traceparent":"${event.traceparent}",` +
    `${event.imported ? '"imported":true,' : ''}"data":${event.json}}`
  );
}
