import type { Query } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import type { CloudEvent } from '#libs/contracts';
import { queries, SESSION_KEY, type Reading } from './queries';
import { urlOf } from './request';

const RECONNECT_MS = 1500;
const REFRESH_MS = 400;
/** Probers' batches are left out: they are large and never stop, and a monitor's state has events of its own. */
const TYPES =
  'run*,attempt.*,output*,insight.*,work_item.*,content_*,event.*,budget.*,incident.*,notice.*,dead_letter*,monitor.*,outage.*,prober.*,check.*,settings.*,secret.*,token.*,skill.*,channel.*,archive.imported,erasure.recorded';
/** These change the past, so any answer may be outdated. */
const REWRITES = ['archive.imported', 'erasure.recorded'];

/** Marks the answers that events have outdated, and reads again those on show, one round at a time. */
class Refresher {
  /** The subjects of each type of event since the last round. */
  private news = new Map<string, Set<string>>();
  private busy = false;

  note({ type, subject }: CloudEvent): void {
    this.news.set(type, (this.news.get(type) ?? new Set<string>()).add(subject));
    if (!this.busy) void this.refresh();
  }

  private async refresh(): Promise<void> {
    this.busy = true;
    for (let pauseMs = 50; this.news.size > 0;) {
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
      const news = [...this.news];
      this.news = new Map();
      const predicate = ({ meta }: Query): boolean => {
        const { follows = [], subject }: Reading = meta ?? {};
        return news.some(
          ([type, subjects]) =>
            REWRITES.includes(type) ||
            (follows.some((start) => type.startsWith(start)) && (subject === undefined || subjects.has(subject))),
        );
      };
      const began = performance.now();
      await queries.invalidateQueries({ predicate }, { cancelRefetch: true });
      // A large list is read less often, so that one open tab cannot keep a gateway busy.
      pauseMs = Math.max(REFRESH_MS, 4 * (performance.now() - began));
    }
    this.busy = false;
  }
}

/** Follows the event feed, and tells whether it is cut. */
export function useFeed(): boolean {
  const [isCut, setCut] = useState(false);
  useEffect(() => {
    const refresher = new Refresher();
    let source: EventSource;
    let retry: ReturnType<typeof setTimeout> | undefined;
    const connect = (): void => {
      source = new EventSource(urlOf('/events/stream', { type: TYPES }));
      source.onmessage = ({ data }: MessageEvent<string>) => refresher.note(JSON.parse(data) as CloudEvent);
      source.onopen = () => {
        setCut(false);
        // Reading everything again is quicker than the events that were missed, however long the gap.
        void queries.invalidateQueries();
      };
      source.onerror = () => {
        // A browser gives up for good on a proxy's 502, so this does its own retrying.
        source.close();
        setCut(true);
        void queries.invalidateQueries({ queryKey: SESSION_KEY });
        retry = setTimeout(connect, RECONNECT_MS);
      };
    };
    connect();
    return () => {
      clearTimeout(retry);
      source.close();
    };
  }, []);
  return isCut;
}
